from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck.config.keymap import build_keymap
from termdeck.deck.tab_names import TabName
from termdeck.ui import tab_labels as labelling
from termdeck.ui.badges import FINISHED, WAITING
from termdeck.ui.feature import StatusFigure
from termdeck.ui.hint_bar import HintBar
from termdeck.ui.tab_labels import ShownTab, tab_labels
from termdeck.ui.text.spans import plain, width


@pytest.mark.parametrize("figures", [[], ["2 working", "3M"]])
def test_a_hint_is_shown_whole_or_not_at_all(figures):
    figures = [StatusFigure([("text", text)]) for text in figures]
    client = SimpleNamespace(after_prefix=False, waiting_for=[], keymap=build_keymap({}))
    client.keyboard_view = object
    bar = HintBar(
        client,
        lambda: figures,
        lambda: [("/", "search"), ("y", "copy"), ("?", "keys"), ("Esc", "back")],
    )
    for columns in range(len(" Esc back "), 60):
        text = plain(bar.lines(columns, 1)[0])
        assert "Esc back" in text
        assert "? keys" in text or "search" not in text
        assert "…" not in text
        assert len(text) == columns


def tabs(count, current, badges=()):
    return [
        ShownTab(n, TabName("", f"agent-{n}"), [*filter(None, [dict(badges).get(n)])], n == current)
        for n in range(1, count + 1)
    ]


def test_tabs_out_of_sight_are_counted_and_the_most_urgent_is_a_click_away():
    labels = tab_labels(tabs(200, 100, {7: WAITING, 90: FINISHED}), 55)
    shown = "".join(plain(label) for _, label in labels)
    assert shown.split() == [
        "‹98",
        "▲",
        "99",
        "agent-99",
        "100",
        "agent-100",
        "101",
        "agent-1…",
        "+99›",
    ]
    assert [number for number, _ in labels] == [7, 99, 100, 101, 102]


def test_a_project_is_named_once_for_a_run_of_its_tabs_before_names_shrink():
    names = [("shop", ""), ("shop", "round-totals"), ("shop", "cart"), ("blog", "dark-style")]
    shown = [ShownTab(n, TabName(*name), [], n == 1) for n, name in enumerate(names, 1)]

    def bar(room):
        return " ".join("".join(plain(label) for _, label in tab_labels(shown, room)).split())

    assert bar(80) == "1 shop 2 shop/round-totals 3 shop/cart 4 blog/dark-style"
    assert bar(54) == "1 shop 2 /round-totals 3 /cart 4 blog/dark-style"
    assert bar(35) == "1 shop 2 /round-t… 3 /cart +1›"


def test_only_the_tabs_in_sight_are_labelled(mocker):
    label = mocker.spy(labelling, "_label")
    counts = []
    for count in (50, 500):
        label.reset_mock()
        tab_labels(tabs(count, 25), 160)
        counts.append(label.call_count)
    assert counts[0] == counts[1]


@pytest.mark.fuzz
@given(st.integers(1, 120), st.integers(0, 999), st.integers(22, 200), st.sets(st.integers(1, 120)))
def test_the_tabs_fit_and_the_current_one_is_named(count, current, room, waiting):
    current = current % count + 1
    labels = tab_labels(tabs(count, current, dict.fromkeys(waiting, WAITING)), room)
    shown = "".join(plain(label) for _, label in labels)
    assert sum(width(label) for _, label in labels) <= room
    assert f" {current} agent-{current}" in shown
    if room >= 40:
        assert ("▲" in shown) == any(number <= count for number in waiting)
