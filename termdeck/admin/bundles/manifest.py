"""What a bundle says that it holds.

A bundle is a zip file: `manifest.json`, and for its Nth session `N/transcript.md` and `N/LOG`.
"""

import json
from dataclasses import asdict
from pathlib import PurePosixPath
from typing import Any

from termdeck.agents.logs.formats import MOVABLE_FORMATS
from termdeck.config.schema import build
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.deck import tiling
from termdeck.deck.tabs import PANES_PER_TAB
from termdeck.deck.tiling import Node, Split

FORMAT = 2
MANIFEST = "manifest.json"
TRANSCRIPT = "transcript.md"
SESSION_LIMIT = 5000
MANIFEST_LIMIT = 8 << 20
BYTE_LIMIT = 2 << 30
"""Of everything in a bundle, unpacked."""


@dataclass(frozen=True)
class PackedSession:
    id: str
    name: str
    agent: str
    folder: str
    """Relative to the bundle's."""
    was_in: str
    named: bool = False
    command: tuple[str, ...] = ()
    model: str = ""
    permission: str = ""
    image: str = ""
    log_format: str = ""
    logs: tuple[str, ...] = ()
    """File names; the first is the conversation's own."""
    parts: tuple[str, ...] = ()
    """The conversation's further files: its subagents', and those after a rewind."""


@dataclass(frozen=True)
class PackedTab:
    root: Any
    name: str = ""


@dataclass(frozen=True)
class PackedWorktree:
    path: str
    branch: str = ""
    base: str = ""


@dataclass(frozen=True)
class BundleManifest:
    format: int
    folder: str
    sessions: tuple[PackedSession, ...]
    project: str = ""
    """Its name; empty in the bundle of one session."""
    tabs: tuple[PackedTab, ...] = ()
    worktrees: tuple[PackedWorktree, ...] = ()

    def text(self) -> str:
        return json.dumps(asdict(self), indent=2)


def read_manifest(text: bytes) -> BundleManifest:
    """Raises TermdeckError, ValueError or RecursionError unless every part can be used."""
    table = json.loads(text)
    if isinstance(table, dict) and table.get("format", FORMAT) not in range(1, FORMAT + 1):
        raise TermdeckError("it is in another format; upgrade termdeck")
    manifest = build(BundleManifest, table, "manifest")
    ids = {session.id for session in manifest.sessions}
    if not len(ids) == len(manifest.sessions) <= SESSION_LIMIT:
        raise ValueError(f"it repeats a session, or has over {SESSION_LIMIT}")
    for session in manifest.sessions:
        _check_session(session)
    tabs = [tiling.panes(node_from(tab.root)) for tab in manifest.tabs]
    panes = [pane for tab in tabs for pane in tab]
    if len(ids.intersection(panes)) < len(panes) or any(len(t) > PANES_PER_TAB for t in tabs):
        raise ValueError("its layout does not fit its sessions")
    return manifest


def node_from(stored: object) -> Node:
    match stored:
        case str():
            return stored
        case {"side": "right" | "down" as side, "first": first, "second": second, **rest}:
            ratio = rest.get("ratio")
            if isinstance(ratio, int | float) and 0 <= ratio <= 1:
                return Split(side, node_from(first), node_from(second), ratio)
    raise ValueError("its layout is malformed")


def _check_session(session: PackedSession) -> None:
    folder = PurePosixPath(session.folder)
    if folder.is_absolute() or ".." in folder.parts:
        raise ValueError(f"the folder {one_line(session.folder)} lies outside it")
    labels = (session.agent, session.model, session.permission, session.image)
    words = (session.folder, *session.command)
    if not (session.agent and "".join(labels).isprintable()) or "\0" in "".join(words):
        raise ValueError(f"the settings of {one_line(session.name)} are malformed")
    logs = MOVABLE_FORMATS.get(session.log_format)
    for name in session.logs:
        if not (logs and logs.conversation_in(name)):
            raise ValueError(f"{one_line(name)} is not the name of an agent's log")
    own = logs.conversation_in(session.logs[0]) if logs and session.logs else None
    for name in session.parts:
        if not (logs and own and logs.is_part_of(own, name)):
            raise ValueError(f"{one_line(name)} is not the name of a part of its log")
