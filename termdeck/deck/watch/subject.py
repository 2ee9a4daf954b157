"""One running program, and all that has been heard from it."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from termdeck.agents.request import Request
from termdeck.agents.verdict import Verdict, judge, leading_report
from termdeck.agents.view import View, view_of
from termdeck.core.session import State
from termdeck.deck.containers.images import Images
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.deck.signals import Answer
from termdeck.deck.watch.memory import Memory, memory_document
from termdeck.keeper.link import Kept
from termdeck.store.documents import save_document
from termdeck.terminal.effects import Status

if TYPE_CHECKING:
    from termdeck.agents.recognise import Process

_POLL_SECONDS = 0.02


@dataclass(eq=False)
class Offer:
    """A request that came through an exact channel, with the way back."""

    requests: Sequence[Request]
    """One approval, or questions that are answered together."""
    send: Callable[[Answer, Sequence[str]], Awaitable[None]]
    """Takes the last answer, and those to all the questions."""
    id: str = ""
    """The agent's own. With one, the agent says when it is over, and confirms an answer."""
    unseen: bool = False
    """The pane shows nothing of it."""
    answers: list[str] = field(default_factory=list)

    @property
    def request(self) -> Request:
        return self.requests[len(self.answers)]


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
        self.streamed: Status | None = None
        """Its state by its event stream, while that is connected."""
        self.stale_report: Status | None = None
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
    def report(self) -> Status | None:
        report = self.streamed or leading_report(self.session.reports)
        return None if report is self.stale_report else report

    def view(self) -> View:
        return view_of(self.session.terminal, self.title)

    def judge(self) -> Verdict:
        return judge(self.session.profile, self.view(), self.report)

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
