"""The checkpoints panel, and the keys that open the list and the diffs."""

import asyncio
from pathlib import Path

from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.core.checkpoint import Checkpoint, CheckpointKind
from termdeck.core.text import one_line, plural
from termdeck.turns.checkpoints.listings import Listings
from termdeck.turns.checkpoints.service import TurnCheckpoints
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature
from termdeck.ui.panel import Item, Panel, Rank
from termdeck.ui.session_spans import line_counts
from termdeck.ui.text.spans import Line, layered, spread, wrap
from termdeck.ui.views.checkpoint_actions import ask_name, checkpoint_actions
from termdeck.ui.visits.panel_item import item_afar

_SHOWN = 4
"""How many are listed. While the sidebar has the keyboard, all of them are."""
_WIDE = 30


class CheckpointsPanel(Panel):
    title = "Checkpoints"
    mode = "checkpoints"

    def items(self, width: int) -> list[Item]:
        client = self.client
        afar = {"open": "checkpoints", "create": "new-checkpoint"}
        if items := item_afar(client, width, "list them ▸", afar):
            return items
        automatic = client.deck.settings[CheckpointSettings].automatic
        self.empty = "None yet." if automatic else "Turned off."
        listing = client.deck.part(Listings).of(_folder(client))
        if listing.problem:
            lines = list(wrap([("warning", one_line(listing.problem))], width))
            items.append(
                Item("problem", lines, {"open": lambda: client.spawn_opening(_list(client))})
            )
        if root := listing.root:
            items += [
                Item(
                    str(each.number),
                    [_line(each, each.number in listing.undone, width)],
                    checkpoint_actions(client, root, each),
                    rank=Rank.HISTORY,
                )
                for each in listing.checkpoints[: None if client.in_sidebar else _SHOWN]
            ]
        return items


def _line(checkpoint: Checkpoint, undone: bool, width: int) -> Line:
    shared = "shared " if width >= _WIDE else "⇄ "
    left = [
        ("muted", f"{checkpoint.number} "),
        ("warning", shared if checkpoint.shared else ""),
        ("strong" if checkpoint.kind is CheckpointKind.NAMED else "text", checkpoint.title),
    ]
    if undone:
        return spread(layered(left, "muted"), [("muted", " undone")], width)
    counts = line_counts(checkpoint.added, checkpoint.removed)
    counts = [("text", " "), *counts] if counts else []
    files = [("muted", f" {plural(checkpoint.files, 'file')}")]
    is_turn = checkpoint.kind is CheckpointKind.AFTER_TURN
    return spread(left, (counts or files) if is_turn else [], width)


def _folder(client: Client) -> str:
    session = client.session
    return client.deck.part(TurnCheckpoints).folder(session) if session else client.context.cwd


async def _root(client: Client) -> Path:
    from termdeck.workspace.root import workspace_root

    return await asyncio.to_thread(workspace_root, Path(_folder(client)))


async def _list(client: Client) -> None:
    from termdeck.ui.views.checkpoints import CheckpointsView

    client.open(CheckpointsView(client, await _root(client)))


async def _undo_turn(client: Client) -> None:
    from termdeck.commands.handlers.checkpoint_reverts import last_turn
    from termdeck.ui.views.checkpoint_history import read_history
    from termdeck.ui.views.checkpoint_revert import RevertView

    session, root = client.session, await _root(client)
    agent = session.id if session and session.is_agent else None
    number = await read_history(client, root, lambda history: last_turn(history, agent))
    client.open(RevertView(client, root, int(number), undo=True))


async def _unseen(client: Client) -> None:
    from termdeck.ui.views.checkpoint_diffs import show_unseen

    await show_unseen(client, await _root(client))


FEATURE = Feature(
    {
        "checkpoints": lambda client: client.spawn_opening(_list(client)),
        "undo-turn": lambda client: client.spawn_opening(_undo_turn(client)),
        "unseen-changes": lambda client: client.spawn_opening(_unseen(client)),
        "new-checkpoint": lambda client: ask_name(client, Path(_folder(client))),
    },
    (CheckpointsPanel,),
)
