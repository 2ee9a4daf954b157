import asyncio
import difflib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termdeck.terminal.keyboard import key_named
from termdeck.ui.text.spans import plain, width
from termdeck.ui.views.diff import DiffView
from termdeck.ui.views.diff_file import DiffFile
from tests.ui.stand_in import stand_in_client

_LINES = st.lists(
    st.sampled_from(["a", "a", "a", "b = 1", "b = 2", "", "\tc\r", "语言 " * 30]), max_size=30
)
_KEYS = st.sampled_from(["j", "j", "k", "n", "N", "g", "G", "pageup", "pagedown", "|", "V", "<"])
_SIZES = st.tuples(st.sampled_from([20, 45, 100, 200]), st.sampled_from([8, 14, 40]))


def file_of(old, new):
    patch = "".join(f"{row}\n" for row in difflib.unified_diff(old, new, "f", "f", lineterm=""))
    return DiffFile("f", lambda: patch, stamp=patch)


@pytest.mark.fuzz
@settings(deadline=None)
@given(_LINES, _LINES, _SIZES, st.lists(_KEYS | _SIZES | _LINES, max_size=15))
def test_the_cursor_stays_on_the_screen_and_its_lines_are_found_again(old, new, size, steps):
    async def read(size):
        view = DiffView(stand_in_client(), Path(), "", [file_of(old, new)])
        for step in [size, *steps]:
            if isinstance(step, str):
                view.press(key_named(step))
            elif isinstance(step, list):
                view.show_files([file_of(old, step)])
            else:
                size = step
            await view.patch.loaded()
            view.render(size)
            patch, rows = view.patch, view.patch.lines(*size)
            assert all(width(row) <= size[0] for row in rows)
            is_tall = (
                patch.line and "语" in patch.line.text + (patch.line.partner or patch.line).text
            )
            assert is_tall or "▶" in "".join(map(plain, rows))
            if patch.line:
                found = patch.content.find(anchor := patch.anchor())
                assert patch.content.index[patch.line] in found or len(found) < len(anchor.quote)
        view.closed()

    asyncio.run(read(size))


def test_keys_before_the_first_frame_scroll_nothing_out_of_sight():
    async def read():
        view = DiffView(stand_in_client(), Path(), "", [file_of(["first", "a"], ["first", "b"])])
        await view.patch.loaded()
        view.press(key_named("j"))
        view.render((80, 24))
        rows = [plain(row) for row in view.patch.lines(80, 24)]
        view.closed()
        return rows

    first, _, last = asyncio.run(read())
    assert "first" in first
    assert last.startswith("▶")


def test_a_short_patch_shows_a_line_that_is_added_above_the_cursor():
    async def read():
        view = DiffView(stand_in_client(), Path(), "", [file_of(["a"], ["a", "b"])])
        for new in (["a", "b"], ["import os", "a", "b"]):
            view.show_files([file_of(["a"], new)])
            await view.patch.loaded()
            view.render((80, 24))
        rows = [plain(row) for row in view.patch.lines(80, 24)]
        view.closed()
        return rows

    assert "import os" in asyncio.run(read())[0]
