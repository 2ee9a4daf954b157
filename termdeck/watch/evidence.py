"""What goes into a decision, and what comes out. All times are by `time.monotonic`."""

from dataclasses import field, replace
from enum import Enum, auto
from typing import Any

from termdeck.agents.channel import ChannelState
from termdeck.agents.dialogs import Dialog
from termdeck.agents.profile import Profile
from termdeck.agents.request import Request
from termdeck.agents.verdict import Verdict
from termdeck.core.dataclass import dataclass
from termdeck.core.session import State
from termdeck.terminal.effects import ProgramReport

AT_REST = (State.IDLE, State.ERROR)


@dataclass(frozen=True)
class Sighting:
    """Where and when a request was first seen on the screen, by which it is known again."""

    dialog: Dialog | None
    """None when the program says that it waits, and no rule knows what for."""
    releases: int
    columns: int
    shown_at: float

    @property
    def fingerprint(self) -> str:
        return self.dialog.fingerprint if self.dialog else ""


@dataclass(frozen=True)
class CloserLook:
    """What an enlarged screen showed."""

    releases: int
    glance: tuple[ProgramReport | None, str]
    """The report and the text at the pane's own size, for which the result holds."""
    verdict: Verdict
    at: float
    tries: int


@dataclass(frozen=True)
class Doubts:
    """What one decision hands on to the next."""

    just_started: bool = False
    """The agent has started, and has been in no known state since, but for dialogs."""
    has_rested: bool = False
    """It has been at rest since it started."""
    weak_since: float | None = None
    cramped_since: float | None = None
    unnamed_since: float | None = None
    ready_since: float | None = None
    closer: CloserLook | None = None
    missed: int = 0
    """Looks in a row that did not find the posted dialog, on a screen that may be half drawn."""


@dataclass(frozen=True, kw_only=True)
class WatchEvidence:
    now: float
    began_at: float
    """When the watch began."""
    profile: Profile
    state: State
    """The session's state so far."""
    seen: Verdict
    """What the profile's rules make of the screen and the report."""
    text: str
    title: str
    size: tuple[int, int]
    last_input: float
    last_output: float
    alternate: bool = False
    report: ProgramReport | None = None
    releases: int = 0
    released_at: float = 0
    waits_on_offer: bool = False
    channel: ChannelState = field(default_factory=ChannelState)
    channel_always_open: bool = False
    is_shell: bool = False
    has_job: bool = False
    mid_line: bool = False
    """Something has been typed since the last Enter."""
    arguments: tuple[str, ...] = ()
    """The agent's command line."""
    in_turn: bool = False
    prompt_submitted: bool = False
    """A prompt was entered, and its turn has not been seen to begin."""
    noticed: Sighting | None = None
    """The request that was last seen on the screen, whether or not it could be read."""
    posted: Sighting | None = None
    """The request from the screen that is in the inbox."""
    answering: bool = False
    """The answer to that is on its way."""
    just_enlarged: bool = False
    """`doubts.closer` is the look that the last conclusion asked for."""
    doubts: Doubts = field(default_factory=Doubts)


class RequestStep(Enum):
    """What to do about the request on the screen. All but KEEP withdraw the posted one first."""

    KEEP = auto()
    CLEAR = auto()
    POST = auto()
    SEARCH_LOG = auto()
    """Post the exact call from the agent's log, and `request` only if it is not there."""
    PEEK = auto()
    """The dialog is only announced, so open it and post what it shows."""


@dataclass(frozen=True)
class Conclusion:
    verdict: Verdict
    doubts: Doubts
    too_early: bool = False
    """Nothing may be done on this evidence."""
    look_again: float | None = None
    enlarge: CloserLook | None = None
    """Fill this in from a larger screen, and decide again."""
    step: RequestStep = RequestStep.KEEP
    sighting: Sighting | None = None
    request: Request | None = None
    """What to post. None while a better text may still come."""

    def again(self, seconds: float) -> "Conclusion":
        return replace(self, look_again=min(seconds, self.look_again or seconds))

    def postponed(self, seconds: float) -> "Conclusion":
        return replace(self.again(seconds), too_early=True)

    def noting(self, **doubts: Any) -> "Conclusion":
        return replace(self, doubts=replace(self.doubts, **doubts))
