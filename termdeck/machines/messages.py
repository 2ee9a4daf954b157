"""What the two ends of a link say. Fields are only ever added, and unknown ones are ignored.

On the control stream, the far end begins with a `Hello`. Each `ping` is answered with a `pong`, and
`end` says why the far server leaves. Any other stream begins with a `Call`, may go on with `input`
and `cancel`, and is answered by any number of `Reply`, of which the last has a result or an error.
"""

from dataclasses import field
from functools import cache
from typing import Annotated, Any, Literal, TypeVar, get_type_hints

import msgspec

from termdeck.core.dataclass import dataclass
from termdeck.core.project import CheckoutPrints
from termdeck.core.wire import WireError

T = TypeVar("T")

PROTOCOL = 1
PING_SECONDS = 2.0
SLOW_SECONDS = 3.0
"""A link whose ping has waited this long takes no input."""
STALE_SECONDS = 6.0
"""What took longer than this to arrive is dropped: the user has given up on it by then."""

Time = Annotated[float, msgspec.Meta(ge=0, le=1e11)]
Count = Annotated[int, msgspec.Meta(ge=0, le=10**15)]
Amount = Annotated[float, msgspec.Meta(ge=0, le=1e12)]
Side = Annotated[int, msgspec.Meta(ge=1, le=2000)]
Id = Annotated[str, msgspec.Meta(pattern=r"\A[A-Za-z0-9_-]{1,64}\Z")]


@dataclass(frozen=True)
class Hello:
    protocol: int
    version: str
    identity: Id
    """It tells one running server from another, whatever their machines are called."""
    now: Time
    commands: dict[str, list[str]]
    """What it can do: each command's parameters."""


@dataclass(frozen=True)
class Pong:
    pong: float
    now: Time


@dataclass(frozen=True)
class Caller:
    """All that the far end is told of who calls. It never gets an environment."""

    agent: str = ""
    """The name of the agent's pane that the command was typed in."""
    may_approve: bool = False
    """Whether this machine's settings let an agent approve."""
    in_deck: bool = False
    read_only: bool = False


@dataclass
class FarFolder:
    """Which far folder a call is to run in. With nothing, its session's, or else home."""

    cwd: str | None = None
    """As the user gave it."""
    home: str = ""
    """The caller's home folder, if a path that the user gave is in it."""
    start: str = ""
    """The caller is in a pane of that machine, in this folder."""
    checkout: CheckoutPrints | None = None
    home_will_do: bool = False
    """Run in the home folder if no checkout matches, instead of failing."""


@dataclass(frozen=True)
class Call:
    command: str
    arguments: dict[str, Any]
    caller: Caller
    whereabouts: FarFolder = field(default_factory=FarFolder)


@dataclass(frozen=True)
class NewPane:
    """A call has opened a session, and this is where it wanted the pane."""

    session: Id
    split: Literal["right", "down"] | None = None
    tab: bool = False
    focus: bool = True
    beside: Id | None = None


@dataclass(frozen=True)
class Reply:
    item: Any = None
    notice: str | None = None
    pane: NewPane | None = None
    output: str | None = None
    """A piece of the file that the command has made, in base64."""
    done: bool = False
    result: Any = None
    focus: Id | None = None
    """The session that the call has moved the focus to."""
    error: str | None = None
    exit_code: Annotated[int, msgspec.Meta(ge=1, le=255)] = 1


@dataclass(frozen=True)
class News:
    """An item of `machine watch`: the fields that have changed, by id. None means it has gone."""

    whole: bool = False
    """It is the first, so whatever it does not name has gone."""
    sessions: dict[Id, dict[str, Any] | None] = field(default_factory=dict)
    signals: dict[Id, dict[str, Any] | None] = field(default_factory=dict)
    meter: dict[str, Any] = field(default_factory=dict)


def checked(fields: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(fields, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise WireError(f"a message is not understood: {error}") from error


def understood(fields: dict[str, Any], kind: type) -> dict[str, Any]:
    """Those fields that `kind` has and that fit it. Another version may have other values."""
    types, known = _types(kind), {}
    for name in fields.keys() & types.keys():
        try:
            known[name] = checked(fields[name], types[name])
        except WireError:
            continue
    return known


@cache
def _types(kind: type) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=True)
