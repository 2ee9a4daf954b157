"""Remember which agents a shutdown cut off in mid-turn, and tell them to go on."""

from termdeck.core.session import State
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.session import Session
from termdeck.deck.turn_events import TurnEnded, TurnOutcome, TurnStarted
from termdeck.prompts.queue import PromptQueue

GO_ON = (
    "You were interrupted by a restart. Check what state your last action left things in, "
    "and then go on with the task."
)


class CutOffTurns:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        deck.events.listen(TurnStarted, self._turn_started)
        deck.events.listen(TurnEnded, self._turn_ended)

    def _turn_started(self, started: TurnStarted) -> None:
        # An agent may look busy while it resumes, with nothing typed. That is no new turn.
        session = started.session
        if session.last_input and session.state is not State.STARTING:
            self._deck.sessions.update(session.record, cut_off_conversation=None)

    def _turn_ended(self, ended: TurnEnded) -> None:
        record = ended.session.record
        if ended.outcome is TurnOutcome.LOST and not record.worker:
            conversation = record.with_typed_agent().conversation
            self._deck.sessions.update(record, cut_off_conversation=conversation)
            self._deck.events.emit(Changed())

    def go_on(self, session: Session) -> None:
        """Ahead of its queue, which was written for a turn that had finished."""
        self._deck.part(PromptQueue).add_first(session.id, GO_ON)
        self._deck.sessions.update(session.record, cut_off_conversation=None)
        self._deck.events.emit(Changed())
