"""Bring the project's `worktree_layout` up in each new worktree, once its setup has run."""

import asyncio

from termdeck.core.errors import TermdeckError
from termdeck.deck.deck import Deck
from termdeck.deck.events import Message
from termdeck.deck.projects import Projects
from termdeck.deck.reload import settings_for
from termdeck.deck.session import Session, Stage
from termdeck.deck.session_events import Ended, Started
from termdeck.deck.tab_names import TabNames
from termdeck.deck.worktrees import WorktreeOpened, await_setup
from termdeck.layouts.memory import LayoutMemory


class WorktreeLayouts:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        deck.events.listen(WorktreeOpened, lambda event: deck.events.spawn(self._follow(event)))

    async def _follow(self, event: WorktreeOpened) -> None:
        try:
            await self._bring_up(event)
        except TermdeckError as error:
            told = f"{event.session.label} has no layout around it: {error}"
            self._deck.events.emit(Message(told, error=True))

    async def _bring_up(self, event: WorktreeOpened) -> None:
        deck, session, env = self._deck, event.session, event.env
        folder, starting = session.record.cwd, (Stage.PENDING, Stage.STARTING)
        await deck.events.until(lambda: session.stage not in starting, Started, Ended)
        own = await deck.part(Projects).settings_at(folder, await settings_for(deck, env), env)
        if not own.worktree_layout:
            return
        from termdeck.layouts.choosing import choose
        from termdeck.layouts.opening import LayoutOpening
        from termdeck.layouts.planning import plan

        chosen = await choose(deck, None, folder, env)
        tabs = await asyncio.to_thread(plan, chosen.file, deck.profiles, chosen.root)
        # The worktree was made for this session, so the layout starts no agent in its place.
        if agent := next((one for tab in tabs for one in tab.panes if one.profile.program), None):
            async with deck.part(LayoutMemory).changing() as memory:
                memory.sessions[agent.key] = session.id
            self._give_own_tab(session)
        chosen.check_accepted()
        await await_setup(session)
        if session.program:
            await LayoutOpening(deck, chosen, env, deck.tabs.viewpoint).run(focus=False)

    def _give_own_tab(self, session: Session) -> None:
        tabs = self._deck.tabs
        if (tab := tabs.holding(session.id)) and tab.root != session.id:
            tabs.relocate(session.id, None)
            self._deck.part(TabNames).settle()
