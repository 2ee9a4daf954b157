"""Random edits in real repositories, against a model that knows only lines and their numbers."""

import os
import random
import re

import pytest

from termdeck.core.errors import TermdeckError
from termdeck.ui.text.diff_parts import HunkLines, diff_parts
from termdeck.workspace.repository import staging
from termdeck.workspace.repository.patches import change_patch, hunks_of
from termdeck.workspace.repository.status import StatusEntry, read_status
from tests.checkpoints.trees import git, write
from tests.harness.fuzzing import seeds
from tests.workspace.changed_files import ODD_NAMES, repository

pytestmark = pytest.mark.fuzz

NAMES = (*ODD_NAMES, "tab\there", 'quo"te', "back\\slash", "ends ", "d/@@ e", "a b/x", "-")
# Many are alike, so that a hunk could fit elsewhere; others look like the parts of a patch.
LINES = (
    *[b"same"] * 12,
    *(b"", b" ", b"trailing \t", b"\xff\xfe", b"lone\rreturn", b"form\x0cfeed", "⋯ 漢".encode()),
    *(b"@@ -1 +1 @@", b"-- a/x", b"++ b/x", b"\\ No newline at end of file", b"diff --git a b"),
)
SETTINGS = (
    "diff.noprefix true",
    "diff.mnemonicPrefix true",
    "diff.context 0",
    "diff.algorithm patience",
    "diff.suppressBlankEmpty true",
    "apply.whitespace fix",
    "apply.ignoreWhitespace change",
    "color.diff always",
)


def lines_in(data):
    return re.findall(rb"[^\n]*\n|[^\n]+", data)


def edited(chance, data, ends):
    lines = lines_in(data + b"\n" * (data[-1:] not in b"\n"))
    for _ in range(chance.randint(1, 5)):
        at = chance.choice([0, len(lines), *(chance.randint(0, len(lines)) for _ in range(4))])
        new = [chance.choice(LINES) + chance.choice(ends) for _ in range(chance.randint(0, 4))]
        lines[at : at + chance.randint(0, 3)] = new
    whole = b"".join(lines)
    return chance.choice([*[whole] * 12, *[whole.rstrip(b"\r\n")] * 5, b""])


def spliced(hunk, into, source, reverse):
    """`into` with the hunk's range of lines taken from `source`."""
    numbers = re.match(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?", hunk.text).groups("1")
    old, old_size, new, new_size = map(int, numbers)
    places = [
        slice(start - bool(size), start - bool(size) + size)
        for start, size in ((old, old_size), (new, new_size))
    ]
    there, taken = places[::-1] if reverse else places
    lines = lines_in(into)
    lines[there] = lines_in(source)[taken]
    return b"".join(lines)


@pytest.mark.parametrize("seed", seeds(4))
def test_any_hunk_moves_alone(tmp_path, seed):
    chance = random.Random(seed)
    name, ends = chance.choice(NAMES), chance.choice([[b"\n"], [b"\r\n"], [b"\n", b"\r\n"]])
    size = chance.choice([0, 1, 30, 60, 60])
    head = index = file = b"".join(chance.choice(LINES) + chance.choice(ends) for _ in range(size))
    root = repository(tmp_path / "shop", {name: head})
    git(root, "config", *chance.choice(SETTINGS).split())
    for _ in range(8):
        if file == index or chance.random() < 0.3:
            write(root, {name: (file := edited(chance, file, ends))})
            os.chmod(root / name, chance.choice([0o644, 0o644, 0o755]))
        deeds = ["stage", "stage", "discard"] * (file != index) + ["unstage"] * (index != head)
        if not deeds:
            continue
        deed, changes = chance.choice(deeds), read_status(root).changes
        patch, mode = (
            change_patch(root, changes[0], deed == "unstage"),
            (root / name).stat().st_mode,
        )
        hunks = hunks_of(patch)
        assert sum(isinstance(part, HunkLines) for part in diff_parts(patch)) == len(hunks)
        getattr(staging, deed)(root, changes, hunk := chance.choice(hunks))
        if deed == "stage":
            index = spliced(hunk, index, file, reverse=False)
        elif deed == "unstage":
            index = spliced(hunk, index, head, reverse=True)
        else:
            file = spliced(hunk, file, index, reverse=True)
        assert (git(root, "show", f":./{name}"), (root / name).read_bytes()) == (index, file), patch
        assert (root / name).stat().st_mode == mode


def letter(before, after):
    return "." if before == after else "A" if before is None else "D" if after is None else "M"


@pytest.mark.parametrize("seed", seeds(2))
def test_status_tells_each_files_three_versions_apart(tmp_path, seed):
    chance, root = random.Random(seed), repository(tmp_path / "shop")
    names = (*NAMES, "# branch.head x", "? q", "1 .M N... a", " lead")
    versions = {name: chance.choices([None, "one", "another"], k=3) for name in names}

    def hold(which):
        for name, each in versions.items():
            (root / name).unlink(missing_ok=True)
            write(root, {} if each[which] is None else {name: each[which]})

    hold(0)
    git(root, "add", "-A")
    git(root, "commit", "-q", "--allow-empty", "-m", "start")
    hold(1)
    git(root, "add", "-A")
    hold(2)
    expected = set()
    for name, (head, index, file) in versions.items():
        expected.add((name, letter(head, index) + ("." if index is None else letter(index, file))))
        expected.add((name, ".?" if index is None and file is not None else ".."))
    status = read_status(root)
    assert sorted(one[:2] for one in status.changes) == sorted(x for x in expected if x[1] != "..")
    assert status.branch == "main"

    staging.discard(root, [one for one in status.changes if one.unstaged])
    for name, (_, index, _) in versions.items():
        assert ((root / name).read_text() if (root / name).exists() else None) == index
    staging.unstage(root, read_status(root).changes)
    assert not git(root, "diff", "--cached")
    staging.stage(root, read_status(root).changes)
    assert not any(one.unstaged for one in read_status(root).changes)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_conflict_markers_are_found_in_a_file_of_any_encoding(tmp_path, encoding):
    (tmp_path / "menu").write_text("<<<<<<< ours\ncafé\n=======\nthé\n>>>>>>> theirs\n", encoding)
    with pytest.raises(TermdeckError, match="still has conflict markers"):
        staging.stage(tmp_path, [StatusEntry("menu", "UU")])
