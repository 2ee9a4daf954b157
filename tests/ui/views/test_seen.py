import asyncio
import threading
from pathlib import Path
from types import SimpleNamespace

from termdeck.ui.views.diff_file import DiffFile
from termdeck.ui.views.review.seen import SeenFiles, change_hash

SEEN, NEWER = (f"--- f\n+++ f\n@@ -1 +1 @@\n-a\n+{line}\n" for line in "bc")


def test_a_slow_check_does_not_mark_a_file_that_has_changed_since():
    may_end = threading.Event()

    def slow_patch():
        assert may_end.wait(10)
        return SEEN

    async def check_both():
        reviews = SimpleNamespace(seen_changes=lambda root, path: {change_hash(SEEN, 1)})
        seen = SeenFiles(SimpleNamespace(deck=SimpleNamespace(part=lambda _: reviews)), Path())
        earlier = asyncio.ensure_future(seen.check([DiffFile("f", slow_patch, stamp=1)]))
        later = asyncio.ensure_future(seen.check([DiffFile("f", lambda: NEWER, stamp=2)]))
        await asyncio.wait([later], timeout=0.05)  # It gets the chance to overtake.
        may_end.set()
        await asyncio.gather(earlier, later)
        return seen.keys

    assert asyncio.run(check_both()) == set()
