import os
import shutil
import time
from pathlib import Path

import pytest

from termdeck.core.errors import TermdeckError
from termdeck.ui.editor import at_line
from termdeck.ui.text.results import table
from termdeck.workspace.files.contents import MOST_BYTES
from termdeck.workspace.files.references import references
from termdeck.workspace.files.trash import Trash, prune_trash
from tests.checkpoints.trees import state, write
from tests.workspace.changed_files import ODD_NAMES, repository, run


@pytest.fixture
def root(tmp_path):
    return repository(tmp_path / "shop")


@pytest.fixture(params=["rg", "git"])
def only_program(request, root, tmp_path, monkeypatch):
    if not (program := shutil.which(request.param)):
        pytest.skip(f"{request.param} is not installed")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / request.param).symlink_to(program)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))


@pytest.mark.parametrize("name", ODD_NAMES)
def test_create_move_trash_and_restore(root, name):
    assert run(root, "file create", path=name) == name
    (root / name).write_text("work")
    assert run(root, "file move", path=name, to="new/") == f"new/{name}"
    before = state(root)
    run(root, "file trash", path="new")
    assert not (root / "new").exists()
    assert [item["path"] for item in run(root, "file trashed")] == ["new"]
    run(root, "file restore", item="new")
    assert state(root) == before
    assert run(root, "file trashed") == []


def test_the_trash_outlives_a_workspace_and_a_copy_but_not_its_days(root, tmp_path, paths):
    gone = repository(tmp_path / "gone")
    write(tmp_path, {"gone/mine": "1", "shop/d/old": "2", "shop/kept/file": "3"})
    (root / "link").symlink_to("kept")
    item = run(gone, "file trash", path="mine")
    shutil.rmtree(gone)
    assert run(root, "file trashed") == []
    with pytest.raises(TermdeckError, match="is gone; give --to"):
        run(root, "file restore", item=item)
    assert (root / run(root, "file restore", item=item, to="saved")).read_text() == "1"

    for name in ("d", "link"):
        run(root, "file trash", path=name)
    listed, between = run(root, "file trashed"), time.time()
    for path in (paths.data / "trash").rglob("*"):
        os.utime(path, (1, 1), follow_symlinks=False)
    prune_trash(paths, 0)
    prune_trash(paths, 1)
    assert run(tmp_path, "file trashed", all=True) == listed
    newer = run(root, "file trash", path="saved")
    Trash(paths).prune(between)
    assert os.listdir(paths.data / "trash") == [newer]
    assert (root / "kept/file").exists()


def test_a_table_marks_bytes_that_are_not_text():
    assert table([{"path": os.fsdecode(b"a\xffb")}], ["path"]) == ["PATH", "a\ufffdb"]


def test_nothing_is_overwritten_or_leaves_the_workspace(root, tmp_path):
    write(tmp_path, {"outside/secret": "s", "shop/a": "a", "shop/b": "b", "shop/d/c": "c"})
    (root / "out").symlink_to(tmp_path / "outside")
    (root / "peek").symlink_to(tmp_path / "outside/secret")
    trashed = run(root, "file trash", path="b")
    write(root, {"b": "newer"})
    before = state(tmp_path)
    for command, arguments, why in (
        ("create", {"path": "../x"}, "outside"),
        ("create", {"path": "out/x"}, "outside"),
        ("create", {"path": "a"}, "exists"),
        ("create", {"path": "a/x"}, "cannot create"),
        ("create", {"path": ".git/hooks/x"}, "belongs to git"),
        ("move", {"path": "a", "to": "b"}, "exists"),
        ("move", {"path": "a", "to": "out"}, "outside"),
        ("move", {"path": "d", "to": "d/e/f"}, "into itself"),
        ("move", {"path": "out/secret", "to": "mine"}, "outside"),
        ("trash", {"path": "."}, "the workspace itself"),
        ("trash", {"path": "d/../.."}, "outside"),
        ("trash", {"path": "nothing"}, "there is no"),
        ("restore", {"item": trashed}, "exists"),
        ("show", {"path": "peek"}, "outside"),
    ):
        with pytest.raises(TermdeckError, match=why):
            run(root, f"file {command}", **arguments)
    assert state(tmp_path) == before
    run(root, "file trash", path="out")
    run(root, "file restore", item=trashed, to="older")
    assert (tmp_path / "outside/secret").exists()
    assert (root / "older").read_text() == "b"


