"""Who is calling a command, and what it may reach."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import field
from functools import cached_property
from typing import TYPE_CHECKING

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.overrides import adds_overrides
from termdeck.core.paths import Paths

if TYPE_CHECKING:
    import asyncio

    from termdeck.config.settings import Settings
    from termdeck.deck.deck import Deck
    from termdeck.deck.tabs import Viewpoint


def _ignore(_item: object) -> None:
    pass


@dataclass(frozen=True)
class LinkCaller:
    """A caller on another machine."""

    agent: str
    """The name of the agent's pane there that the command was typed in, if it was."""
    may_approve: bool
    """Whether that machine's settings let an agent approve."""
    viewpoint: Viewpoint
    inputs: asyncio.Queue[object]
    """What it sends while the command runs."""
    send: Callable[[object], int]
    """Like `Context.progress`, and returns the item's size in bytes."""
    before_results: Callable[[Callable[[], None]], None]
    """Has a function called before any other command on this link returns."""


@dataclass
class Context:
    paths: Paths
    cwd: str
    env: Mapping[str, str]
    live: Deck | None = None
    """None outside the server."""
    client: Viewpoint | None = None
    """The focus of the attached client that calls; None for the command line."""
    read_only: bool = False
    link: LinkCaller | None = None
    only_here: bool = False
    """It is to leave the other machines out."""
    progress: Callable[[object], None] = field(default=_ignore)
    """Hands the caller one item of a stream, before the result. In the server: on the loop only."""
    notice: Callable[[str], None] = field(default=_ignore)
    """Tells the user something beside the result. On the loop only."""

    @property
    def deck(self) -> Deck:
        if self.live is None:
            raise TermdeckError("this needs the server; run `termdeck server start`")
        return self.live

    @property
    def viewpoint(self) -> Viewpoint:
        return self.client or (self.link.viewpoint if self.link else self.deck.tabs.viewpoint)

    @property
    def alone(self) -> bool:
        """Names are those of this machine, and listings hold nothing of another."""
        return self.only_here or self.link is not None

    @property
    def pane(self) -> str | None:
        """The id of the session that the command was typed in."""
        return None if self.client or self.link else self.env.get("TERMDECK_SESSION")

    @property
    def in_pane(self) -> bool:
        """A command from a pane may be an agent's, so it must not move the user's focus."""
        return self.pane in self.deck.sessions.open

    def check_writable(self, purpose: str = "change things") -> None:
        if self.read_only:
            raise TermdeckError(
                f"this client is read-only; attach without --read-only to {purpose}"
            )

    def path(self, given: str) -> str:
        """A path as the caller wrote it, made absolute. Its links stay as they are."""
        return os.path.normpath(os.path.join(self.cwd, os.path.expanduser(given)))

    def without_server(self) -> Context:
        """The same caller, for another process."""
        client = self.client and self.client.copy()
        return Context(self.paths, self.cwd, dict(self.env), None, client, self.read_only)

    @cached_property
    def settings(self) -> Settings:
        """The settings with the caller's own overrides. If there are any, this reads files."""
        if self.live and not adds_overrides(self.env):
            return self.live.settings
        from termdeck.config.settings import load_settings

        return load_settings(self.paths, self.env)
