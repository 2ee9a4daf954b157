import asyncio
import threading
from itertools import count

from termdeck.ui.text.spans import plain
from termdeck.ui.view import View
from termdeck.ui.widgets.loader import PreviewLoader, Reading
from tests.ui.stand_in import stand_in_client


class Loading:
    def __init__(self):
        self.drawn, client = asyncio.Event(), stand_in_client()
        client.redraw = self.drawn.set
        self.loader = PreviewLoader(View(client))

    async def text(self, key, reading):
        while (lines := self.loader.lines(key, reading, 80, 5)) is None:
            await asyncio.wait_for(self.drawn.wait(), 30)
            self.drawn.clear()
        return plain(lines[0])


def test_only_the_latest_wish_is_read_and_a_read_that_hangs_holds_up_nothing():
    read, release = [], threading.Event()

    def reading(key):
        def lines(width):
            read.append(key)
            if key == "hangs":
                release.wait()
            return ([("text", f"{key} {number}")] for number in count())

        return Reading(lines)

    async def move():
        loading = Loading()
        for key in ("hangs", "passed", "passed too"):
            assert loading.loader.lines(key, reading(key), 80, 5) is None
        try:
            assert await loading.text("last", reading("last")) == "last 0"
            assert loading.loader.lines("last", reading("last"), 80, 5)
        finally:
            release.set()

    asyncio.run(move())
    assert read == ["hangs", "last"]


def test_a_failure_is_shown_in_place_of_the_lines():
    def lines(width):
        raise PermissionError(13, "Permission denied")

    async def look():
        return await Loading().text("secret", Reading(lines))

    assert asyncio.run(look()) == "cannot read it: Permission denied"