def test_files_as_people_save_them_and_those_that_are_only_named(root):
    write(root, {"bom": b"\xef\xbb\xbfa\r\nb\r\n", "wide": "a\nb\n".encode("utf-16")})
    write(root, {"image": b"\x89PNG\0", "huge": b"x" * (MOST_BYTES + 1)})
    os.mkfifo(root / "pipe")
    assert run(root, "file show", path="bom") == run(root, "file show", path="wide") == "a\nb"
    for name, why in (("image", "binary"), ("huge", "not shown"), ("pipe", "not a file")):
        with pytest.raises(TermdeckError, match=f"{name} .*{why}"):
            run(root, "file show", path=name)


@pytest.mark.usefixtures("only_program")
@pytest.mark.parametrize("is_repository", [True, False])
def test_search(root, is_repository):
    def found(text, **options):
        return {hit["path"] for hit in run(root, "file search", text=text, **options)}

    if not is_repository:
        shutil.rmtree(root / ".git")
    write(root, dict.fromkeys(ODD_NAMES, "first\nodd one\n"))
    write(root, {".gitignore": "built.py\n", "built.py": "total", "blob": b"total\0"})
    write(root, {"a.py": "Total = f(-x)\n", "src/b.py": "subtotal\n", "src/c.md": "total 12\n"})
    assert found("odd") == set(ODD_NAMES)
    assert run(root, "file search", text="-x)") == [
        {"path": "a.py", "line": 1, "text": "Total = f(-x)"}
    ]
    assert found("total") == {"a.py", "src/b.py", "src/c.md"}
    assert found("Total") == {"a.py"}
    assert found("total", word=True) == {"a.py", "src/c.md"}
    assert found("total", glob=["*.py"]) == {"a.py", "src/b.py"}
    assert found("total", glob=["src/**", "!*.md"]) == {"src/b.py"}
    assert found(r"TOTAL \d") == set()
    assert found(r"total\W\d+", regex=True) == {"src/c.md"}
    assert len(run(root, "file search", text="odd", limit=2)) == 2
    assert found("odd", limit=10**12) == set(ODD_NAMES)
    assert set(ODD_NAMES) < set(run(root, "file list"))
    with pytest.raises(TermdeckError, match="cannot search"):
        found("(", regex=True)


def test_references(root):
    write(root, {"src/a.py": "", "my notes.md": "", "app/[id]/page.tsx": ""})
    text = (
        "at 12:30 see src/a.py:3:7, (./src/a.py:4) and the my notes.md:5\n"
        f'  File "{root}/src/a.py", line 6, in f\n`app/[id]/page.tsx:8` gone.py:9 src/a.py(10,2)'
    )
    assert [(str(one.path.relative_to(root)), one.line) for one in references(text, [root])] == [
        ("src/a.py", 3),
        ("src/a.py", 4),
        ("my notes.md", 5),
        ("src/a.py", 6),
        ("app/[id]/page.tsx", 8),
        ("src/a.py", 10),
    ]


def test_each_editor_is_told_the_line_its_own_way():
    assert at_line("", Path("/a"), 3) == ["+3", "/a"]
    assert at_line("/usr/bin/code --wait", Path("/a"), 3) == ["--goto", "/a:3"]
    assert at_line("hx", Path("/a"), 3) == ["/a:3"]
    assert at_line("vim", Path("/a"), 0) == ["/a"]
