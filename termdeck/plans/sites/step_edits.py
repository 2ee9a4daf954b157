"""What a step's workers changed in the user's folder, read from checkpoints. It blocks."""

import stat
import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from termdeck.checkpoints.attribution import attribute
from termdeck.checkpoints.changes import compare
from termdeck.checkpoints.credits import Author, Credit
from termdeck.checkpoints.diffs import Diffs
from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.snapshot import SYMLINK, FileEntry, WhyLeftOut
from termdeck.core.checkpoint import Checkpoint, Stint, Trail
from termdeck.workspace.own_lines import LINK_MODE, FileEdit, OwnLines, Version


def authors_since(history: CheckpointHistory, start: Checkpoint, stint: Stint) -> dict[str, Author]:
    """Who changed each file, by the tool calls that the worker logged."""
    diff, objects = Diffs(history).to_present(start), history.objects
    before, after = history.load(start.snapshot), history.load(diff.end)
    trail = Trail(replace(stint, ended=time.time()), stint.began)
    credits = attribute(objects, trail, before, after, [*diff.changes], background_jobs=False)
    return {one.path: credits.get(one.path, Credit(Author.TURN)).author for one in diff.changes}


def edits_in(
    history: CheckpointHistory,
    spans: Iterable[tuple[str, str]],
    paths: Collection[str],
    lines: OwnLines,
) -> tuple[dict[str, list[FileEdit]], list[str]]:
    """The edits to `paths` between each pair of snapshots, and the files that one left out."""

    def version(path: str, entry: FileEntry | None) -> Version | None:
        if entry is None:
            return None
        mode = "100755" if entry.mode & stat.S_IXUSR else "100644"
        content = history.objects.read(entry.blob)
        return lines.version(path, LINK_MODE if entry.mode == SYMLINK else mode, content)

    edits, unknown = defaultdict(list), []
    for start, end in spans:
        for change in compare(history.objects, history.load(start), history.load(end)):
            # A file that was ignored until now is the user's, although it looks new.
            if change.path not in paths or change.uncovered is WhyLeftOut.IGNORED:
                continue
            if change.uncovered:
                unknown.append(change.path)
            else:
                sides = (version(change.path, entry) for entry in (change.old, change.new))
                edits[change.path].append(FileEdit(*sides))
    return dict(edits), unknown
