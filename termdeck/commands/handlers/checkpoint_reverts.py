from collections.abc import Sequence

from termdeck.checkpoints.errors import StalePreview, UnknownCheckpoint
from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.reverts import RevertPreview, Reverts
from termdeck.checkpoints.snapshot import WhyLeftOut
from termdeck.checkpoints.taken_back import RevertKind, latest_turn
from termdeck.checkpoints.turns import Turns
from termdeck.commands.context import Context
from termdeck.commands.handlers.checkpoints import (
    announce,
    chosen_history,
    position_now,
    session_id,
    session_names,
)
from termdeck.core.checkpoint import Position
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.workspace.files.names import shown

_MOST_NAMED = 3
_DONE = {
    RevertKind.UNDO: "Undid",
    RevertKind.REVERT: "Reverted to",
    RevertKind.RESTORE: "Restored from",
}


@dataclass(frozen=True)
class ProposedRevert:
    """A revert that awaits the user's answer."""

    preview: RevertPreview
    conversation: Position | None
    """Where the conversation would go back to; None when only files do."""
    names: dict[str, str]
    """The sessions' names, by id."""

    def __bool__(self) -> bool:
        return bool(self.preview.fullest or self.preview.only_marks or self.conversation)

    @property
    def token(self) -> str:
        return self.preview.token + ("+conversation" if self.conversation else "")

    def changed_by(self, path: str) -> list[str]:
        return [self.names.get(id, id) for id in self.preview.other_sessions.get(path, ())]

    def suspects(self, path: str) -> list[str]:
        return [self.names.get(id, id) for id in self.preview.suspects.get(path, ())]


def working_sessions(context: Context, history: CheckpointHistory) -> list[str]:
    """The names of the sessions that a revert waits for, except the caller's own."""
    ids = [turn.session for turn in Turns(history).working() if turn.session != context.pane]
    names = session_names(history) if ids else {}
    return [names.get(id, id) for id in ids]


def last_turn(history: CheckpointHistory, session: str | None) -> str:
    """The number of the turn that an undo means when it names none."""
    if turn := latest_turn(history.checkpoints(), session_id(history, session)):
        return str(turn.number)
    whose = "of that session " if session else ""
    raise UnknownCheckpoint(f"no turn {whose}is left to undo in {one_line(str(history.root))}")


def propose(
    context: Context,
    history: CheckpointHistory,
    checkpoint: str,
    file: Sequence[str],
    files_only: bool,
    undo: bool,
    include: Sequence[str] = (),
) -> ProposedRevert:
    found = history.resolve(checkpoint)
    own_turn = (turn.session for turn in Turns(history).working() if turn.session == context.pane)
    preview = Reverts(history).preview(
        found, files=file, undo=undo, session=next(own_turn, ""), include=include
    )
    position = None if files_only or file or preview.request.undoes_turn else found.position
    moves = position_now(context, position) not in (None, position)
    return ProposedRevert(preview, position if moves else None, session_names(history))


def checkpoint_revert(
    context: Context,
    checkpoint: str,
    file: list[str],
    session: str | None,
    workspace: str | None,
    files_only: bool,
    undo: bool = False,
    include: Sequence[str] = (),
) -> dict[str, object]:
    with chosen_history(context, session, workspace) as history:
        proposal = propose(context, history, checkpoint, file, files_only, undo, include)
        preview = proposal.preview
        head = preview.head
        return {
            "checkpoint": preview.request.checkpoint.number,
            "token": proposal.token,
            "overwritten": preview.overwritten,
            "created": preview.created,
            "deleted": preview.deleted,
            "left_alone": dict(preview.left_alone),
            "changed_by": {path: proposal.changed_by(path) for path in preview.other_sessions},
            "unclear": {each.path: proposal.suspects(each.path) for each in preview.unclear},
            "unwatched": list(preview.unwatched),
            "head": head and head.then._asdict() | {"command": head.command},
            "conversation": proposal.conversation is not None,
            "working": working_sessions(context, history),
        }


def checkpoint_undo(
    context: Context,
    checkpoint: str | None,
    file: list[str],
    include: list[str],
    session: str | None,
    workspace: str | None,
) -> dict[str, object]:
    if checkpoint is None:
        with chosen_history(context, session, workspace) as history:
            checkpoint = last_turn(history, session)
    return checkpoint_revert(context, checkpoint, file, session, workspace, False, True, include)


def checkpoint_apply(
    context: Context,
    checkpoint: str,
    token: str,
    file: list[str],
    include: list[str],
    files_only: bool,
    undo: bool,
    session: str | None,
    workspace: str | None,
) -> str:
    with chosen_history(context, session, workspace) as history:
        proposal = propose(context, history, checkpoint, file, files_only, undo, include)
        if proposal.token != token:
            raise StalePreview("files have changed since the preview; run the revert again")
        back = proposal.conversation
        try:
            safety = Reverts(history).apply(proposal.preview, position=position_now(context, back))
        finally:
            announce(context)
    if safety is None:
        return "Nothing to change."
    done = _outcome(proposal.preview)
    way_back = f"To take that back, undo {safety.number} ({safety.name})."
    if back is None:
        return f"{done} {way_back}"
    from termdeck.ralph.rollback import roll_back

    try:
        return f"{done} {roll_back(context.paths, back)} {way_back}"
    except TermdeckError as error:
        raise TermdeckError(f"the files went back, but not the conversation: {error}") from error


def _outcome(preview: RevertPreview) -> str:
    """An undo that could not take all of its turn back says so."""
    request, head = preview.request, preview.head
    left = [path for path, why in preview.left_alone.items() if why is not WhyLeftOut.FOREIGN]
    left = [change.path for change in preview.unclear] + left if request.undo else []
    names = ", ".join(map(shown, left[:_MOST_NAMED]))
    more = f" and {len(left) - _MOST_NAMED:,} more" if len(left) > _MOST_NAMED else ""
    exceptions = f", except for {names}{more}" if left else ""
    moved = f" HEAD stays; `{head.command}` brings it back." if head and head.command else ""
    moved = moved if head and request.undo and not head.moved_again else ""
    return f"{_DONE[request.kind]} {request.checkpoint.number}{exceptions}.{moved}"
