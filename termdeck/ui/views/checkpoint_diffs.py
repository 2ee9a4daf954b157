"""Open a workspace's diffs in the diff view."""

from collections.abc import Callable
from pathlib import Path

from termdeck.checkpoints.diffs import Diff, Diffs
from termdeck.core.checkpoint import Checkpoint, CheckpointKind
from termdeck.ui.client import Client
from termdeck.ui.views.checkpoint_history import diff_files, read_history
from termdeck.ui.views.checkpoint_revert import RevertView
from termdeck.ui.views.diff import DiffFile, DiffView


async def _compared(client: Client, root: Path, compare: Callable[[Diffs], Diff]) -> Diff:
    with client.busy("comparing the files"):
        return await read_history(client, root, lambda history: compare(Diffs(history)))


async def show_checkpoint(client: Client, root: Path, checkpoint: Checkpoint) -> None:
    diff = await _compared(client, root, lambda diffs: diffs.of(checkpoint))
    title = f"{checkpoint.number} {'(shared) ' if checkpoint.shared else ''}{checkpoint.title}"
    empty = (
        "Nothing changed since the checkpoint before." if checkpoint.base else "It is the first."
    )
    turn = checkpoint.number if checkpoint.kind is CheckpointKind.AFTER_TURN else None
    _open(client, root, title, diff, checkpoint.base, empty, turn)


async def show_between(client: Client, root: Path, old: Checkpoint, new: Checkpoint) -> None:
    diff = await _compared(client, root, lambda diffs: diffs.between(old, new))
    _open(
        client, root, f"From {old.number} to {new.number}", diff, old.number, "They are the same."
    )


async def show_to_present(client: Client, root: Path, old: Checkpoint) -> None:
    diff = await _compared(client, root, lambda diffs: diffs.to_present(old))
    _open(client, root, f"From {old.number} to now", diff, old.number, "Nothing has changed since.")


async def show_unseen(client: Client, root: Path) -> None:
    diff = await _compared(client, root, Diffs.since_seen)
    empty = "Nothing has changed since you last looked."
    _open(client, root, "Since you last looked", diff, None, empty)
    if not client.context.read_only:
        await read_history(client, root, lambda history: Diffs(history).mark_seen(diff))


def _open(
    client: Client,
    root: Path,
    title: str,
    diff: Diff,
    old: int | None,
    empty: str,
    turn: int | None = None,
) -> None:
    actions: dict[str, Callable[[DiffFile], object]] = {}
    if old:
        actions["restore"] = lambda file: client.open(RevertView(client, root, old, [file.path]))
    if turn:
        actions["undo"] = lambda _: client.open(RevertView(client, root, turn, undo=True))
    files = diff_files(diff)
    client.open(
        DiffView(client, title, files, empty=empty, mode="checkpoint-diff", actions=actions)
    )
