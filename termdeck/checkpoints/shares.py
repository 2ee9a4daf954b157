"""Say which of a checkout's changed files each of the agents that share it has changed."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from termdeck.checkpoints.authors import authors
from termdeck.checkpoints.history import CheckpointHistory


def files_by_session(
    history: CheckpointHistory, paths: Collection[str], turns: Mapping[str, tuple[float, float]]
) -> dict[str, set[str]]:
    """`turns` has the start and the end of each session's latest turn.

    A turn has no checkpoint before it ends, so a file that no checkpoint is sure of goes to those
    who were at work when it was last written.
    """
    found: dict[str, set[str]] = {session: set() for session in turns}
    known = authors(history, paths)
    for path in paths:
        owners = list(known[path].sure or known[path].unclear) if path in known else []
        if path not in known or not known[path].sure:
            with suppress(OSError):
                file = history.root / path
                written_at = (file if file.exists() else file.parent).lstat().st_mtime
                owners += [one for one, (start, end) in turns.items() if start <= written_at <= end]
        for session in found.keys() & owners:
            found[session].add(path)
    return found
