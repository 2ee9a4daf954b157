import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck.deck import tiling
from termdeck.deck.tabs import Tabs, Viewpoint
from termdeck.deck.tiling import Rect, Split

AREA = Rect(10, 1, 100, 40)
TREE = Split("right", "a", Split("down", "b", "c"))


@st.composite
def trees(draw):
    root = "0"
    for number in range(1, draw(st.integers(1, 9))):
        pane = draw(st.sampled_from(tiling.panes(root)))
        split = Split(
            draw(st.sampled_from(["right", "down"])), pane, str(number), draw(st.floats(0, 1))
        )
        root = tiling.substitute(root, {pane: split})
    return root


@pytest.mark.fuzz
@given(trees(), st.integers(0, 60), st.integers(0, 40))
def test_tiles_cover_the_area_exactly_once(root, width, height):
    rects = tiling.tile(root, Rect(3, 2, width, height)).values()
    cells = [
        (x, y) for r in rects for x in range(r.x, r.x + r.width) for y in range(r.y, r.y + r.height)
    ]
    assert sorted(cells) == [(x, y) for x in range(3, 3 + width) for y in range(2, 2 + height)]


@pytest.mark.fuzz
@given(trees())
def test_no_ratio_squeezes_a_pane_away_while_there_is_room(root):
    assert all(min(r.width, r.height) >= 3 for r in tiling.tile(root, AREA).values())


@pytest.mark.fuzz
@given(trees(), st.sets(st.sampled_from("12345678")), st.sampled_from(["left", "down"]))
def test_resizing_some_of_the_panes_leaves_the_others_in_the_tree(root, others, direction):
    kept = {"0", *others}
    resized = tiling.resize(tiling.only(root, kept), AREA, "0", direction, 3)
    whole = tiling.with_ratios(root, resized)
    assert tiling.only(whole, kept) == resized
    assert tiling.panes(whole) == tiling.panes(root)


@pytest.mark.parametrize(
    ("pane", "direction", "found"),
    [
        ("a", "right", ["b", "c"]),
        ("c", "left", ["a"]),
        ("c", "up", ["b"]),
        ("b", "up", []),
        ("a", "down", []),
    ],
)
def test_neighbours(pane, direction, found):
    assert tiling.neighbours(tiling.tile(TREE, AREA), pane, direction) == found


@pytest.mark.parametrize(
    ("pane", "direction", "cells", "rect"),
    [
        ("a", "right", 5, Rect(10, 1, 55, 40)),
        ("c", "left", 5, Rect(55, 21, 55, 20)),
        ("c", "up", 2, Rect(60, 19, 50, 22)),
        ("a", "up", 2, Rect(10, 1, 50, 40)),
        ("a", "left", 999, Rect(10, 1, 3, 40)),
    ],
)
def test_resize(pane, direction, cells, rect):
    assert tiling.tile(tiling.resize(TREE, AREA, pane, direction, cells), AREA)[pane] == rect


@pytest.mark.parametrize(
    ("how", "size"), [("columns", (25, 40)), ("rows", (100, 10)), ("grid", (50, 20))]
)
def test_even_arrangements(how, size):
    rects = tiling.tile(tiling.arrange("abcd", how), AREA)
    assert list(rects) == list("abcd")
    assert {rect[2:] for rect in rects.values()} == {size}


def test_closing_a_pane_keeps_each_client_in_its_tab():
    tabs, other = Tabs(lambda _: None), Viewpoint()
    tabs.attached.append(other)
    tabs.add("a")
    tabs.add("b", ("a", "right"))
    tabs.add("z")
    for viewpoint in (tabs.viewpoint, other):
        for pane in "azb":
            tabs.focus(viewpoint, pane)
    tabs.remove("b")
    assert tabs.focused(tabs.viewpoint) == tabs.focused(other) == "a"
    tabs.remove("a")
    assert tabs.focused(other) == "z"


@pytest.mark.parametrize(
    ("size", "side"),
    [((54, 22), None), ((94, 34), "down"), ((94, 17), "right"), ((162, 48), "right")],
)
def test_a_new_pane_splits_another_only_where_both_have_room_to_work(size, side):
    assert tiling.roomiest_split({"a": Rect(0, 0, *size)}) == (side and ("a", side))


@pytest.mark.fuzz
@given(st.lists(st.tuples(st.sampled_from("+|-xfs"), *[st.sampled_from("abcdef")] * 2)))
def test_each_pane_is_in_one_tab_and_the_stored_layout_is_the_same(steps):
    tabs, there = Tabs(lambda _: None), set()
    for step, pane, other in steps:
        if pane not in there:
            tabs.add(pane, {"|": (other, "right"), "-": (other, "down")}.get(step))
            there.add(pane)
        elif step == "x":
            tabs.remove(pane)
            there.remove(pane)
        elif step == "s" and other in there:
            tabs.swap(pane, other)
        else:
            tabs.focus(tabs.viewpoint, pane)
        assert sorted(one for tab in tabs for one in tab.panes) == sorted(there)
        assert tabs.focused(tabs.viewpoint) in (there or {None})
    loaded = Tabs(lambda _: None)
    loaded.load(json.loads(json.dumps(tabs.document())))
    assert [tab.root for tab in loaded] == [tab.root for tab in tabs]
    assert loaded.focused(loaded.viewpoint) == tabs.focused(tabs.viewpoint)
