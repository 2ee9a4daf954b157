"""A turn: all that an agent does for one prompt, its approvals and questions included."""

from dataclasses import dataclass

from termdeck.deck.session import Session


@dataclass(frozen=True)
class TurnStarted:
    """It comes before the session's state changes. A turn that outlives a server starts once."""

    session: Session


@dataclass(frozen=True)
class TurnEnded:
    """It comes after the state has changed: to `idle`, `error`, `exited` or `unknown`."""

    session: Session
