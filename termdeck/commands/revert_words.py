"""A revert's preview in words, for the command line and for the deck."""

from termdeck.checkpoints.changes import Change
from termdeck.checkpoints.head import MovedHead
from termdeck.checkpoints.snapshot import WhyLeftOut
from termdeck.commands.handlers.checkpoint_reverts import ProposedRevert
from termdeck.core.checkpoint import CheckpointKind
from termdeck.core.text import visible
from termdeck.workspace.files.names import shown

Line = list[tuple[str, str]]
"""Each piece's role in the theme, and its text."""

_MOST_LEFT_ALONE = 20
_HAS_COPY = (WhyLeftOut.FOREIGN, WhyLeftOut.CHANGED_SINCE)


def proposal_title(proposal: ProposedRevert) -> str:
    request = proposal.preview.request
    checkpoint = request.checkpoint
    if request.undo and not request.undoes_turn:
        return f"Take back the {checkpoint.label}"
    verb = "Undo" if request.undo else "Restore from" if request.files else "Revert to"
    return f"{verb} {checkpoint.number}: {checkpoint.title}"


def proposal_lines(proposal: ProposedRevert) -> list[Line]:
    preview = proposal.preview
    lines: list[Line] = []
    for role, verb, paths in (
        ("warning", "overwrite", preview.overwritten),
        ("ok", "create", preview.created),
        ("error", "delete", preview.deleted),
    ):
        for path in paths:
            others = ", ".join(proposal.changed_by(path))
            note = [("warning strong", f"  (changed by {others})")] if others else []
            lines.append([(role, f"  {verb:<11}"), ("text", shown(path)), *note])
    for path, old, new in preview.steps.folders:
        verb = "create" if old is None else "delete" if new is None else f"mode {new:04o}"
        lines.append([("muted", f"  {verb:<11}{shown(path)}/")])
    for change in preview.unclear:
        why = f"  ({_doubt(proposal, change)})"
        lines.append([("warning", f"  {'ask':<11}"), ("text", shown(change.path)), ("muted", why)])
    lines += _left_alone_lines(proposal)
    notes = [[("text", text)] for text in _notes(proposal)]
    notes += [[("warning", text)] for text in _head_notes(preview.head)]
    return [*lines, [], *notes] if lines else notes


def unclear_question(proposal: ProposedRevert, change: Change) -> str:
    verb = "Overwrite" if change.old and change.new else "Delete" if change.old else "Create"
    return f"{verb} {shown(change.path)} too? It {_doubt(proposal, change)}."


def waiting_note(names: list[str]) -> str:
    return f"Waiting for {', '.join(names)} to finish working here."


def _doubt(proposal: ProposedRevert, change: Change) -> str:
    others = " or ".join(proposal.suspects(change.path))
    return f"may be the work of {others}" if others else "may not be this turn's work"


def _left_alone_lines(proposal: ProposedRevert) -> list[Line]:
    """What an undo cannot bring back is a loss, so it comes first, and all of it is named."""
    lost: list[Line] = []
    kept: list[Line] = []
    for path, why in proposal.preview.left_alone.items():
        others = ", ".join(proposal.suspects(path)) if why is WhyLeftOut.FOREIGN else ""
        text = f"{shown(path)}  ({f'changed by {others}' if others else why})"
        if proposal.preview.request.undo and why not in _HAS_COPY:
            lost.append([("warning", f"  {'no copy':<11}"), ("text", text)])
        else:
            kept.append([("muted", f"  {'leave':<11}{text}")])
    if len(kept) > _MOST_LEFT_ALONE:
        more = f"  {'leave':<11}{len(kept) - _MOST_LEFT_ALONE:,} more"
        kept[_MOST_LEFT_ALONE:] = [[("muted", more)]]
    return lost + kept


def _head_notes(head: MovedHead | None) -> list[str]:
    if head is None:
        return []
    if head.now is None:
        return [f"The repository is gone, and no checkpoint holds it. HEAD was {head.then}."]
    again = " and takes the later commits off the branch too" if head.moved_again else ""
    return [
        visible(f"HEAD has moved from {head.then} to {head.now}, and stays there."),
        visible(f"This brings it back{again}: {head.command}"),
    ]


def _notes(proposal: ProposedRevert) -> list[str]:
    preview = proposal.preview
    checkpoint = preview.request.checkpoint
    if not proposal:
        if checkpoint.kind is CheckpointKind.AFTER_TURN and not preview.request.undo:
            return [f"Nothing to change. To take that turn back, undo {checkpoint.number}."]
        is_undone = preview.request.undo and not preview.left_alone
        return ["Nothing to change. It is undone already." if is_undone else "Nothing to change."]
    notes = [
        f"{len(preview.overwritten)} to overwrite, {len(preview.created)} to create, "
        f"{len(preview.deleted)} to delete. This can be undone.",
        "The conversation goes back too."
        if proposal.conversation
        else "Only files go back; an agent's conversation stays as it is.",
    ]
    if preview.unclear:
        notes.append("After a yes, you are asked about each file that may not be this turn's work.")
    elif preview.only_marks:
        notes = ["Nothing to change. A yes marks the turn undone, so the next undo passes over it."]
    if preview.unwatched:
        folders = ", ".join(f"{shown(path or '.')}/" for path in preview.unwatched)
        notes.append(f"Checkpoints do not cover what a command changed in {folders}")
    if preview.request.undoes_turn and set(_HAS_COPY).intersection(preview.left_alone.values()):
        command = f"termdeck checkpoint revert {checkpoint.base} --file PATH"
        notes.append(f"To put back a file that it leaves: {command}")
    return notes
