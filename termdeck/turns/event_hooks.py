"""Run the user's `[[hooks]]`.

Each hook has a queue of its own, and takes its events one at a time and in order. So one that
hangs holds up only itself. Nothing is stored, so no event is ever run for twice.
"""

import asyncio
import json
import time
import zlib
from collections import deque
from collections.abc import Mapping
from dataclasses import field
from typing import Any

from termdeck.config.own_commands import EventHook
from termdeck.config.sections.general import General
from termdeck.core.dataclass import dataclass
from termdeck.core.secrets import masked
from termdeck.core.signal import SignalKind
from termdeck.core.text import one_line, plural
from termdeck.deck.deck import Deck, Reloaded
from termdeck.deck.environment import Environments
from termdeck.deck.events import ClientAttached, ClientDetached, Message
from termdeck.deck.facts import Attention
from termdeck.deck.port_blocks import PortBlocks
from termdeck.deck.session import Session
from termdeck.deck.shell_lines import outside_panes, run_line
from termdeck.deck.turn_events import TurnEnded, TurnOutcome
from termdeck.inbox.policy.enforcer import PolicyEnforcer
from termdeck.inbox.signals import Signals
from termdeck.turns.event_log import Logged

QUEUE_LIMIT = 200
_BURST = 60
_RUNS_A_SECOND = 2
"""The pace after a burst, which holds back a hook that keeps setting itself off."""
_QUIET_SECONDS = 300
_CHAIN_VARIABLE = "TERMDECK_HOOKS"
"""The hooks that have led to a process. A session that a hook starts inherits it."""


@dataclass(frozen=True)
class _Occurrence:
    names: tuple[str, ...]
    """What a hook may call it, the most exact first."""
    fields: Mapping[str, Any]
    folder: str
    env: Mapping[str, str]


@dataclass
class HookQueue:
    hook: EventHook
    waiting: deque[_Occurrence] = field(default_factory=lambda: deque(maxlen=QUEUE_LIMIT))
    worker: asyncio.Task[None] | None = None
    runs: int = 0
    failures: int = 0
    dropped: int = 0
    last_failure: str = ""
    untold: str = ""
    """The latest of the `untold_count` faults that no message has told of."""
    untold_count: int = 0
    quiet_until: float = 0
    paced_until: float = 0

    @property
    def mark(self) -> str:
        """The hook's id in `_CHAIN_VARIABLE`. It is decimal, as hex would be taken for a secret."""
        return str(zlib.crc32(self.hook.run.encode(errors="replace")))


