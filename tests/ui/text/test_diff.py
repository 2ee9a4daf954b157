import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck.core.text import visible
from termdeck.ui.text.diff import diff_counts, diff_lines, hunk_lines
from termdeck.ui.text.spans import cells, plain

GIT = """\
diff --git a/a.py b/a.py
index 1..2 100644
--- a/a.py
+++ b/a.py
@@ -9,2 +9,2 @@
 def f():
-\treturn 1
+\treturn 2
@@ -20 +20 @@ class A:
-x
\\ No newline at end of file
+x\r
diff --git a/logo.png b/logo.png
Binary files a/logo.png and b/logo.png differ
"""


def shown(diff, **options):
    return [plain(line).rstrip() for line in diff_lines(diff, 60, **options)]


def test_a_diff_from_git():
    assert shown(GIT) == [
        "a.py",
        "  9   9   def f():",
        " 10     -     return 1",
        "     10 +     return 2",
        "  ⋯ class A:",
        " 20     - x",
        "No newline at end of file",
        "     20 + x␍",
        "",
        "logo.png",
        "Binary files a/logo.png and b/logo.png differ",
    ]
    assert diff_counts(GIT) == (2, 2)
    assert ("added keyword", "return") in list(diff_lines(GIT, 60))[3]


def test_content_that_looks_like_a_header_is_content():
    diff = "--- a.sql\n+++ a.sql\n@@ -1 +1 @@\n--- old\n+++ new\n"
    assert shown(diff, names=False) == ["  1     - -- old", "      1 + ++ new"]
    assert diff_counts(diff) == (1, 1)
    assert diff_counts(diff + "@@ -5 +5 @@\n-a\n+b\n" + diff) == (3, 3)


def test_hunks_without_numbers_and_deleted_files():
    diff = "--- a\n+++ a\n+one\n--- a/b\n+++ /dev/null\n@@ -1 +0,0 @@\n-two\n"
    assert shown(diff) == ["a", "+ one", "", "b", "  1     - two"]


def test_a_long_hunk_is_numbered_throughout():
    lines = shown("--- a\n+++ a\n@@ -0,0 +1,1000 @@\n" + "+x\n" * 1000, names=False)
    assert [line.split()[0] for line in lines] == [str(n) for n in range(1, 1001)]


_TEXTS = st.lists(
    st.sampled_from(["a", "a", "a", "b", "", "-- x", "++ y", "@@ -1 +1 @@", "⋯", "\\ z", "index 1"])
    | st.text(max_size=5).filter(lambda text: "\n" not in text),
    max_size=25,
)


@pytest.mark.fuzz
@given(_TEXTS, _TEXTS, st.integers(0, 3))
def test_each_line_has_its_own_numbers_sign_and_hunk(old, new, context):
    rows = list(difflib.unified_diff(old, new, "a/f", "b/f", n=context, lineterm=""))
    diff = "".join(f"{row}\n" for row in rows)
    expected = []
    groups = difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(context)
    for hunk, group in enumerate(groups):
        for kind, i, i_end, j, j_end in group:
            if kind == "equal":
                expected += [(hunk, n + 1, j + n - i + 1, " ", old[n]) for n in range(i, i_end)]
            else:
                expected += [(hunk, n + 1, "", "-", old[n]) for n in range(i, i_end)]
                expected += [(hunk, "", n + 1, "+", new[n]) for n in range(j, j_end)]
    drawn = [(hunk, plain(line)) for hunk, line in hunk_lines(diff, 200) if len(line) > 1]
    assert [(hunk, text[:9]) for hunk, text in drawn] == [
        (hunk, f"{before:>3} {after:>3} {sign}") for hunk, before, after, sign, _ in expected
    ]
    for (_, text), (*_, source) in zip(drawn, expected, strict=True):
        assert visible(text) == text
        assert (
            not (source.isascii() and source.isprintable()) or text[10:].rstrip() == source.rstrip()
        )
    signs = [sign for *_, sign, _ in expected]
    assert diff_counts(diff) == (signs.count("+"), signs.count("-"))


@pytest.mark.fuzz
@given(
    st.lists(st.sampled_from([*GIT.split("\n"), "@@", "\x1b[2J"]) | st.text(max_size=30)),
    st.integers(2, 50),
)
def test_any_text_is_drawn_safely_within_its_width(rows, columns):
    for line in diff_lines("\n".join(rows), columns):
        assert cells(plain(line)) <= columns and visible(plain(line)) == plain(line)
