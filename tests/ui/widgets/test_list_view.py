from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck.terminal.events import Mouse
from termdeck.ui.widgets.list_view import ListView
from termdeck.ui.widgets.preview import ItemPreview, Previewed
from tests.ui.stand_in import stand_in_client

MOVES = ("up", "down", "page-up", "page-down", "top", "bottom")


class Numbers(ListView):
    """It counts what it is asked to draw. Its preview never ends."""

    def __init__(self, length, preview=True, item_height=1):
        super().__init__(stand_in_client())
        self.length, self.rows_built, self.preview_lines_built = length, 0, 0
        self.listbox.item_height = item_height
        if preview:
            self.preview = ItemPreview(
                self, lambda: Previewed(self.selected_key(), [("text", "About")], self._about)
            )

    def heading(self, width):
        return [[("heading", "Numbers")]]

    def item_count(self):
        return self.length

    def selected_key(self):
        return self.listbox.selected

    def item_lines(self, index, width):
        self.rows_built += 1
        mark = ">" if index == self.listbox.selected else " "
        return [[("text", f"{mark}{index}")]] * self.listbox.item_height

    def _about(self, width):
        for line in count():
            self.preview_lines_built += 1
            yield [("text", f"{self.listbox.selected}.{line}")]


def screen(view, *size):
    """Every run must carry its cells, since that is all that the client's screen paints from."""
    rows = [[stretch for stretch, _, _ in runs] for runs in view.render(size).content()]
    assert [sum(stretch.width for stretch in row) for row in rows] == [size[0]] * size[1]
    return ["".join(one.row.text.ljust(one.width) for one in row).rstrip() for row in rows]


def do(view, *actions):
    for action in actions:
        view.handler(action)()


def mouse(view, action, button, x, y):
    view.mouse(Mouse(action, button, x, y, frozenset()))


@pytest.mark.parametrize(("width", "rows"), [(80, 23), (160, 23)])
@pytest.mark.parametrize("length", [500, 50_000])
def test_a_frame_builds_only_the_rows_on_the_screen(length, width, rows, mocker):
    view = Numbers(length)
    steps = mocker.spy(view.listbox.body, "next_position")
    steps_back = mocker.spy(view.listbox.body, "prev_position")
    for action in ("down", "page-down", "bottom", "page-up", "up", "top"):
        view.rows_built = view.preview_lines_built = steps.call_count = steps_back.call_count = 0
        do(view, action)
        screen(view, width, 24)
        assert view.rows_built == rows
        assert view.preview_lines_built <= 24
        assert steps.call_count + steps_back.call_count <= 24


def test_the_list_scrolls_only_when_the_selection_would_leave_it():
    view = Numbers(10, preview=False)
    screen(view, 20, 4)
    do(view, "down", "down")
    assert screen(view, 20, 4) == ["Numbers", " 0", " 1", ">2"]
    do(view, "down")
    assert screen(view, 20, 4) == ["Numbers", " 1", " 2", ">3"]
    do(view, "up", "up")
    assert screen(view, 20, 4) == ["Numbers", ">1", " 2", " 3"]
    view.listbox.lines_above = 1
    assert screen(view, 20, 4) == ["Numbers", " 0", ">1", " 2"]


def test_the_preview_is_beside_a_wide_list_and_below_a_narrow_one():
    view = Numbers(2)
    beside = [row.split() for row in screen(view, 120, 4)]
    assert beside == [
        ["Numbers", "│", "About", "more:", "Shift+↓"],
        [">0", "│", "0.0"],
        ["1", "│", "0.1"],
        ["│", "0.2"],
    ]
    assert screen(view, 24, 14)[:5] == ["Numbers", ">0", " 1", "─ About ─ more: Shift+↓", " 0.0"]
    assert screen(Numbers(9), 9, 4) == ["Numbers", ">0", " 1", " 2"]


@pytest.mark.parametrize(("size", "in_preview"), [((120, 24), (90, 3)), ((80, 40), (3, 30))])
def test_the_mouse_reaches_the_part_that_it_is_over(size, in_preview):
    view = Numbers(100)
    screen(view, *size)
    mouse(view, "scroll", 5, *in_preview)
    mouse(view, "press", 1, *in_preview)
    words = " ".join(screen(view, *size)).split()
    assert ">0" in words and "0.3" in words and "0.2" not in words
    mouse(view, "press", 1, 3, 5)
    words = " ".join(screen(view, *size)).split()
    assert ">4" in words and "4.0" in words
    mouse(view, "scroll", 5, 3, 0)
    assert view.listbox.selected == 7
    assert screen(view, size[0], 1)[0].startswith("Numbers")


@pytest.mark.fuzz
@given(
    st.integers(1, 2),
    st.lists(
        st.tuples(
            st.sampled_from(MOVES), st.integers(1, 60), st.integers(1, 140), st.integers(1, 30)
        ),
        max_size=8,
    ),
)
def test_the_selection_stays_on_a_screen_of_any_size_as_the_list_changes(item_height, steps):
    view = Numbers(1, item_height=item_height)
    for action, view.length, width, height in steps:
        do(view, action)
        rows = screen(view, width, height)
        assert rows[0].startswith("Numbers")
        assert height == 1 or f">{view.listbox.selected}" in " ".join(rows).split()
