import os
import subprocess
import sys

import pytest

from termdeck.core.decoding import NotText
from termdeck.ralph.outcomes import ToolFailure
from termdeck.ralph.tools import files
from termdeck.ralph.tools.codebase import search_codebase
from termdeck.ralph.tools.shell import OUTPUT_BYTES, run_shell
from tests.harness.product import is_running
from tests.harness.waiting import until
from tests.ralph.scripted import Turn, call, done


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (b"a\nb\nc", "b\n", "x\ny\n", b"a\nx\ny\nc"),
        (b"a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", b"x\r\ny\r\nz\r\nc\r\n"),
        (b"a\r\nb\r\nc", "\nc", "\nd\ne", b"a\r\nb\r\nd\r\ne"),
        (b"a\r\nb\nc\r\n", "b", "x\ny", b"a\r\nx\ny\nc\r\n"),
        (b"a\r\nb\nc\r\n", "c", "x\ny", b"a\r\nb\nx\r\ny\r\n"),
        (b"\xef\xbb\xbfa b", "b", "é", b"\xef\xbb\xbfa \xc3\xa9"),
        (b"\xfe\xff\0a\0\r\0\n\0b", "b", "é\n", b"\xfe\xff\0a\0\r\0\n\0\xe9\0\r\0\n"),
    ],
)
def test_an_edit_keeps_line_ends_other_bytes_and_the_mode(tmp_path, before, old, new, after):
    (path := tmp_path / "file").write_bytes(before)
    path.chmod(0o751)
    files.editing(path, old, new).apply()
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (after, 0o751)
    assert os.listdir(tmp_path) == ["file"]


def test_a_file_in_a_code_page_is_neither_read_nor_edited_and_can_be_deleted(tmp_path):
    (path := tmp_path / "menu").write_bytes(b"tea\ncaf\xe9\n")
    for use in (files.read_file, lambda path: files.editing(path, "tea", "milk")):
        with pytest.raises(NotText, match="menu line 2 is not UTF-8"):
            use(path)
    assert "line 2 is not UTF-8" in files.deleting(path).diff("menu")


def test_the_diff_of_a_long_file_shows_only_the_change(tmp_path):
    (path := tmp_path / "file").write_text("".join(f"={n}=\n" for n in range(1, 9000)))
    assert files.editing(path, "=5000=", "a\nb").diff("file").splitlines()[2:] == [
        *("@@ -4997,7 +4997,8 @@", " =4997=", " =4998=", " =4999=", "-=5000=", "+a", "+b"),
        *(" =5001=", " =5002=", " =5003="),
    ]


def test_a_file_saved_during_the_question_is_left_alone(tmp_path):
    (path := tmp_path / "file").write_text("old")
    change = files.writing(path, "ralph's")
    path.write_text("the user's")
    with pytest.raises(ToolFailure, match="changed meanwhile"):
        change.apply()
    assert path.read_text() == "the user's"


def test_a_long_file_is_read_whole_in_parts(tmp_path):
    lines = [f"line {number}" for number in range(10_000)]
    (path := tmp_path / "file").write_text("\n".join(lines))
    read = []
    while len(read) < len(lines):
        part = files.read_file(path, str(len(read) + 1))
        assert len(part) < files.PART_CHARACTERS + 100
        read += [line for line in part.split("\n") if not line.startswith("[")]
    assert read == lines


def test_failures_go_back_to_the_model(ralph, model):
    ralph.write("a", "aaa")
    ralph.write("folder/binary", "\0")
    os.mkfifo(ralph.folder / "pipe")
    (ralph.folder / "link").symlink_to("a")
    expected = [
        ("more than once", "edit_file", {"path": "a", "old": "aa", "new": ""}),
        ("not in the file", "edit_file", {"path": "a", "old": "b", "new": ""}),
        ("empty", "edit_file", {"path": "a", "old": "", "new": "b"}),
        ("no such file", "read_file", {"path": "none"}),
        ("a binary file", "read_file", {"path": "folder/binary"}),
        ("not a file", "read_file", {"path": "pipe"}),
        ("NUL", "read_file", {"path": "a\0"}),
        ("not a file", "delete_file", {"path": "folder"}),
        ("Not a directory", "write_file", {"path": "a/b", "content": ""}),
        ("too long", "write_file", {"path": "a" * 300, "content": ""}),
        ("No such file", "run_command", {"cmd": "ls", "cwd": "none"}),
        ("cannot search", "search_codebase", {"pattern": "("}),
        ("Deleted link", "delete_file", {"path": "link"}),
    ]
    model.script(Turn(calls=[one[1:] for one in expected]), done())
    ralph("--no-confirm", "go")
    for (said, *_), result in zip(expected, model.results(), strict=True):
        assert said in result
    assert ralph.read("a") == "aaa"


