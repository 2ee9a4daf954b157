"""One running program, and all that has been heard from it."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from termdeck.agents.menus import find_menu
from termdeck.agents.request import Request
from termdeck.agents.verdict import Verdict, judge, leading_report
from termdeck.agents.view import ScreenView, view_of
from termdeck.core.answer import Answer
from termdeck.core.session import State
from termdeck.deck.containers.images import Images
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.keeper.link import Kept
from termdeck.store.documents import save_document
from termdeck.terminal.effects import ProgramReport
from termdeck.watch.memory import Memory, memory_document

if TYPE_CHECKING:
    from termdeck.agents.recognise import Process

_POLL_SECONDS = 0.02
_HELD = ProgramReport("blocked", kind="permission", id="held")
"""Stands in for the report of an agent that waits on its channel, and does not say so."""


@dataclass(eq=False)
class Offer:
    """What an agent asks through its own channel, with the way back."""

    id: str
    """The same under every server."""
    requests: Sequence[Request]
    """One approval, or questions that are answered together."""
    send: Callable[[Sequence[Answer]], Awaitable[None]]
    """Takes an answer to each request, or those up to a denial."""
    in_pane: bool = False
    """The user may answer it in the agent's own dialog, and the channel will not tell."""
    check: Callable[[Sequence[Answer]], object] = lambda _: None
    """Raises UsageError if the last of the answers so far does not fit."""
    denied_together: str = ""
    """The agent rejects all the offers that share this when one of them is denied."""
    settled: asyncio.Event = field(default_factory=asyncio.Event)
    """Its channel need wait no longer."""


class Subject:
    def __init__(
        self, deck: Deck, session: Session, program: Kept, poke: Callable[[float], None]
    ) -> None:
        self.deck, self.session, self.program = deck, session, program
        self.poke = poke
        """Asks for another look, within so many seconds."""
        self.lock = asyncio.Lock()
        """Held for a look, and for an answer."""
        self.launched_agent = session.is_agent
        self.interactive = session.is_shell
        """Both are of the program itself, whichever agent is typed into it later."""
        self.memory = Memory()
        self.verdict = Verdict(State.STARTING, "none", "it has only just started")
        self.title = ""
        self.job: int | None = None
        """A shell's foreground process group."""
        self.process: Process | None = None
        """The agent's, if there is one."""
        self.offers: list[Offer] = []
        self.hook_given = False
        """It was launched with termdeck's hook."""
        self.streamed: ProgramReport | None = None
        """Its state by its event stream, while that is connected."""
        self.stale_report: ProgramReport | None = None
        """Left behind by a shell's earlier job."""
        self.releases = 0
        """How often it has reported that it waits no more."""
        self.released_at = 0.0
        self.typed = b""
        """The end of its input."""

    @property
    def running(self) -> bool:
        return self.session.program is self.program

    @property
    def has_own_hook(self) -> bool:
        """It offers each request by itself, to whichever server is running."""
        built_in = self.session.profile.channel == "ralph-hook"
        return built_in and not self.deck.part(Images).get(self.session.id)

    @property
    def own_report(self) -> ProgramReport | None:
        report = self.streamed or leading_report(self.session.reports)
        return None if report is self.stale_report else report

    @property
    def report(self) -> ProgramReport | None:
        own = self.own_report
        held = any(not offer.in_pane for offer in self.offers)
        return _HELD if held and not (own and own.state == "blocked") else own

    @property
    def waits_on_offer(self) -> bool:
        """What it waits for has come through its channel, so the screen has nothing to add."""
        return self.report is _HELD or any(offer.in_pane for offer in self.offers)

    def view(self) -> ScreenView:
        return view_of(self.session.terminal, self.title)

    def judge(self) -> Verdict:
        profile, view, report = self.session.profile, self.view(), self.report
        verdict = judge(profile, view, report)
        unknown = verdict.dialog is None and verdict.draft is None
        if unknown and verdict.state is State.BLOCKED and report is not _HELD:
            return replace(verdict, dialog=find_menu(profile, view))
        return verdict

    def remember(self) -> None:
        document = memory_document(self.session)
        self.deck.store.later(save_document, document, dict(vars(self.memory)))

    async def until(self, condition: Callable[[], object], seconds: float) -> bool:
        """Whether it came to hold in time, while the program ran."""
        deadline = time.monotonic() + seconds
        while not condition():
            if not self.running or time.monotonic() > deadline:
                return False
            await asyncio.sleep(_POLL_SECONDS)
        return True

    def quiet_for(self) -> float:
        return time.monotonic() - self.session.last_output
