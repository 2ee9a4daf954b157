"""Open a workspace's diffs in the diff view."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from termdeck.checkpoints.diffs import Diff, Diffs
from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.turns import Turns
from termdeck.core.checkpoint import Checkpoint, CheckpointKind
from termdeck.ui.client import Client
from termdeck.ui.views.checkpoint_history import diff_files, read_history
from termdeck.ui.views.checkpoint_revert import RevertView
from termdeck.ui.views.diff import DiffView
from termdeck.ui.views.diff_file import DiffFile

_MODE = "checkpoint-diff"


async def _compared(client: Client, root: Path, compare: Callable[[Diffs], Diff]) -> Diff:
    with client.busy("comparing the files"):
        return await read_history(client, root, lambda history: compare(Diffs(history)))


async def show_checkpoint(client: Client, root: Path, checkpoint: Checkpoint) -> None:
    diff = await _compared(client, root, lambda diffs: diffs.of(checkpoint))
    title = f"{checkpoint.number} {'(shared) ' if checkpoint.shared else ''}{checkpoint.title}"
    empty = (
        "Nothing changed since the checkpoint before." if checkpoint.base else "It is the first."
    )
    turn = checkpoint if checkpoint.kind is CheckpointKind.AFTER_TURN else None
    await _open(client, root, title, diff, checkpoint.base, empty, turn)


async def show_between(client: Client, root: Path, old: Checkpoint, new: Checkpoint) -> None:
    diff = await _compared(client, root, lambda diffs: diffs.between(old, new))
    await _open(
        client, root, f"From {old.number} to {new.number}", diff, old.number, "They are the same."
    )


async def show_to_present(client: Client, root: Path, old: Checkpoint) -> None:
    diff = await _compared(client, root, lambda diffs: diffs.to_present(old))
    files = await asyncio.to_thread(diff_files, diff)
    await _ToPresent(client, root, old, files).open()


class _ToPresent(DiffView):
    follows = True

    def __init__(self, client: Client, root: Path, old: Checkpoint, files: list[DiffFile]) -> None:
        title, empty = f"From {old.number} to now", "Nothing has changed since."
        actions = _actions(client, root, old.number)
        super().__init__(client, root, title, files, empty=empty, mode=_MODE, actions=actions)
        self._old, self._was_working = old, True

    async def load(self) -> None:
        if (files := await read_history(self.client, self.root, self._changed)) is not None:
            self.show_files(files)

    def _changed(self, history: CheckpointHistory) -> list[DiffFile] | None:
        """A look scans the whole workspace, so look only while an agent works, and once after."""
        is_working = bool(Turns(history).working())
        is_due, self._was_working = self._was_working or is_working, is_working
        return diff_files(Diffs(history).to_present(self._old)) if is_due else None


async def show_unseen(client: Client, root: Path) -> None:
    diff = await _compared(client, root, Diffs.since_seen)
    empty = "Nothing has changed since you last looked."
    await _open(client, root, "Since you last looked", diff, None, empty)
    if not client.context.read_only:
        await read_history(client, root, lambda history: Diffs(history).mark_seen(diff))


async def _open(
    client: Client,
    root: Path,
    title: str,
    diff: Diff,
    old: int | None,
    empty: str,
    turn: Checkpoint | None = None,
) -> None:
    files, author = await asyncio.to_thread(diff_files, diff), turn.session if turn else ""
    actions = _actions(client, root, old, turn)
    await DiffView(
        client, root, title, files, empty=empty, author=author, mode=_MODE, actions=actions
    ).open()


def _actions(
    client: Client, root: Path, old: int | None, turn: Checkpoint | None = None
) -> dict[str, Callable[[DiffFile], object]]:
    actions: dict[str, Callable[[DiffFile], object]] = {}
    if old:
        actions["restore"] = lambda file: client.open(
            RevertView(client, root, old, [*filter(None, [file.source]), file.path])
        )
    if turn:
        actions["undo"] = lambda _: client.open(RevertView(client, root, turn.number, undo=True))
    return actions