@pytest.mark.parametrize("repository", [True, False])
def test_a_search_keeps_to_what_is_not_ignored(ralph, tmp_path, repository):
    (tmp_path / "theirs").write_text("needle 0")
    (ralph.folder / "link").symlink_to(tmp_path / "theirs")
    for name in ("a", "sub/é", "sub/b.log"):
        ralph.write(name, "hay\nneedle 1\n")
    ralph.write(".gitignore", "*.log")
    if repository:
        ralph.git("init")
    root = ralph.folder
    assert search_codebase(root, r"needle \d", root) == "a:2:needle 1\nsub/é:2:needle 1"
    assert search_codebase(root, "-x|hay", root / "sub") == "sub/é:1:hay"
    ralph.write("many", "needle\n" * 100_000)
    assert search_codebase(root, "needle", root).endswith("narrow the search.]")


def test_a_command_has_bounded_output_and_no_input(tmp_path):
    ran = run_shell("cat; echo first; seq 200000; echo last >&2; exit 4", tmp_path, os.environ, 60)
    assert ran.exit_code == 4 and len(ran.output) < OUTPUT_BYTES + 100
    assert ran.output.startswith("first\n") and ran.output.endswith("200000\nlast\n")


@pytest.mark.parametrize(("rest", "seconds", "code"), [("wait", 1, None), ("true", 100, 0)])
def test_nothing_outlives_a_command(tmp_path, rest, seconds, code):
    ran = run_shell(f"sleep 600 & echo $!; {rest}", tmp_path, os.environ, seconds)
    assert ran.exit_code == code
    until(lambda: not any(is_running(int(pid)) for pid in ran.output.split()))


def test_the_web_is_searched_with_brave_or_else_serpapi(ralph, model, monkeypatch):
    def search(status, answer):
        model.search_answer = (status, answer)
        model.script(call("search_web", query="word " * 60), done())
        ralph("go")
        return model.searches.pop(), model.results()[0]

    monkeypatch.setenv("SERP_API_KEY", "serp-key")
    sent, result = search(200, {"organic_results": [{"title": "T", "link": "L", "snippet": "S"}]})
    assert (sent.path, sent.body["api_key"], result) == ("/serp", "serp-key", "T\nL\nS")
    assert search(200, {"error": "No results"})[1] == "Nothing was found."
    monkeypatch.setenv("BRAVE_API_KEY", "brave-key")
    found = [{"title": "T", "url": "U", "description": "a &amp; b"}]
    sent, result = search(200, {"web": {"results": found}})
    assert (sent.headers["x-subscription-token"], result) == ("brave-key", "T\nU\na & b")
    assert len(sent.body["q"].split()) == 50
    assert "Call search_web before you assume" in model.requests[-1].text
    assert "refused the key" in search(401, {})[1]
    assert "302" in search(302, {})[1] and model.searches == []


def test_a_command_ends_when_ralph_is_killed(tmp_path):
    code = (
        "import os; from termdeck.ralph.tools.shell import run_shell\n"
        "run_shell('echo $$ > pid; kill -9 $PPID; sleep 600', '.', os.environ, 60)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=False).returncode == -9
    until(lambda: not is_running(int((tmp_path / "pid").read_text())))


def test_a_search_in_an_added_folder_gives_paths_that_can_be_read(tmp_path):
    for name in ("work", "added"):
        (tmp_path / name).mkdir()
    (file := tmp_path / "added" / "notes").write_text("needle")
    for path in (file, file.parent):
        assert search_codebase(tmp_path / "work", "needle", path) == f"{file}:1:needle"


def test_a_line_that_is_too_long_to_read_says_how_much_is_left_out(tmp_path):
    (path := tmp_path / "bundle.js").write_text("\n" + "x" * (files.PART_CHARACTERS + 7) + "\nlast")
    assert files.read_file(path) == "\n[It has 3 lines. Read on with from_line=2.]"
    assert files.read_file(path, "2").endswith(
        "x [7 more characters of this line are left out.]\n"
        "[It has 3 lines. Read on with from_line=3.]"
    )
