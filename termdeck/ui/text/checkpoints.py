"""A revert's preview in words, for the command line and for the deck."""

from termdeck.commands.handlers.checkpoint_reverts import ProposedRevert
from termdeck.core.checkpoint import CheckpointKind
from termdeck.ui.text.spans import Line
from termdeck.workspace.files.names import shown

_MOST_LEFT_ALONE = 20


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
    alone = list(preview.left_alone.items())
    for path, why in alone[:_MOST_LEFT_ALONE]:
        lines.append([("muted", f"  {'leave':<11}{shown(path)}  ({why})")])
    if len(alone) > _MOST_LEFT_ALONE:
        lines.append([("muted", f"  {'leave':<11}{len(alone) - _MOST_LEFT_ALONE:,} more")])
    notes = [[("text", text)] for text in _notes(proposal)]
    return [*lines, [], *notes] if lines else notes


def waiting_note(names: list[str]) -> str:
    return f"Waiting for {', '.join(names)} to finish working here."


def _notes(proposal: ProposedRevert) -> list[str]:
    preview = proposal.preview
    if not proposal:
        checkpoint = preview.request.checkpoint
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
    if preview.request.undo and preview.request.checkpoint.shared:
        notes.append("That turn was shared, so some of these changes may be another session's.")
    return notes
