"""What can be done with one checkpoint, from the sidebar and from the full list."""

from pathlib import Path

from termdeck.core.checkpoint import Checkpoint, CheckpointKind
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.views.dialog import Ask


def checkpoint_actions(client: Client, root: Path, checkpoint: Checkpoint) -> dict[str, Handler]:
    def show(to_present: bool) -> None:
        from termdeck.ui.views.checkpoint_diffs import show_checkpoint, show_to_present

        client.spawn((show_to_present if to_present else show_checkpoint)(client, root, checkpoint))

    def revert(number: int, undo: bool = False) -> None:
        from termdeck.ui.views.checkpoint_revert import RevertView

        client.open(RevertView(client, root, number, undo=undo))

    actions: dict[str, Handler] = {
        "open": lambda: show(False),
        "to-present": lambda: show(True),
        "revert": lambda: revert(checkpoint.number),
        "create": lambda: ask_name(client, root),
    }
    if checkpoint.can_be_undone:
        actions["undo"] = lambda: revert(checkpoint.number, undo=True)
    if checkpoint.kind is CheckpointKind.AFTER_TURN and (start := checkpoint.base):
        actions["revert-before"] = lambda: revert(start)
    return actions


def ask_name(client: Client, folder: Path) -> None:
    async def create(name: str) -> None:
        with client.busy("taking a checkpoint"):
            taken = await client.call("checkpoint create", name=name.strip(), workspace=str(folder))
        client.say(f"took checkpoint {taken['number']} ({taken['name']})")

    client.open(Ask(client, "Name the checkpoint", lambda name: client.spawn(create(name))))
