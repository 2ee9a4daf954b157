"""Random trees and edits: checkpoint, revert, revert the revert, and compare every byte."""

import os
import random
import shutil
from copy import copy
from dataclasses import replace

import pytest

from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.limits import CheckpointLimits
from termdeck.checkpoints.snapshot import entries
from tests.checkpoints.trees import revert, state, wait_until_settled, write
from tests.harness.fuzzing import seeds

NAMES = [
    *("a", "b", "c", "A", "-rf", "*", "[a]", "new\nline", "tab\t", " ", '"q"', "back\\slash"),
    *(":(top)a", "é", "漢", os.fsdecode(b"\xff\xfe"), "git~1", "a.", "#x", "!y", ".gitattributes"),
]
CONTENTS = [b"", b"one\r\ntwo\n", b"two\r\none\n", b"$Id$\n", b"\0\xff", b"* text eol=crlf ident\n"]
FILE_MODES = [0o644, 0o600, 0o755, 0o700, 0o444, 0o664, 0o640, 0o654, 0o4755]
RULES = ["a", "b/", "*\n!*/\n![ac]", "*", "/c/*", "[A-Z]\n-*", ""]
FOLDER_MODES = [0o755, 0o700, 0o775, 0o1777]


def remove(path):
    if path.is_symlink() or path.is_file():
        path.unlink()
    elif path.exists():
        shutil.rmtree(path)


def edit(root, chance):
    existing = [root / path for path in sorted(state(root))]
    folders = [root, *(path for path in existing if not path.is_symlink() and path.is_dir())]
    fresh = chance.choice(folders) / chance.choice(NAMES)
    path = chance.choice(existing) if existing and chance.random() < 0.45 else fresh
    is_file = not path.is_symlink() and path.is_file()
    action = chance.choice(["file", "file", "folder", "folder", "link", "remove", "mode", "quiet"])
    if action == "mode" and path in folders:
        path.chmod(chance.choice(FOLDER_MODES))
    elif action == "mode" and is_file:
        path.chmod(chance.choice(FILE_MODES))
    elif action == "quiet" and is_file:
        before = path.stat()
        path.chmod(0o600)
        path.write_bytes(chance.randbytes(before.st_size))
        path.chmod(before.st_mode)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    else:
        remove(path)
        if action == "folder":
            path.mkdir()
            write(path, {name: name.encode(errors="replace") for name in chance.sample(NAMES, 2)})
        elif action == "link":
            path.symlink_to(chance.choice(["a", "..", "missing", root.parent / "outside"]))
        elif action != "remove":
            path.write_bytes(chance.choice([*CONTENTS, chance.randbytes(300)]))
            path.chmod(chance.choice(FILE_MODES))


def round_trip(history, seed, between=lambda: None):
    chance, root, taken = random.Random(seed), history.root, []
    write(root.parent, {"outside/a": "never touched"})
    outside = state(root.parent / "outside")
    for number, edits in enumerate([30, 12, 12]):
        for _ in range(edits):
            edit(root, chance)
        if number == 0:
            between()
        taken.append((history.take(f"step {number}"), state(root)))
    for checkpoint, expected in chance.sample(taken, 2):
        for _ in range(6):
            edit(root, chance)
        edited = state(root)
        safety = revert(history, checkpoint)
        assert state(root) == expected
        if edited != expected:
            revert(history, safety)
        assert state(root) == edited
    assert state(root.parent / "outside") == outside


@pytest.mark.fuzz
@pytest.mark.parametrize("seed", seeds(1))
def test_a_revert_and_its_revert_restore_every_byte(history, seed):
    round_trip(history, seed)


def test_so_they_do_when_the_scan_relies_on_timestamps(history, monkeypatch):
    for module in ("folders", "scan"):  # No file system here counts in twos of seconds.
        monkeypatch.setattr(f"termdeck.checkpoints.{module}.SETTLING_NS", 1_050_000_000)
    round_trip(history, -1, lambda: wait_until_settled(history.root))


def edit_what_is_covered(root, chance):
    folders = [root / path for path, (mode, _) in sorted(state(root).items()) if mode == 0o40755]
    folder = chance.choice([root, *folders])
    name, content = chance.choice(
        [
            *[(".gitignore", chance.choice(RULES))] * 3,
            (chance.choice("abc"), chance.randbytes(400)),
            ("c" if folder == root else ".git", "gitdir: elsewhere"),
        ]
    )
    remove(folder / name)
    write(folder, {name: content})


def copies(history, snapshot):
    return entries(history.objects, snapshot.tree, snapshot.manifest, None)


def copies_from_a_first_scan(history):
    paths = copy(history.paths)
    paths.checkpoints = history.root.parent / "first scan"
    remove(paths.checkpoints)
    fresh = CheckpointHistory(history.database, paths, history.root, history.limits)
    with fresh.locked() as lock:
        return copies(fresh, fresh.snapshot(lock))


@pytest.mark.fuzz
@pytest.mark.parametrize("seed", seeds(1))
def test_a_revert_changes_only_files_that_it_has_copied(history, root, seed):
    history, chance, taken = (
        replace(history, limits=CheckpointLimits(file_bytes=350)),
        random.Random(seed),
        [],
    )
    for number in range(3):
        for _ in range(4):
            for _ in range(5):
                edit(root, chance)
            edit_what_is_covered(root, chance)
        taken.append(history.take(f"step {number}"))
        assert copies(history, history.load(taken[-1].snapshot)) == copies_from_a_first_scan(
            history
        )
    for checkpoint in taken[:2]:
        before, safety, after = state(root), revert(history, checkpoint), state(root)
        kept = copies(history, history.load(safety.snapshot)) if safety else {}
        for path, (mode, content) in before.items():
            if content is not None and after.get(path) != (mode, content):
                assert history.objects.read(kept[path].blob) == os.fsencode(content)
