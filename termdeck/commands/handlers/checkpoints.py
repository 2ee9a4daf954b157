from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from termdeck.checkpoints.diffs import Diff, Diffs
from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.opening import history_at
from termdeck.checkpoints.taken_back import taken_back
from termdeck.checkpoints.turns import Turns
from termdeck.checkpoints.upkeep import forget, keep_small
from termdeck.commands.context import Context
from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.core.checkpoint import Checkpoint, Position
from termdeck.core.control import call_server, reach_server
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.lookup import find_record
from termdeck.store.checkpoints import stored_turns
from termdeck.store.sessions import load_sessions
from termdeck.workspace.root import workspace_root


@contextmanager
def chosen_history(
    context: Context, session: str | None, workspace: str | None
) -> Iterator[CheckpointHistory]:
    if session and workspace:
        raise UsageError("give --session or --workspace, not both")
    folder = Path(context.cwd, workspace or "")
    with history_at(context.paths, context.settings[CheckpointSettings], folder) as history:
        if session is not None:
            record = find_record(load_sessions(history.database), session)
            # An agent that was typed into a shell may work elsewhere than the shell does.
            roots = (t.root for t in stored_turns(history.database) if t.session == record.id)
            folder = next(roots, Path(record.cwd))
        history = replace(history, root=workspace_root(folder))
        if Turns(history).working():
            with history.locked():
                pass  # Wait for a turn that has just ended to be recorded.
        yield history


def chosen_diff(
    history: CheckpointHistory, checkpoint: str | None, other: str | None, present: bool
) -> Diff:
    diffs = Diffs(history)
    if present and (other or checkpoint is None):
        raise UsageError("--present compares one checkpoint with the files; name exactly one")
    if checkpoint is None:
        return diffs.since_seen()
    first = history.resolve(checkpoint)
    if other is not None:
        return diffs.between(first, history.resolve(other))
    return diffs.to_present(first) if present else diffs.of(first)


def session_id(history: CheckpointHistory, session: str | None) -> str:
    return find_record(load_sessions(history.database), session).id if session else ""


def session_names(history: CheckpointHistory) -> dict[str, str]:
    return {record.id: record.name for record in load_sessions(history.database)}


def position_now(context: Context, position: Position | None) -> Position | None:
    """Where the conversation that `position` is in stands now."""
    if position is None:
        return None
    from termdeck.ralph.rollback import current_position

    return current_position(context.paths, position)


def announce(context: Context) -> None:
    """Have a running server's panels read the list again."""
    with suppress(TermdeckError):
        call_server(reach_server(context.paths, start=False), "checkpoint changed", {})


def checkpoint_list(
    context: Context, session: str | None, workspace: str | None
) -> list[dict[str, object]]:
    with chosen_history(context, session, workspace) as history:
        return _described(history, history.checkpoints())


def checkpoint_create(
    context: Context, name: str, session: str | None, workspace: str | None
) -> dict[str, object]:
    with chosen_history(context, session, workspace) as history:
        owner = session_id(history, session)
        positions = (each.position for each in history.checkpoints(owner) if each.position)
        position = position_now(context, next(positions, None)) if owner else None
        try:
            taken = history.take(name, session=owner, position=position)
            keep_small(history)
        finally:
            announce(context)
        return _described(history, [taken])[0]


def checkpoint_show(
    context: Context, checkpoint: str, session: str | None, workspace: str | None
) -> dict[str, object]:
    with chosen_history(context, session, workspace) as history:
        found = history.resolve(checkpoint)
        manifest = history.load(found.snapshot).manifest
        base_is_kept = history.records.checkpoints(number=found.base or 0)
        return _described(history, [found])[0] | {
            "workspace": str(history.root),
            "changes": _changes(Diffs(history).of(found)) if base_is_kept else [],
            "uncovered": manifest.uncovered | manifest.ignored_left_out,
        }


def checkpoint_diff(
    context: Context,
    checkpoint: str | None,
    other: str | None,
    present: bool,
    session: str | None,
    workspace: str | None,
) -> list[dict[str, object]]:
    with chosen_history(context, session, workspace) as history:
        diff = chosen_diff(history, checkpoint, other, present)
        pairs = zip(_changes(diff), diff.patches(), strict=True)
        return [fields | {"patch": patch} for fields, patch in pairs]


def checkpoint_forget(
    context: Context, checkpoint: str, session: str | None, workspace: str | None
) -> None:
    with chosen_history(context, session, workspace) as history:
        forget(history, history.resolve(checkpoint))
    announce(context)


async def checkpoint_changed(context: Context) -> None:
    from termdeck.turns.checkpoints.listings import CheckpointsChanged

    context.deck.events.emit(CheckpointsChanged())


def _described(
    history: CheckpointHistory, checkpoints: list[Checkpoint]
) -> list[dict[str, object]]:
    names, gone = session_names(history), taken_back(history.checkpoints())
    return [_fields(each, names, gone) for each in checkpoints]


def _fields(checkpoint: Checkpoint, names: dict[str, str], gone: set[int]) -> dict[str, object]:
    return {
        "number": checkpoint.number,
        "name": checkpoint.name,
        "created_at": checkpoint.created_at,
        "kind": str(checkpoint.kind),
        "label": checkpoint.label,
        "title": checkpoint.title,
        "session": checkpoint.session or None,
        "session_name": names.get(checkpoint.session),
        "shared": checkpoint.shared,
        "undone": checkpoint.can_be_undone and checkpoint.number in gone,
        "base": checkpoint.base,
        "files": checkpoint.files,
        "added": checkpoint.added,
        "removed": checkpoint.removed,
    }


def _changes(diff: Diff) -> list[dict[str, object]]:
    return [
        {"path": each.path, "status": each.status, "added": each.added, "removed": each.removed}
        for each in diff.changes
    ]
