"""Open the diff that shows all of a session's work."""

import asyncio
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.deck.session import Session
from termdeck.turns.checkpoints.service import TurnCheckpoints
from termdeck.ui.client import Client
from termdeck.ui.views.checkpoint_diffs import show_unseen
from termdeck.ui.views.git.diffs import ChangesView
from termdeck.ui.views.git.finish import FinishView, WorktreeActions, linked_at
from termdeck.ui.views.git.runner import GitRunner
from termdeck.ui.views.git.view import GitView
from termdeck.workspace.root import workspace_root
from termdeck.workspace.worktrees.listing import base_commit


def worktree_actions(client: Client) -> WorktreeActions:
    return WorktreeActions(client, lambda root: client.open(GitView(client, root)))


async def review_session(client: Client, session: Session) -> None:
    """What landing its worktree would bring; with nowhere to land, what is not committed."""
    folder = Path(client.deck.part(TurnCheckpoints).folder(session))
    root = await asyncio.to_thread(workspace_root, folder)
    if not await asyncio.to_thread((root / ".git").exists):
        await show_unseen(client, root)
        return
    try:
        linked = await linked_at(client, str(root))
        base = await asyncio.to_thread(base_commit, linked)
    except TermdeckError:  # It is no linked worktree.
        base = ""
    view: FinishView | ChangesView
    own = session.facts.own_files
    if base:
        view = FinishView(worktree_actions(client), linked)
    else:
        view = ChangesView(GitRunner(client, root), {path: [session.label] for path in own})
    with client.busy("reading the changes"):
        await view.load()
    view.go_to_first_of(own)
    await view.open()
