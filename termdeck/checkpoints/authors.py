"""Which sessions made a checkout's uncommitted changes, as far as the checkpoints tell."""

from collections.abc import Iterable
from contextlib import suppress

from termdeck.checkpoints.history import CheckpointHistory
from termdeck.store.sessions import load_sessions
from termdeck.workspace.pacing import paced, paced_records
from termdeck.workspace.repository.checkout import checkout


def authors(history: CheckpointHistory, paths: Iterable[str]) -> dict[str, list[str]]:
    """By path, the sessions that changed it since its last commit, the latest first."""
    turns = history.changed_by(paths)
    if not turns:
        return {}
    names = {record.id: record.name for record in load_sessions(history.database)}
    committed = _committed(history, min(each[-1].created_at for each in turns.values()))
    found = {}
    for path, each in paced(turns.items()):
        counted = [turn for turn in each if turn.created_at > committed.get(path, 0) + 1]
        with suppress(OSError):
            # If nobody has touched it since the last turn, what is uncommitted is that turn's work.
            if (history.root / path).lstat().st_mtime <= each[0].created_at:
                counted = counted or each[:1]
        found[path] = list(dict.fromkeys(names.get(t.session, t.session) for t in counted))
    return found


def _committed(history: CheckpointHistory, since: float) -> dict[str, int]:
    """When each path was last committed."""
    options = ("-z", "--name-only", "--no-renames", "--format=/%ct", f"--since=@{int(since)}")
    output = checkout(history.root).run("log", *options, accept=(0, 128))
    times: dict[str, int] = {}
    at = 0
    for record in paced_records(output):
        if record.startswith("/"):
            at = int(record[1:])
        else:
            times.setdefault(record.removeprefix("\n"), at)
    return times
