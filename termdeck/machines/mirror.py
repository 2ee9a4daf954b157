"""A session of another machine, as this one knows it."""

from dataclasses import replace
from typing import Any

from termdeck.agents.profile import SHELL, Profile
from termdeck.core.gauges import ContextUse
from termdeck.core.machine import qualified
from termdeck.core.session import Image, SessionRecord, UsageLimit
from termdeck.core.text import one_line, visible
from termdeck.deck.deck import Deck
from termdeck.deck.facts import Attention, Facts
from termdeck.deck.session import TASK_LIMIT, Session, Stage
from termdeck.machines.likeness import (
    FROM_FACTS,
    FROM_FIGURES,
    FROM_RECORD,
    FROM_SESSION,
    PROMPT_LIMIT,
    TEXT_LIMIT,
    Likeness,
)
from termdeck.machines.link import Link
from termdeck.machines.messages import understood
from termdeck.machines.remote_screen import RemoteScreen
from termdeck.turns.usage import Figures

_TIMES = ("created_at", "state_since", "prompted_at", "ended_at", "resets_at")
_PATH_LIMIT = 4096
_CLOCK_SLACK = 2.0


class Mirror(Session):
    """Its folder is `MACHINE:PATH`, so that nothing can take it for one of this machine."""

    listed = False
    relay: RemoteScreen

    def __init__(self, deck: Deck, link: Link, id_there: str) -> None:
        name = link.machine.name
        record = SessionRecord(qualified(name, id_there), "", SHELL, "", 0, 80, 24)
        super().__init__(record, deck.profiles[SHELL], 0)
        self._deck, self._link = deck, link
        self.machine = name
        self.likeness = Likeness()
        self.relay = RemoteScreen(deck, link, self)
        self.terminal = self.relay.terminal
        self.restored.set()

    def take(self, changes: dict[str, Any]) -> None:
        fields = {name: _safe(name, one) for name, one in understood(changes, Likeness).items()}
        for name in fields.keys() & _TIMES:
            fields[name] = fields[name] and local_time(self._link, fields[name])
        self.likeness = like = replace(self.likeness, **fields)
        record = self.record
        vars(record).update(self._fields(FROM_RECORD))
        vars(self).update(self._fields(FROM_SESSION))
        record.agent, record.cwd = like.agent, f"{self.machine}:{like.cwd}"
        record.project = qualified(self.machine, like.project_id or "")
        record.image = Image(like.image) if like.image else None
        self.facts = Facts(
            **self._fields(FROM_FACTS),
            project=qualified(self.machine, like.project_name),
            task=one_line(like.prompt, TASK_LIMIT),
        )
        if self.profile.name != like.agent:
            unknown = Profile(like.agent, program=like.agent if like.is_agent else "")
            self.profile = self._deck.profiles.get(like.agent) or unknown
        self.stage = Stage.ASLEEP if like.asleep else Stage.RUNNING if like.pid else Stage.ENDED

    def _fields(self, names: tuple[str, ...]) -> dict[str, Any]:
        return {name: getattr(self.likeness, name) for name in names}

    @property
    def figures(self) -> Figures:
        return Figures(**self._fields(FROM_FIGURES), context=ContextUse(*self.likeness.context))

    @property
    def topic(self) -> str:
        return self.likeness.topic or self.name

    @property
    def attention(self) -> Attention | None:
        return None if self.offline else self.likeness.attention

    @property
    def limit(self) -> UsageLimit | None:
        like = self.likeness
        limit = UsageLimit(like.agent, like.conversation, like.state_since, like.resets_at)
        return limit if like.waits_on_limit else None

    @property
    def was_cut_off(self) -> bool:
        return self.likeness.was_cut_off

    @property
    def trouble(self) -> str:
        return self.likeness.trouble

    @property
    def resets_at(self) -> float | None:
        return None if self.offline else self.likeness.resets_at

    @property
    def pid(self) -> int | None:
        return self.likeness.pid

    @property
    def is_alive(self) -> bool:
        return bool(self.pid or self.asleep)

    @property
    def is_agent(self) -> bool:
        return self.likeness.is_agent

    @property
    def is_shell(self) -> bool:
        return self.likeness.is_shell

    @property
    def has_log(self) -> bool:
        return self.likeness.has_log and not self.offline


def local_time(link: Link, there: float) -> float:
    """Clocks that nearly agree are left alone, so that a time does not shift with each ping."""
    return there - round(link.clock_ahead) if abs(link.clock_ahead) > _CLOCK_SLACK else there


def _safe(name: str, value: Any) -> Any:
    if type(value) is not str:
        return value
    if name == "prompt":
        return visible(value[:PROMPT_LIMIT])
    return one_line(value, _PATH_LIMIT if name == "cwd" else TEXT_LIMIT)
