"""Answer the approvals that a rule decides, and leave the rest to the user."""

import asyncio
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from termdeck.config.sections.policy import PolicySettings, Rule
from termdeck.core.errors import TermdeckError
from termdeck.core.signal import Signal, SignalKind
from termdeck.deck.deck import Deck, Reloaded
from termdeck.deck.events import Message
from termdeck.deck.projects import Projects
from termdeck.deck.session_events import Started
from termdeck.inbox.answers import decide
from termdeck.inbox.signals import Raised, Resolved, Signals

if TYPE_CHECKING:
    from termdeck.config.policy.rules import PolicyRuling

_TOGETHER_SECONDS = 0.5
"""A denial waits this long for the other requests of one reply, which it would reject too."""


class PolicyEnforcer:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._signals = deck.part(Signals)
        self._rulings: dict[str, asyncio.Task[None]] = {}
        self._postponed: set[str] = set()
        """Denials that wait, because the agent would reject other requests with them."""
        deck.events.listen(Raised, lambda raised: self._consider(raised.signal))
        deck.events.listen(Resolved, self._resolved)
        deck.events.listen(Reloaded, self._consider_all)
        deck.events.listen(Started, self._consider_all)

    async def ruled(self, signal: Signal) -> None:
        """Wait until the rules have answered `signal`, or have left it alone."""
        if ruling := self._rulings.get(signal.id):
            await asyncio.wait([ruling])

    def _resolved(self, event: Resolved) -> None:
        self._postponed.discard(event.signal.id)
        for signal in self._signals.pending():
            if signal.id in self._postponed:
                self._consider(signal)

    def _consider_all(self, _event: object) -> None:
        for signal in self._signals.pending():
            self._consider(signal)

    def _consider(self, signal: Signal) -> None:
        waits = signal.pending and signal.kind is SignalKind.APPROVAL
        if waits and self._deck.settings[PolicySettings].rules and signal.id not in self._rulings:
            self._rulings[signal.id] = self._deck.events.spawn(self._rule(signal))

    async def _rule(self, signal: Signal) -> None:
        try:
            while (
                await self._signals.delivery(signal) and signal.session in self._deck.sessions.open
            ):
                rules = self._deck.settings[PolicySettings].rules
                verdict = await self._judge(signal, rules)
                if verdict.decision == "deny" and signal.source == "event":
                    await asyncio.sleep(signal.created_at + _TOGETHER_SECONDS - time.time())
                # A reload starts no second ruling while this one runs, so judge again here.
                if rules == self._deck.settings[PolicySettings].rules:
                    await self._carry_out(signal, verdict)
                    return
        finally:
            del self._rulings[signal.id]

    async def _judge(self, signal: Signal, rules: Sequence[Rule]) -> "PolicyRuling":
        from termdeck.config.policy.rules import PolicyQuestion, judge
        from termdeck.workspace.projects.registry import in_main_checkout

        deck = self._deck
        session = deck.sessions.open[signal.session]
        folder, main = session.record.with_typed_agent().cwd, ""
        if any(rule.project for rule in rules):
            main = await deck.part(Projects).blocking(lambda store: in_main_checkout(store, folder))
        request = PolicyQuestion(
            session.profile.name,
            folder,
            signal.tool,
            signal.command,
            signal.paths,
            edits=bool(signal.diff),
            complete=signal.complete,
            main_folder=main,
            mcp_tool=signal.mcp_tool,
        )
        return await asyncio.to_thread(judge, rules, request)

    async def _carry_out(self, signal: Signal, verdict: "PolicyRuling") -> None:
        deck = self._deck
        self._postponed.discard(signal.id)
        if verdict.decision == "ask" or not signal.pending or signal.id in self._signals.deciding:
            return
        if verdict.decision == "deny" and self._would_deny_others(signal):
            self._postponed.add(signal.id)
            return
        by = f"policy {', '.join(map(str, verdict.rules))}"
        try:
            if verdict.decision == "allow":
                await decide(deck, signal.id, "approve", by=by)
            else:
                await decide(deck, signal.id, "deny", "The user's policy does not allow this.", by)
        except TermdeckError as error:
            if signal.pending and (session := deck.sessions.open.get(signal.session)):
                deck.events.emit(Message(f"{by} could not answer {session.label}: {error}", True))

    def _would_deny_others(self, signal: Signal) -> bool:
        """A plan's worker is denied at once, since its run answers whatever the rules leave."""
        session = self._deck.sessions.open.get(signal.session)
        others = {one.id for one in self._signals.pending()} & set(signal.also_denies)
        return bool(others - self._postponed) and not (session and session.guarded)
