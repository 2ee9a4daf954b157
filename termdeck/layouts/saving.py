"""Describe the present tabs as a layout. No environment is written, and secrets are masked."""

import asyncio
import os
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from termdeck.core.errors import TermdeckError
from termdeck.core.files import replace_file
from termdeck.core.secrets import MASK, masked, masked_words
from termdeck.deck import tiling
from termdeck.deck.deck import Deck
from termdeck.deck.foreground import foreground_job
from termdeck.deck.restore.lineage import continuation
from termdeck.deck.session import Session
from termdeck.deck.tiling import Node
from termdeck.layouts.file import (
    LayoutPane,
    LayoutTab,
    SavedLayout,
    as_toml,
    cuts_of,
    line_of_command,
)
from termdeck.layouts.finding import LayoutFile, own_path
from termdeck.layouts.memory import LayoutMemory
from termdeck.layouts.planning import plan
from termdeck.layouts.typed_lines import TypedLine, typed_line
from termdeck.workspace.root import FolderMissing, workspace_root


class WrittenLayout(NamedTuple):
    path: Path
    panes: int
    earlier: Path | None
    """Where the file that it replaced is kept."""
    lacks_secrets: bool
    doubted: Sequence[str]
    """The shells' lines that may have had more to them."""


async def save(
    deck: Deck, name: str, tabs: Sequence[tuple[str, Node]], env: Mapping[str, str]
) -> WrittenLayout:
    """`tabs` has each tab's name and tree. Their sessions then count as the layout's panes."""
    path = own_path(deck.paths, name)
    own = {one.id: one for one in deck.sessions if not (one.record.worker or one.caption)}
    trees = [(title, tree) for title, root in tabs if (tree := tiling.only(root, own))]
    if not trees:
        raise TermdeckError("there is no pane to save; start a session first")
    lines = {id: await _typed(deck, own[id]) for _, tree in trees for id in tiling.panes(tree)}
    panes = {id: await _pane(own[id], line) for id, line in lines.items()}
    doubted = [line.text for line in lines.values() if not line.is_whole]
    root = await asyncio.to_thread(_shared_root, [pane.cwd for pane in panes.values()])
    home = env.get("HOME", "")
    panes = {id: replace(pane, cwd=_written(pane.cwd, root, home)) for id, pane in panes.items()}
    placed = [_placed(tree, panes) for _, tree in trees]
    saved = SavedLayout(
        tuple(
            LayoutTab(masked(title), panes=tuple(tab.values()))
            for (title, _), tab in zip(trees, placed, strict=True)
        ),
        root and _written(root, "", home),
    )
    file = LayoutFile(path.stem, path, False, as_toml(saved), saved)
    planned = await asyncio.to_thread(plan, file, deck.profiles, Path(root))
    async with deck.part(LayoutMemory).changing() as memory:
        earlier = await asyncio.to_thread(_write, path, file.text)
        for tab, ids in zip(planned, placed, strict=True):
            for pane, id in zip(tab.panes, ids, strict=True):
                memory.sessions[pane.key], memory.typed[id] = id, own[id].record.launches
    return WrittenLayout(path, len(panes), earlier, MASK in file.text, doubted)


async def _pane(session: Session, line: TypedLine) -> LayoutPane:
    record = session.record.with_typed_agent() if session.is_agent else session.record
    pane = LayoutPane(
        name=masked(record.name) if record.named else "",
        cwd=record.cwd,
        docker=record.image.name if record.image else "",
    )
    if session.is_agent:
        # Without its first prompt and its conversation, which belong to this one session.
        command = (await continuation(record, session.profile, fresh=True)).command
        return replace(
            pane,
            agent=session.profile.name,
            model=record.model or "",
            permission=record.permission or "",
            run="" if command == [session.profile.program] else shlex.join(masked_words(command)),
        )
    # Without a variable such as `DRY_RUN=1`, a line may do something else, so it waits for Enter.
    run = line_of_command(masked_words(record.command))
    return replace(pane, run=run, type=line.text, enter=line.is_whole)


async def _typed(deck: Deck, session: Session) -> TypedLine:
    is_plain_shell = session.is_shell and not (session.is_agent or session.record.image)
    job = await foreground_job(deck, session) if is_plain_shell else None
    return await typed_line(session.terminal, job) if job else TypedLine("", True)


def _placed(tree: Node, panes: Mapping[str, LayoutPane]) -> dict[str, LayoutPane]:
    """By session, in the order in which the splits must be made."""
    first = tiling.panes(tree)[0]
    placed = {first: panes[first]}
    for id, of, side, size in cuts_of(tree):
        number = list(placed).index(of) + 1
        earlier = None if number == len(placed) else panes[of].name or number
        placed[id] = replace(panes[id], split=side, of=earlier, size=size)
    return placed


def _shared_root(folders: Sequence[str]) -> str:
    """The one workspace that holds them all, if there is one."""
    with suppress(FolderMissing):
        roots = {workspace_root(Path(folder)) for folder in set(folders)}
        for root in roots:
            if all(Path(os.path.realpath(folder)).is_relative_to(root) for folder in folders):
                return str(root)
    return ""


def _written(folder: str, root: str, home: str) -> str:
    if root:
        inside = os.path.relpath(os.path.realpath(folder), root)
        return "" if inside == "." else f"./{inside}" if inside.startswith("~") else inside
    at_home = home.strip("/") and Path(folder).is_relative_to(home)
    return str("~" / Path(folder).relative_to(home)) if at_home else folder


def _write(path: Path, text: str) -> Path | None:
    """The file may have been edited by hand, so what it held is kept beside it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    content, earlier = text.encode(errors="replace"), None
    if path.exists() and (before := path.read_bytes()) != content:
        replace_file(earlier := path.with_suffix(".toml.old"), before)
    replace_file(path.resolve(), content)
    return earlier
