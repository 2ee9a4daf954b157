import os
from dataclasses import replace

import pytest

from termdeck.checkpoints.diffs import Diffs
from termdeck.checkpoints.limits import CheckpointLimits
from termdeck.checkpoints.objects import DIFF_BYTES
from termdeck.checkpoints.patch import LINE_CHARACTERS, PATCH_LINES
from tests.checkpoints.trees import turn, write


def test_each_kind_of_change_is_shown(history, root):
    write(root, {"text": "a\nb\n", "gone": "x\n", "binary": b"\0a", "mode": "", "grows": ""})
    (root / "mode").chmod(0o644)
    history = replace(history, limits=CheckpointLimits(file_bytes=DIFF_BYTES + 10))
    history.take("first")
    write(root, {"text": "a\nc\n", "binary": b"\0ab", "empty": "", ".gitattributes": "* -diff"})
    write(root, {"huge": "x" * (DIFF_BYTES + 1), "grows": "x" * (DIFF_BYTES + 11)})
    (root / "gone").unlink()
    (root / "mode").chmod(0o600)
    (root / "link").symlink_to("text")
    diff = Diffs(history).of(history.take("second"))

    shown = {each.path: (each.status, diff.patch(each).split("\n", 2)[2]) for each in diff.changes}
    no_newline = "\\ No newline at end of file\n"
    assert shown == {
        ".gitattributes": ("created", f"@@ -0,0 +1 @@\n+* -diff\n{no_newline}"),
        "binary": ("modified", "Binary file: 2 bytes -> 3 bytes\n"),
        "empty": ("created", "Empty file\n"),
        "gone": ("deleted", "@@ -1 +0,0 @@\n-x\n"),
        "grows": ("uncovered", "No copy from after the change: too large\n"),
        "huge": ("created", "Too large to show: 0 bytes -> 2 MiB\n"),
        "link": ("created", f"Symlink\n@@ -0,0 +1 @@\n+text\n{no_newline}"),
        "mode": ("modified", "Mode: 0644 -> 0600\n"),
        "text": ("modified", "@@ -1,2 +1,2 @@\n a\n-b\n+c\n"),
    }


def test_a_patch_is_bounded_and_stays_text(history):
    content = b"\x1b[2J\xff\r\n" + b"w" * 9000 + b"\n" * (PATCH_LINES + 100)
    [patch] = Diffs(history).of(turn(history, {os.fsdecode(b"a\n\x1b\xff"): content})).patches()
    lines = patch.split("\n")
    assert lines[:2] == ["--- /dev/null", "+++ b/a␊␛\ufffd"]
    assert lines[3] == "+␛[2J\ufffd␍"
    assert len(lines[4]) == LINE_CHARACTERS + 1
    assert lines[-2] == "… 102 more lines"


@pytest.mark.parametrize("late", [{}, {"late": ""}])
def test_since_seen_starts_where_the_reader_stopped(history, root, late):
    diffs = Diffs(history)
    assert diffs.since_seen().changes == ()
    turn(history, {"a": ""})
    read = diffs.since_seen()
    assert [change.path for change in read.changes] == ["a"]
    write(root, late)
    diffs.mark_seen(read)
    assert [change.path for change in diffs.since_seen().changes] == list(late)
