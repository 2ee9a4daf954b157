import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck.agents.logs.tools import tool_call
from termdeck.core.text import visible
from termdeck.ui.text.diff import diff_lines
from termdeck.ui.text.diff_parts import HunkLines, diff_counts, diff_parts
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


def shown(diff, columns=60, **options):
    return [plain(line).rstrip() for line in diff_lines(diff, columns, **options)]


def change(old, new):
    rows = difflib.unified_diff(old, new, "a/f.py", "b/f.py", lineterm="")
    return "".join(f"{row}\n" for row in rows)


def marks(old, new):
    """The marked text of each line."""
    lines = diff_lines(change(old, new), 100, names=False)
    return ["".join(text for role, text in line if "-word" in role) for line in lines]


def test_a_diff_from_git():
    assert shown(GIT) == [
        "a.py",
        "  9   9   def f():",
        " 10     -     return 1",
        "     10 +     return 2",
        "  ⋯ class A:",
        " 20     - x",
        "          No newline at end of file",
        "     20 + x␍",
        "",
        "logo.png",
        "Binary files a/logo.png and b/logo.png differ",
    ]
    assert diff_counts(GIT) == (2, 2)
    assert ("added-line keyword", "return") in list(diff_lines(GIT, 60))[3]


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        (["total = price * 2"], ["total = cost * 2 + tax"], ["price", "cost + tax"]),
        (["import os"], ["def main(): pass"], ["", ""]),
        (["send(a, b)"], ["# Why.", "send(a, c)"], ["b", "", "c"]),
        (["x = f(1)", "y = g(a, 2)"], ["y = g(a, 3)"], ["", "2", "3"]),
        (["\tgo()"], ["    go()"], ["→   ", "    "]),
        (["go()"], ["go()  "], ["", "  "]),
        (["go()\r"], ["go()"], ["␍", ""]),
        (["# 今日は晴れです"], ["# 今日は雨です"], ["晴れ", "雨"]),
        (["say('👩‍💻 cafe')"], ["say('👩‍🚀 cafe\u0301')"], ["👩‍💻 cafe", "👩‍🚀 cafe\u0301"]),
    ],
)
def test_the_changed_words_are_marked(old, new, marked):
    assert [text.replace(" ", "") for text in marks(old, new)] == [
        text.replace(" ", "") for text in marked
    ]
    assert [bool(text) for text in marks(old, new)] == [bool(text) for text in marked]


def test_a_file_with_crlf_throughout_reads_like_any_other():
    assert shown(change(["a\r", "b\r"], ["a\r", "c\r"])) == shown(change(["a", "b"], ["a", "c"]))


def test_side_by_side_a_line_faces_what_it_became():
    diff = change(["top", "send(a, b)"], ["top", "# Why.", "send(a, c)"])
    sides = [[side.strip() for side in row.split("│")] for row in shown(diff, 140, names=False)]
    assert sides == [
        ["1   top", "1   top"],
        ["", "2 + # Why."],
        ["2 - send(a, b)", "3 + send(a, c)"],
    ]
    assert "│" not in "".join(shown(diff, 140, split=False) + shown(change([], ["new"]), 140))


def test_a_long_line_is_folded_and_loses_nothing():
    text = "word  语言 " * 40
    rows = list(diff_lines(change([], [text]), 40, names=False))
    assert {cells(plain(row)) for row in rows} == {40}
    assert "".join(plain(row)[6:] for row in rows).replace(" ", "") == text.replace(" ", "")


def test_a_rename_is_told_in_one_line():
    diff = "diff --git a/old b/new\nsimilarity index 100%\nrename from old\nrename to new\n"
    assert shown(diff) == ["new", "Renamed from old"]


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
    hunks = [part for part in diff_parts(diff) if isinstance(part, HunkLines)]
    numbers = [number for number, hunk in enumerate(hunks) for _ in hunk.lines]
    rows = [plain(line) for line in diff_lines(diff, 120, names=False) if len(line) > 1]
    drawn = list(zip(numbers, rows, strict=True))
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
    st.integers(2, 50) | st.just(131),
)
def test_any_text_is_drawn_safely_within_its_width(rows, columns):
    for line in diff_lines("\n".join(rows), columns):
        assert cells(plain(line)) <= columns and visible(plain(line)) == plain(line)


def test_an_edit_is_numbered_only_if_its_place_in_the_file_is_known():
    def proposed(**arguments):
        return shown(tool_call("Edit", {"file_path": "a", **arguments}).diff, names=False)

    edits = [
        {"old_string": "a\n-- b", "new_string": "a\n++ c"},
        {"old_string": "d", "new_string": ""},
    ]
    assert proposed(edits=edits) == ["  a", "- -- b", "+ ++ c", "  ⋯", "- d"]
    assert proposed(old_string="a", new_string="b\n" * 400)[-1] == "+ b"
    assert proposed(content="a\n") == ["      1 + a"]
