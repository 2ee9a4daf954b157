"""What happens to a session, for the other parts to listen to. Turns have `turn_events.py`."""

from termdeck.core.dataclass import dataclass
from termdeck.core.session import State
from termdeck.deck.session import Session
from termdeck.deck.tabs import Tab
from termdeck.terminal.effects import Effect
from termdeck.terminal.events import UserInput


@dataclass(frozen=True)
class Started:
    """A session has a program: a new one, or one that was kept while the server was away."""

    session: Session
    kept: bool


@dataclass(frozen=True)
class StartFailed:
    """Its program could not be started, so this first prompt has reached no agent."""

    session: Session
    prompt: str


@dataclass(frozen=True)
class ScreenChanged:
    """For what shows a screen or waits on it. Keep listeners cheap: it comes with each read."""

    session: Session


@dataclass(frozen=True)
class Printed:
    """A session's screen has changed. It comes at once, and then a few times a second at most.

    One always follows the last change.
    """

    session: Session


@dataclass(frozen=True)
class Fed:
    """A session's terminal has just taken this live output. As frequent as `ScreenChanged`."""

    session: Session
    data: bytes


@dataclass(frozen=True)
class Effected:
    """A program rang the bell, set its title, reported its state, or the like."""

    session: Session
    effect: Effect
    replayed: bool
    """It comes from the log, so it may have been acted on before."""


class PopupEffected(Effected):
    """The same of a popup's program. Only the clients listen to it."""


class RemoteEffected(Effected):
    """The same of a program on another machine. Only the clients listen to it."""


@dataclass(frozen=True)
class Typed:
    """Input went to a program, other than the reply to a query."""

    session: Session
    data: bytes


@dataclass(frozen=True)
class Prompted:
    """An agent was launched with this prompt, or the user entered it in the agent's own box."""

    session: Session
    text: str


@dataclass(frozen=True)
class FirstPromptDue:
    """An agent that has no argument for a first prompt was launched, and this has to be typed."""

    session: Session
    text: str


@dataclass(frozen=True)
class StateChanged:
    session: Session
    before: State


@dataclass(frozen=True)
class Ended:
    """Its program has gone: for good, or because the session has fallen asleep."""

    session: Session


@dataclass(frozen=True)
class EndRecalled:
    """The last server stored this end, and may have died before it had acted on it."""

    session: Session


@dataclass(frozen=True)
class Wanted:
    """Something needs the agent of a session whose input is held."""

    session: Session
    input: UserInput | None = None


@dataclass(frozen=True)
class InputReleased:
    """Its input is held no longer: it has woken, failed to, or stayed awake."""

    session: Session


@dataclass(frozen=True)
class Closed:
    session: Session
    tab: Tab | None = None
    """The tab that held its pane. It is gone too if that was its last pane."""


class RemoteClosed(Closed):
    """Another machine's session has left the deck."""


@dataclass(frozen=True)
class Forgotten:
    """A closed session is gone for good, with its record and its notes."""

    session_id: str


@dataclass(frozen=True)
class TakenOver:
    """The user has lifted a session's guard, to type in it."""

    session: Session


@dataclass(frozen=True)
class Seen:
    """A client that can type has the focus on this session, and its terminal is in front."""

    session: Session
