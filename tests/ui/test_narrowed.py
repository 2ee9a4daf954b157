import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck.terminal.emulator import Terminal
from termdeck.ui.narrowed import narrowed


def screen(text):
    terminal = Terminal(100, 12)
    terminal.feed(text.replace("\n", "\r\n").encode())
    return terminal.rows(), terminal.shown_cursor()


def test_rules_and_gaps_shrink_and_sentences_break_between_words():
    text = f"the tests pass and the branch is ready\n\n\n\n{'─' * 90}\nmodel{' ' * 80}62%\n> "
    rows, cursor = narrowed(*screen(text), 20, 8)
    assert [row.text.rstrip() for row in rows[:6]] == [
        "the tests pass and",
        "the branch is ready",
        "",
        "─" * 20,
        f"model{' ' * 12}62%",
        ">",
    ]
    assert cursor == (2, 5)


@pytest.mark.fuzz
@given(st.lists(st.sampled_from(["a", "word", " ", "    ", "漢", "é", "\n"]), max_size=11))
def test_no_letter_is_lost_and_every_row_fits(parts):
    text = "".join(parts)
    rows, cursor = narrowed(*screen(text), 5, 200)
    assert "".join(row.text for row in rows).replace(" ", "") == "".join(text.split())
    assert all(len(row.cells) <= 5 and row.cells[:1] != ("",) for row in rows)
    assert 0 <= cursor[0] < 5
