"""Bring a layout up: start the panes that are not there, and nothing else."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from termdeck.core.errors import TermdeckError
from termdeck.core.secrets import masked
from termdeck.core.session import Image
from termdeck.core.text import one_line
from termdeck.deck import lifecycle, tiling
from termdeck.deck.deck import Deck
from termdeck.deck.lifecycle import SESSION_LIMIT, NewSession
from termdeck.deck.placement import Placement, place, size_for_pane
from termdeck.deck.projects import Projects
from termdeck.deck.resume import resume
from termdeck.deck.session import Session, Stage
from termdeck.deck.sessions import NAME_LIMIT
from termdeck.deck.tabs import Viewpoint
from termdeck.layouts.choosing import ChosenLayout
from termdeck.layouts.file import needs_shell, program_of
from termdeck.layouts.memory import LayoutMemory, Remembered
from termdeck.layouts.planning import (
    PlannedPane,
    PlannedTab,
    check_startable,
    plan,
    without_finished,
)
from termdeck.prompts.retyping import await_shell_prompt


class Opened(NamedTuple):
    started: list[Session]
    kept: list[Session]
    left_out: int
    """How many panes were in worktrees that are gone."""


class LayoutOpening:
    def __init__(
        self, deck: Deck, chosen: ChosenLayout, env: Mapping[str, str], viewpoint: Viewpoint
    ) -> None:
        self._deck, self._chosen, self._env, self._viewpoint = deck, chosen, env, viewpoint
        self._sessions: dict[str, Session] = {}
        """By the key of the pane that each stands for."""

    async def run(self, focus: bool) -> Opened:
        """A caller that hangs up must not leave half a layout, so the work is shielded."""
        self._chosen.check_accepted()
        return await asyncio.shield(self._run(focus))

    async def _run(self, focus: bool) -> Opened:
        deck, file = self._deck, self._chosen.file
        tabs = await asyncio.to_thread(plan, file, deck.profiles, self._chosen.root)
        planned = [pane for tab in tabs for pane in tab.panes]
        tabs = await asyncio.to_thread(without_finished, tabs, deck.paths.worktrees)
        panes = [pane for tab in tabs for pane in tab.panes]
        async with deck.part(LayoutMemory).changing() as memory:
            self._find(panes, memory)
            missing = [pane for pane in panes if pane.key not in self._sessions]
            await asyncio.to_thread(check_startable, file, missing, self._env)
            for folder in dict.fromkeys(pane.cwd for pane in missing):
                await deck.part(Projects).meet(folder)
            # From here to the starts nothing waits, so no pane can close in between.
            self._find(panes, memory)
            missing = [pane for pane in panes if pane.key not in self._sessions]
            if len(deck.sessions.open) + len(missing) > SESSION_LIMIT:
                raise TermdeckError(
                    f"that would open more than {SESSION_LIMIT} sessions; close some"
                )
            for tab in tabs:
                self._add(tab)
            memory.sessions |= {key: session.id for key, session in self._sessions.items()}
            for pane in missing:
                line = pane.given.type or pane.given.run
                memory.commands[self._sessions[pane.key].id] = masked(line)
            due = [pane for pane in panes if pane in missing or self._is_due(pane, memory)]
            for pane in (one for one in due if one.given.type):
                session = self._sessions[pane.key]
                starts = 1 if pane in missing or session.stage is Stage.ENDED else 0
                memory.typed[session.id] = session.record.launches + starts
        if focus:
            wanted = next((pane for pane in panes if pane.given.focus), panes[0])
            deck.tabs.focus(self._viewpoint, self._sessions[wanted.key].id)
        await asyncio.gather(*(self._start(pane, pane in missing) for pane in due))
        started = [self._sessions[pane.key] for pane in due]
        kept = [one for one in self._sessions.values() if one not in started]
        return Opened(started, kept, len(planned) - len(panes))

    def _find(self, panes: Sequence[PlannedPane], memory: Remembered) -> None:
        """A session with a pane's name, folder and agent counts too, whoever started it."""
        sessions = self._deck.sessions
        named = {(one.name, one.record.cwd, one.record.agent): one for one in sessions}
        self._sessions = {}
        for pane in panes:
            session = sessions.open.get(memory.sessions.get(pane.key, ""))
            session = session or named.get((pane.given.name, pane.cwd, pane.profile.name))
            if session and session not in self._sessions.values():
                self._sessions[pane.key] = session

    def _is_due(self, pane: PlannedPane, memory: Remembered) -> bool:
        """Whether an open pane must be started again, or typed into again, as after a reboot."""
        session = self._sessions[pane.key]
        record = session.record
        if session.stage is Stage.ENDED:
            return record.interrupted or bool(record.failure)
        restarted = memory.typed.get(session.id, record.launches + 1) < record.launches
        return bool(pane.given.type) and restarted and not session.facts.job

    def _add(self, tab: PlannedTab) -> None:
        """Give its missing panes their places. A tab that the user has added to keeps its shape."""
        deck, sessions = self._deck, self._sessions
        there = [sessions[pane.key].id for pane in tab.panes if pane.key in sessions]
        host = deck.tabs.holding(there[0]) if there else None
        is_ours = host is None or set(host.panes) <= set(there)
        new = [pane for pane in tab.panes if pane.key not in sessions]
        for pane in new:
            session = sessions[pane.key] = self._create(pane)
            if host is None:
                placement = Placement(tab=True, focus=False, prompt=pane.given.prompt)
            elif is_ours:
                placement = Placement("right", beside=host.panes[0], focus=False)
            else:
                placement = Placement(pane.given.split or "right", beside=there[-1], focus=False)
            place(deck, session, self._viewpoint, placement)
            if host is None and (host := deck.tabs.holding(session.id)) and tab.name:
                host.name = "/".join(filter(None, [self._chosen.worktree, tab.name]))
        if host and new and is_ours:
            tree = tiling.substitute(tab.tree, {one.key: sessions[one.key].id for one in tab.panes})
            host.root = tiling.only(tree, host.panes) or host.root
            deck.tabs.changed()

    def _create(self, pane: PlannedPane) -> Session:
        given = pane.given
        # With room for the number that tells it from the same pane in another worktree.
        stem = one_line(given.name, NAME_LIMIT - 4)
        name = self._deck.sessions.free_name(stem) if stem else None
        image = Image(given.docker) if given.docker else None
        wanted = NewSession(pane.cwd, self._env, pane.profile.name, name, pane.launch, image)
        session = lifecycle.create(self._deck, wanted)
        # Name it after its program. Otherwise every such pane would be called `sh`.
        if not name and needs_shell(given.run) and (program := masked(program_of(given.run))):
            session.record.name = self._deck.sessions.free_name(program)
        return session

    async def _start(self, pane: PlannedPane, is_new: bool) -> None:
        deck, session = self._deck, self._sessions[pane.key]
        if is_new:
            size_for_pane(deck, session, self._viewpoint)
            await lifecycle.start(deck, session, pane.launch)
        elif session.stage is Stage.ENDED:
            await resume(deck, session.record, self._env, self._viewpoint)
        session.record.check_started()
        if line := pane.given.type:
            if not await await_shell_prompt(session):
                raise TermdeckError(f"{session.label} was not free at its prompt; run {line} there")
            deck.sessions.type(session, (f"{line}\r" if pane.given.enter else line).encode())
