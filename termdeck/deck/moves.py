"""Every move that a session can make from one stage of its life to another."""

from enum import StrEnum

from termdeck.core.errors import TermdeckError
from termdeck.deck.session import Session, Stage


class Move(StrEnum):
    RESTART = "restarted"
    START = "started"
    ATTACH = "attached"
    SLEEP = "put to sleep"
    END = "ended"
    CLOSE = "closed"
    REOPEN = "reopened"


TRANSITIONS = {
    (Stage.PENDING, Move.RESTART): Stage.PENDING,
    (Stage.PENDING, Move.START): Stage.STARTING,
    (Stage.PENDING, Move.ATTACH): Stage.RUNNING,  # Its program outlived the last server.
    (Stage.PENDING, Move.END): Stage.ENDED,
    (Stage.STARTING, Move.ATTACH): Stage.RUNNING,
    (Stage.STARTING, Move.END): Stage.ENDED,
    (Stage.RUNNING, Move.END): Stage.ENDED,
    (Stage.RUNNING, Move.SLEEP): Stage.ASLEEP,
    (Stage.ASLEEP, Move.RESTART): Stage.PENDING,
    (Stage.ASLEEP, Move.ATTACH): Stage.RUNNING,  # The record is out of date, as below.
    (Stage.ASLEEP, Move.END): Stage.ENDED,
    (Stage.ENDED, Move.RESTART): Stage.PENDING,
    (Stage.ENDED, Move.START): Stage.STARTING,
    # The record is out of date: the disk was full at its last start, or a backup was restored.
    (Stage.ENDED, Move.ATTACH): Stage.RUNNING,
    (Stage.ENDED, Move.CLOSE): Stage.CLOSED,
    (Stage.CLOSED, Move.REOPEN): Stage.ENDED,
}


def advance(session: Session, move: Move) -> None:
    if (session.stage, move) not in TRANSITIONS:
        raise TermdeckError(f"{session.name} cannot be {move} while it is {session.stage}")
    session.stage = TRANSITIONS[session.stage, move]
