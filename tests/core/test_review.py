import pytest

from termdeck.core.review import LineAnchor

TOTAL = LineAnchor("a.py", 2, ("-    return 0", "+    return total"), "def f():", "")
BRACKET = LineAnchor("a.c", 2, (" }",), "go();", "int x;")


@pytest.mark.parametrize(
    ("anchor", "lines", "line"),
    [
        (TOTAL, ["def f():", "    return total", ""], 2),
        (TOTAL, ["# New.", "", "def f():", "    return total", ""], 4),
        (TOTAL, ["class A:", "    def g(self):", "        return total"], 3),
        (TOTAL, ["def g():", "    return total", "x", "def f():", "    return total", ""], 5),
        (TOTAL, ["def f():", "    return round(total)", ""], None),
        (TOTAL, ["def f():", "    return 1", "", "def g():", "    return total"], None),
        (BRACKET, ["}", "a", "b", "go();", "}"], 5),
        (BRACKET, ["a", "b", "c", "}"], None),
        (BRACKET, [], None),
    ],
)
def test_lines_are_found_where_they_went_and_never_guessed(anchor, lines, line):
    found = anchor.find(lines, range(1, len(lines) + 1))
    assert (None if found is None else found + 1) == line