class EventHooks:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._began = time.time()
        self._env: Mapping[str, str] = {}
        self.queues: dict[EventHook, HookQueue] = {}
        self._follow_settings()
        listen = deck.events.listen
        listen(Reloaded, lambda _: self._follow_settings())
        listen(Logged, lambda logged: self._logged(logged.event))
        listen(TurnEnded, self._turn_ended)
        listen(ClientAttached, self._attached)
        listen(ClientDetached, self._detached)

    def _follow_settings(self) -> None:
        """A hook that is gone finishes its present run, and starts no other."""
        before, hooks = self.queues, self._deck.settings[General].hooks
        self.queues = {hook: before.get(hook) or HookQueue(hook) for hook in hooks}
        for hook in before.keys() - self.queues.keys():
            before[hook].waiting.clear()

    # --- Events ---

    def _logged(self, event: Mapping[str, Any]) -> None:
        if not self.queues:
            return
        session, names = self._deck.sessions.open.get(event.get("session", "")), [event["type"]]
        if event["type"] == "state" and session and session.state_since < self._began:
            return  # This server has only found again what the last one knew.
        if event["type"] == "signal":
            names.insert(0, event["signal"]["kind"])
            if names[0] in (SignalKind.FAILED, SignalKind.STALLED):
                names.insert(0, Attention.LIMITED)
        self._happened(tuple(names), event)

    def _turn_ended(self, ended: TurnEnded) -> None:
        """A turn that fails raises a signal. A plan's workers are for its run to judge."""
        session = ended.session
        if ended.outcome in (TurnOutcome.FINISHED, TurnOutcome.INTERRUPTED) and not session.guarded:
            about = {"session": session.id, "name": session.name}
            self._happened((ended.outcome,), {"type": "turn", "time": time.time(), **about})

    def _attached(self, event: ClientAttached) -> None:
        self._env = event.env
        for queue in self.queues.values():
            self._tell(queue)
        if not event.again:
            self._happened(("attached",), {"type": "client", "time": time.time()})

    def _detached(self, event: ClientDetached) -> None:
        if not event.server_stops:
            self._happened(("detached",), {"type": "client", "time": time.time()})

    def _happened(self, names: tuple[str, ...], event: Mapping[str, Any]) -> None:
        queues = [queue for queue in self.queues.values() if {*names} & {*queue.hook.on}]
        if not queues:
            return
        deck, id = self._deck, event.get("session", "")
        session, record = deck.sessions.open.get(id), deck.sessions.records.get(id)
        folder, env = outside_panes(deck, session or record, self._env)
        own = deck.part(Environments).of(record, {}) if record else {}
        env[_CHAIN_VARIABLE] = own.get(_CHAIN_VARIABLE, "")
        occurrence = _Occurrence(names, {**_describe(session), **event}, folder, env)
        for queue in queues:
            if queue.mark in env[_CHAIN_VARIABLE].split():
                continue  # It started this session, and would start another for ever.
            if len(queue.waiting) == QUEUE_LIMIT:
                queue.dropped += 1
                self._troubled(queue, f"is {QUEUE_LIMIT} events behind, so the oldest are dropped")
            queue.waiting.append(occurrence)
            if queue.worker is None or queue.worker.done():
                queue.worker = deck.events.spawn(self._work(queue))

    # --- Running ---

    async def _work(self, queue: HookQueue) -> None:
        hook = queue.hook
        while queue.waiting:
            occurrence = queue.waiting.popleft()
            names = await self._names_now(occurrence)
            if (name := next((name for name in names if name in hook.on), None)) is None:
                continue
            chain = f"{occurrence.env[_CHAIN_VARIABLE]} {queue.mark}".strip()
            env = {**occurrence.env, _CHAIN_VARIABLE: chain, "TERMDECK_EVENT": name}
            env = await self._deck.part(PortBlocks).given_to(env, occurrence.folder)
            text = json.dumps({"event": name, **occurrence.fields}) + "\n"
            result = await run_line(hook.run, occurrence.folder, env, hook.timeout, text.encode())
            queue.runs += 1
            if result.failure:
                queue.failures += 1
                queue.last_failure = masked(result.failure)
                self._troubled(queue, queue.last_failure)
            now = time.monotonic()
            queue.paced_until = max(queue.paced_until, now - _BURST / _RUNS_A_SECOND)
            queue.paced_until += 1 / _RUNS_A_SECOND
            await asyncio.sleep(queue.paced_until - now)

    async def _names_now(self, occurrence: _Occurrence) -> tuple[str, ...]:
        """What a signal means is known only a moment after it is raised."""
        said = occurrence.fields.get("signal")
        if said and (signal := self._deck.part(Signals).get(said["id"])):
            await self._deck.part(PolicyEnforcer).ruled(signal)
            if signal.decided_by.startswith("policy"):
                return occurrence.names[-1:]  # It has asked nothing of the user.
        session = self._deck.sessions.open.get(occurrence.fields.get("session", ""))
        limited = session is not None and session.attention is Attention.LIMITED
        return tuple(name for name in occurrence.names if limited or name != Attention.LIMITED)

    def _troubled(self, queue: HookQueue, trouble: str) -> None:
        queue.untold_count += 1
        queue.untold = trouble
        self._tell(queue)

    def _tell(self, queue: HookQueue) -> None:
        """Report the hook's latest fault, but seldom, and only while a client is attached."""
        now = time.monotonic()
        if not (queue.untold_count and self._deck.tabs.attached) or now < queue.quiet_until:
            return
        more = (
            f", after {plural(queue.untold_count - 1, 'other fault')}"
            if queue.untold_count > 1
            else ""
        )
        told = f"the hook `{one_line(masked(queue.hook.run), 40)}` {queue.untold}{more}"
        queue.untold_count, queue.quiet_until = 0, now + _QUIET_SECONDS
        self._deck.events.emit(Message(f"{told}; see `termdeck hooks`", error=True))


def _describe(session: Session | None) -> dict[str, object]:
    if session is None:
        return {}
    facts = session.facts
    return {
        "label": masked(session.label),
        "agent": session.profile.name,
        "cwd": session.folder,
        "project": facts.project or None,
        "branch": facts.branch or None,
        "task": masked(facts.task) or None,
    }
