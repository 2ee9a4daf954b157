import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termdeck.terminal.widths import to_cells
from termdeck.ui.text import spans
from termdeck.ui.text.blocks import marked
from termdeck.ui.text.box import boxed
from termdeck.ui.text.fuzzy import fuzzy_score
from termdeck.ui.text.table import table_lines
from tests.harness.fuzzing import examples

pytestmark = pytest.mark.fuzz

PIECES = ["a", "b", "word", " ", "  ", "漢", "🚀", "e\u0301", "👩\u200d💻", "❤\ufe0f", "🇳🇿", "─"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
LINES = st.lists(st.tuples(st.sampled_from(["text", "muted"]), TEXTS), max_size=4)


def drawn_width(line):
    """The cells that it takes on the screen."""
    return sum(len(to_cells(text)) for _, text in line)


def letters(lines):
    return [(role, c) for line in lines for role, text in line for c in text if c != " "]


@given(LINES, LINES, st.integers(0, 30))
def test_a_fitted_line_is_exactly_as_wide_as_asked(left, right, columns):
    assert drawn_width(spans.fit(left, columns)) == columns
    assert drawn_width(spans.spread(left, right, columns)) == columns
    clipped = spans.plain(spans.clip(left, columns))
    assert spans.plain(left).startswith(clipped.removesuffix("…"))
    assert clipped.endswith("…") == (0 < columns < drawn_width(left))


@given(LINES, st.integers(2, 30))
def test_wrapping_loses_nothing_but_spaces(line, columns):
    rows = list(spans.wrap(line, columns))
    assert max(map(drawn_width, rows)) <= columns
    assert letters(rows) == letters([line])


@settings(max_examples=examples(20))
@given(LINES, st.lists(LINES, max_size=3), st.integers(4, 40))
def test_a_box_is_square(title, body, columns):
    assert {drawn_width(line) for line in boxed(title, body, columns)} == {columns}


@settings(max_examples=examples(20))
@given(
    st.lists(st.lists(LINES, min_size=3, max_size=3), min_size=2, max_size=4), st.integers(8, 60)
)
def test_a_table_fits_and_keeps_every_cell(rows, columns):
    head = [[("code", "H")]] * 3
    lines = list(table_lines(head, rows, ["left", "right", "center"], columns))
    assert max(map(drawn_width, lines)) <= columns
    kept = [one for one in letters(lines) if one[0] in ("text", "muted") and one[1] != ":"]
    assert sorted(kept) == sorted(letters(cell for row in rows for cell in row))


@given(LINES, st.sampled_from(["a", "ab", "d w", "漢"]))
def test_marking_changes_only_roles(line, word):
    result = marked(line, re.compile(word))
    assert spans.plain(result) == spans.plain(line)
    lit = "".join(text for role, text in result if role.endswith("match"))
    assert lit == word * spans.plain(line).count(word)


@given(st.text("abC ", max_size=5), st.text("aBc -", max_size=12))
def test_a_query_matches_when_its_letters_come_in_order(query, label):
    patterns = (".*".join(word) for word in query.split())
    expected = all(re.search(pattern, label, re.IGNORECASE) for pattern in patterns)
    assert (fuzzy_score(query, label) is not None) == expected
