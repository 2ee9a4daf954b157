"""One file's change as a unified diff that is bounded, and safe to show."""

import stat

from termdeck.checkpoints.changes import Change, blobs_to_diff
from termdeck.checkpoints.limits import size_text
from termdeck.checkpoints.objects import DIFF_BYTES, ObjectStore
from termdeck.checkpoints.snapshot import SYMLINK, FileEntry
from termdeck.core.text import visible
from termdeck.workspace.files.names import shown
from termdeck.workspace.pacing import paced

PATCH_LINES = 5000
LINE_CHARACTERS = 2000


def patch(objects: ObjectStore, change: Change, most_lines: int | None = PATCH_LINES) -> str:
    name = shown(change.path)
    lines = [
        f"--- a/{name}" if change.old or change.uncovered else "--- /dev/null",
        f"+++ b/{name}" if change.new or change.uncovered else "+++ /dev/null",
    ]
    if change.uncovered:
        side = "after" if change.old else "before"
        lines.append(f"No copy from {side} the change: {change.uncovered}")
    elif change.ignored:
        lines += [*_mode_note(change.old, change.new), "Ignored by git, so its text is not shown"]
    else:
        lines += _mode_note(change.old, change.new) + _hunks(objects, change, most_lines)
    return "\n".join(lines) + "\n"


def _mode_note(old: FileEntry | None, new: FileEntry | None) -> list[str]:
    if old and new and old.mode != new.mode:
        return [f"Mode: {_mode_text(old)} -> {_mode_text(new)}"]
    return ["Symlink"] if any(each and each.mode == SYMLINK for each in (old, new)) else []


def _mode_text(entry: FileEntry) -> str:
    return "symlink" if entry.mode == SYMLINK else f"{stat.S_IMODE(entry.mode):04o}"


def _hunks(objects: ObjectStore, change: Change, most_lines: int | None) -> list[str]:
    old, new = change.old, change.new
    if old and new and old.blob == new.blob:
        return []
    blobs = blobs_to_diff(objects, old, new)
    sizes = objects.sizes(blobs)
    growth = " -> ".join(map(size_text, sizes))
    if max(sizes) > DIFF_BYTES:
        return [f"Too large to show: {growth}"]
    if not any(sizes):
        return ["Empty file"]
    output = objects.git().run("diff", *blobs)
    start = output.find(b"\n@@ ")
    if start < 0:
        return [f"Binary file: {growth}"]
    lines = output[start + 1 : -1].decode(errors="replace").split("\n")
    kept = [
        visible(line[:LINE_CHARACTERS]) + ("…" if len(line) > LINE_CHARACTERS else "")
        for line in paced(lines[:most_lines])
    ]
    if len(lines) > len(kept):
        kept.append(f"… {len(lines) - len(kept):,} more lines")
    return kept
