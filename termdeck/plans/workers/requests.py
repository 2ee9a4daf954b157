"""Deal with whatever a worker asks: answer by policy, else deny or leave it to the user."""

import asyncio
import shlex
import time
from collections.abc import Sequence
from contextlib import suppress

from termdeck.agents.guard.judge import refusal
from termdeck.agents.headless.base import WorkerRights
from termdeck.agents.headless.command import dialect_of
from termdeck.config.policy.rules import PolicyQuestion, judge
from termdeck.config.sections.policy import Rule
from termdeck.core.answer import Decision
from termdeck.core.errors import TermdeckError
from termdeck.core.signal import Signal, SignalKind
from termdeck.core.text import one_line
from termdeck.inbox.answers import decide
from termdeck.inbox.policy.enforcer import PolicyEnforcer
from termdeck.inbox.signals import Signals
from termdeck.plans.workers.assignment import Assignment
from termdeck.plans.workers.lane import Lane
from termdeck.plans.workers.trust import asks_for_trust

BY = "plan"

_REFUSAL = "Nobody is here to answer. Decide by yourself, and go on without this."
_DENIAL_LIMIT = 10
_UNANSWERABLE_SECONDS = 3.0


class WorkerRequests:
    def __init__(self, lane: Lane, assignment: Assignment) -> None:
        self._deck, self._session, self._access = lane.deck, lane.session, assignment.access
        self._park, self._trust, worker = assignment.park, assignment.trust, assignment.worker
        dialect = None if isinstance(worker, str) else dialect_of(worker)
        self._sandboxed = bool(dialect and dialect.sandboxed)
        self._signals = lane.deck.part(Signals)
        self._stuck_since: float | None = None
        self.parked: Signal | None = None
        """The request that waits in the inbox."""
        self.denied: list[str] = []
        self.untrusted = False
        """It asks whether its folder is trusted, and the user has not agreed."""

    async def settle(self, starting: bool = False) -> str:
        """Answer one request. Returns why the worker has to end, or "".

        While it is `starting` it has had no prompt, so its dialogs are settled, not judged.
        """
        mine = [one for one in self._signals.pending() if one.session == self._session.id]
        if not (mine and self._session.guarded):
            self.parked = self._stuck_since = None
            return ""
        handoff = self._access.folder
        if starting and not self._trust and any(asks_for_trust(one, handoff) for one in mine):
            self.untrusted = True
            return "it asks whether its folder is trusted"
        for one in mine:
            await self._deck.part(PolicyEnforcer).ruled(one)
        left = [one for one in mine if one.pending and one.id not in self._signals.deciding]
        # Subagents ask at the same time. Approve first, since a denial may reject others too.
        granted = [one for one in left if await asyncio.to_thread(self._is_granted, one)]
        signal = next(iter(granted or left), None)
        if signal is None or signal is self.parked:
            return ""
        asked = one_line(signal.text)
        try:
            await self._answer(signal, bool(granted), starting)
        except TermdeckError:
            self._stuck_since = self._stuck_since or time.monotonic()
            if time.monotonic() - self._stuck_since > _UNANSWERABLE_SECONDS and signal.pending:
                return f"it waited at a prompt that could not be answered: {asked}"
        last = self.denied[-_DENIAL_LIMIT:]
        looping = len(last) == _DENIAL_LIMIT and len(set(last)) == 1
        return f"it kept asking: {asked}" if looping else ""

    async def _answer(self, signal: Signal, granted: bool, starting: bool) -> None:
        if granted or (starting and signal.kind is SignalKind.APPROVAL):
            await self._decide(signal, "approve")
        elif starting and signal.choices:
            # In an offer, such as of a new model, the last choice is the one that changes nothing.
            await self._decide(signal, "answer", signal.choices[-1])
        elif self._park:
            self.parked = signal
        else:
            await self._decide(signal, "deny", _REFUSAL)
            self.denied.append(f"$ {signal.command}" if signal.command else signal.text)

    async def _decide(self, signal: Signal, decision: Decision, text: str = "") -> None:
        await decide(self._deck, signal.id, decision, text, BY)

    def _is_granted(self, signal: Signal) -> bool:
        access, folder = self._access, self._session.record.cwd
        if signal.kind is not SignalKind.APPROVAL:
            return False
        if access.mode == "full":
            return True
        if signal.complete and signal.command:
            if access.any_command or signal.command.strip() in (*access.commands, *access.checks):
                return True
            # An agent with a sandbox asks only to leave it, and does not say in which folder.
            if not (self._sandboxed or refusal(signal.command, access, cwd=None)):
                return True
        request = PolicyQuestion(
            "", folder, signal.tool, signal.command, signal.paths, mcp_tool=signal.mcp_tool
        )
        return signal.complete and judge(_rules(access), request).decision == "allow"


def _rules(access: WorkerRights) -> Sequence[Rule]:
    places = (f"{access.folder}/**", *(["**"] if access.mode == "edits" else []))
    rules = [Rule("deny", path=(".git", ".git/**")), Rule("allow", path=places)]
    for command in access.patterns:
        with suppress(ValueError):  # It is no pattern; the exact command is still granted.
            if shlex.split(command):
                rules.append(Rule("allow", command=(command,)))
    return rules
