from termdeck.ui.text.diff import diff_counts, diff_lines
from termdeck.ui.text.spans import plain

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


def test_hunks_without_numbers_and_deleted_files():
    diff = "--- a\n+++ a\n+one\n--- a/b\n+++ /dev/null\n@@ -1 +0,0 @@\n-two\n"
    assert shown(diff) == ["a", "+ one", "", "b", "  1     - two"]


def test_a_long_hunk_is_numbered_throughout():
    lines = shown("--- a\n+++ a\n@@ -0,0 +1,1000 @@\n" + "+x\n" * 1000, names=False)
    assert [line.split()[0] for line in lines] == [str(n) for n in range(1, 1001)]
