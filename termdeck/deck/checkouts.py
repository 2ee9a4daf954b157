"""Keep each session's project, branch and changed lines fresh.

Nothing polls. A folder is read after something that may have changed it, once for all its
sessions, and ever more rarely the longer git takes over it.
"""

import asyncio
import os
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from math import inf
from pathlib import Path

from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.core.errors import TermdeckError
from termdeck.core.session import State
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.projects import Projects
from termdeck.deck.session import Session
from termdeck.deck.session_events import Closed, Seen, StateChanged, Typed

_SETTLE_SECONDS = 0.3
"""A command that was just entered has this long to do its work."""
_FILE_CLOCK_SECONDS = 0.02
"""A file's time may lag the clock by a tick."""
_PAUSE_SECONDS = 1.0
_PAUSE_FACTOR = 8
"""So git runs for about a ninth of the time at most."""


class Checkouts:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._projects = deck.part(Projects)
        self._placed: dict[str, tuple[str, str]] = {}
        """By session: its folder and its project's name."""
        self._roots: dict[str, Path] = {}
        """By folder."""
        self._unplaced: set[str] = set()
        self._placing: asyncio.Task[None] | None = None
        self._stale: set[Path] = set()
        self._followers: dict[Path, asyncio.Task[None]] = {}
        self._one_at_a_time = asyncio.Lock()
        deck.events.listen(Changed, self._look)
        deck.events.listen(Typed, self._typed)
        deck.events.listen(StateChanged, self._state_changed)
        deck.events.listen(Closed, self._closed)
        deck.events.listen(Seen, lambda seen: self.refresh(seen.session))

    def refresh(self, session: Session) -> None:
        """Its files or its branch may have changed."""
        if root := self._roots.get(session.folder):
            self._refresh(root)

    def refresh_at(self, root: Path | None) -> None:
        """With no `root`, every checkout."""
        for known in set(self._roots.values()):
            if root in (None, known):
                self._refresh(known)

    async def placed(self) -> None:
        """Wait until every session's branch has been read once."""
        if self._placing:
            await asyncio.wait([self._placing])

    def _state_changed(self, changed: StateChanged) -> None:
        """Skip an agent that has just begun work. Its log will show when it has changed a file."""
        if not (changed.session.state is State.WORKING and changed.session.has_log):
            self.refresh(changed.session)

    def _typed(self, typed: Typed) -> None:
        if not typed.session.is_agent and typed.data.endswith((b"\r", b"\n")):
            self.refresh(typed.session)

    def _closed(self, closed: Closed) -> None:
        self._placed.pop(closed.session.id, None)
        self.refresh(closed.session)

    def _look(self, changed: Changed) -> None:
        for session in self._deck.sessions.touched_by(changed):
            folder, project = session.folder, self._projects.known.get(session.record.project)
            name = project.name if project else ""
            if self._placed.get(session.id) == (folder, name):
                continue
            self._placed[session.id] = folder, name
            self._unplaced.add(folder)
            if self._placing is None or self._placing.done():
                self._placing = self._deck.events.spawn(self._place())
            name = one_line(name or os.path.basename(folder) or folder)
            self._deck.sessions.set_facts(session, project=name)

    async def _place(self) -> None:
        while self._unplaced:
            folder = self._unplaced.pop()
            root = self._roots[folder] = await asyncio.to_thread(_root_of, folder)
            await self._read_branch(root)
            self._refresh(root)
        in_use = {session.folder for session in self._deck.sessions}
        self._roots = {folder: root for folder, root in self._roots.items() if folder in in_use}

    def _refresh(self, root: Path) -> None:
        self._stale.add(root)
        if root not in self._followers:
            self._followers[root] = self._deck.events.spawn(self._follow(root))

    async def _follow(self, root: Path) -> None:
        try:
            await asyncio.sleep(_SETTLE_SECONDS)
            while root in self._stale:
                async with self._one_at_a_time:
                    self._stale.discard(root)
                    began = time.monotonic()
                    if await self._read_branch(root):
                        await self._count_lines(root)
                await asyncio.sleep(max(_PAUSE_SECONDS, _PAUSE_FACTOR * (time.monotonic() - began)))
        finally:
            del self._followers[root]

    async def _read_branch(self, root: Path) -> bool:
        """Update the branch of the sessions in `root`. Returns whether it is a git checkout."""
        branch, worktree = await asyncio.to_thread(_whereabouts, root)
        self._set(root, branch=one_line(branch), worktree=one_line(worktree))
        if not branch:
            self._set(root, added=0, removed=0)
        return bool(branch)

    async def _count_lines(self, root: Path) -> None:
        from termdeck.store.projects import load_worktrees
        from termdeck.workspace.repository.standing import lines_changed

        with suppress(TermdeckError, OSError):  # The git view says what is wrong with a repository.
            worktrees = await self._deck.store.run(load_worktrees)
            counts = await asyncio.to_thread(lines_changed, root, worktrees)
            turns = {one.id: _latest_turn(one) for one in self._in(root) if one.is_agent}
            is_shared = len(turns) > 1 and counts
            own = await asyncio.to_thread(self._shares, root, counts, turns) if is_shared else None
            if own is None:
                self._set(root, **_totals(counts, counts), own_files=frozenset())
                return
            for session in self._in(root):
                files = frozenset(own.get(session.id, ()))
                self._deck.sessions.set_facts(session, **_totals(counts, files), own_files=files)

    def _shares(
        self, root: Path, paths: Collection[str], turns: dict[str, tuple[float, float]]
    ) -> dict[str, set[str]]:
        from termdeck.checkpoints.opening import history_at
        from termdeck.checkpoints.shares import files_by_session

        with history_at(self._deck.paths, self._deck.settings[CheckpointSettings], root) as history:
            return files_by_session(history, paths, turns)

    def _in(self, root: Path) -> list[Session]:
        folders = {folder for folder, its_root in self._roots.items() if its_root == root}
        return [one for one in self._deck.sessions if one.folder in folders]

    def _set(self, root: Path, **facts: object) -> None:
        for session in self._in(root):
            self._deck.sessions.set_facts(session, **facts)


def _totals(counts: Mapping[str, tuple[int, int]], paths: Collection[str]) -> dict[str, int]:
    added, removed = (sum(counts[path][side] for path in paths) for side in (0, 1))
    return {"added": added, "removed": removed}


def _latest_turn(session: Session) -> tuple[float, float]:
    at_work = session.state in (State.WORKING, State.BLOCKED)
    start = session.facts.prompted_at - _FILE_CLOCK_SECONDS if session.facts.prompted_at else inf
    return start, inf if at_work else session.state_since


def _root_of(folder: str) -> Path:
    from termdeck.workspace.root import workspace_root

    with suppress(TermdeckError):
        return workspace_root(Path(folder))
    return Path(folder)


def _whereabouts(root: Path) -> tuple[str, str]:
    from termdeck.workspace.repository.standing import whereabouts

    with suppress(TermdeckError, OSError):
        return whereabouts(root)
    return "", ""
