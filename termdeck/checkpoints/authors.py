"""Which sessions made a checkout's uncommitted changes, as far as the checkpoints tell."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from termdeck.checkpoints.credits import Author, credits_of
from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.taken_back import taken_back
from termdeck.workspace.pacing import paced, paced_records
from termdeck.workspace.repository.checkout import checkout


class Authorship(NamedTuple):
    """Sessions by id, the latest first."""

    sure: list[str]
    unclear: list[str]

    def marked(self, label: Callable[[str], str]) -> list[str]:
        return [*map(label, self.sure), *(f"{label(id)}?" for id in self.unclear)]


def authors(history: CheckpointHistory, paths: Iterable[str]) -> dict[str, Authorship]:
    """By path, the sessions whose turns changed it since its last commit, and still hold."""
    gone = taken_back(history.checkpoints())
    turns = {
        path: held
        for path, each in history.changed_by(paths).items()
        if (held := [turn for turn in each if turn.number not in gone])
    }
    if not turns:
        return {}
    committed = _committed(history, min(each[-1].created_at for each in turns.values()))
    credits = cache(partial(credits_of, history.records))
    found = {}
    for path, each in paced(turns.items()):
        counted = [turn for turn in each if turn.created_at > committed.get(path, 0) + 1]
        with suppress(OSError):
            # If nobody has touched it since the last turn, what is uncommitted is that turn's work.
            if (history.root / path).lstat().st_mtime <= each[0].created_at:
                counted = counted or each[:1]
        is_sure: dict[str, bool] = {}
        for turn in counted:
            id, credit = turn.session, credits(turn).get(path)
            is_sure[id] = is_sure.get(id) or not credit or credit.author is Author.TURN
        found[path] = Authorship(
            [id for id, sure in is_sure.items() if sure],
            [id for id, sure in is_sure.items() if not sure],
        )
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
