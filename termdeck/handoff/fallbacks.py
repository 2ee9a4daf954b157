"""Hand a limited agent's work to another, if the user has named one."""

import time

from termdeck.config.sections.limits import LimitSettings
from termdeck.core.errors import TermdeckError
from termdeck.core.session import NO_FALLBACK, State
from termdeck.core.signal import SignalKind
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed, Message
from termdeck.deck.session import Session
from termdeck.deck.session_events import Started
from termdeck.handoff.handoffs import Handoffs
from termdeck.inbox.signals import Signals, new_signal
from termdeck.prompts.limit_waits import LimitMet


class Fallbacks:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        deck.events.listen(LimitMet, lambda met: self._consider(met.session))
        deck.events.listen(Started, self._started)

    def _started(self, started: Started) -> None:
        """Try the fallback again, since a crash or a reboot may have cut it short."""
        if (limit := started.session.record.limit) and limit.spent_until > time.time():
            self._consider(started.session, quietly=True)

    def _consider(self, session: Session, quietly: bool = False) -> None:
        limit, own = session.record.limit, session.record.fallback_agent
        named = [own] if own else self._deck.settings[LimitSettings].fallback_agents
        if (link := session.record.handed_from) and not link.done_at:
            return  # The work has not moved to it, and now never will.
        if limit and not limit.told_at and own != NO_FALLBACK:
            others = [name.lower() for name in named if name.lower() != limit.agent]
            if others:
                quietly = quietly or limit.tries > 0
                self._deck.events.spawn(self._fall_back(session, others, quietly))

    async def _fall_back(self, session: Session, agents: list[str], quietly: bool) -> None:
        from termdeck.handoff.starting import HandoffWish, start_handoff

        deck, label, problems = self._deck, session.label, []
        leaving = deck.part(Handoffs).leaving
        await deck.events.until(
            lambda: session.id not in leaving and session.state is not State.STARTING, Changed
        )
        for agent in agents:
            if session.record.limit is None:
                return
            if self._is_spent(agent):
                problems.append(f"{agent} is limited too")
                continue
            wish = HandoffWish(agent, {}, deck.tabs.viewpoint, unattended=True)
            try:
                successor, moving = await start_handoff(deck, session.record, wish)
                await moving
            except TermdeckError as error:
                problems.append(str(error))
                continue
            if successor.record.handed_from:
                deck.events.emit(Message(f"{label} met a usage limit, and {agent} has taken over"))
                return
            problems.append(successor.record.failure.partition(" keeps its work: ")[2])
        if session.record.limit and not quietly:
            text = f"No agent took over: {'; '.join(problems)}"
            deck.part(Signals).add(new_signal(session.id, SignalKind.FAILED, text))

    def _is_spent(self, agent: str) -> bool:
        """Whether this agent is at its own usage limit, and so cannot take the work."""
        records, now = self._deck.sessions.records.values(), time.time()
        limits = (limit for one in records for limit in (one.limit, one.handed_from) if limit)
        return any(limit.agent == agent and limit.spent_until > now for limit in limits)
