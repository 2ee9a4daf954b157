"""Keep the handoffs that are under way, and tidy up after those that are over."""

import asyncio
from dataclasses import replace

from termdeck.core.erasure import Erasure
from termdeck.core.session import SessionRecord
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.recovery import Recovered
from termdeck.deck.session import Session
from termdeck.deck.session_events import Closed
from termdeck.handoff.copies import remove_copy
from termdeck.prompts.queue import PromptQueue


class Handoffs:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self.leaving: set[str] = set()
        """The sessions whose work is being handed over."""
        deck.events.listen(Recovered, self._recovered)
        deck.events.listen(Changed, self._note_transcripts)
        deck.events.listen(Closed, lambda closed: self.release_copy(closed.session.record))
        deck.events.listen(Erasure, self._erase)

    def finish(self, successor: Session, source: str) -> asyncio.Task[None]:
        """Move the work once the successor is ready. Until then it is sent nothing."""
        from termdeck.handoff.moving import move_when_ready

        unpause = self._deck.part(PromptQueue).pause(successor.id)
        self.leaving.add(source)

        async def move() -> None:
            try:
                await move_when_ready(self._deck, successor, self.release_copy)
            finally:
                self.leaving.discard(source)
                unpause()  # This emits `Changed`, which those who wait for `leaving` hear.

        return self._deck.events.spawn(move())

    def release_copy(self, record: SessionRecord) -> None:
        """Remove the transcript that a session was given, unless another has been given it too."""
        if (link := record.handed_from) and not any(
            one.record is not record
            and (other := one.record.handed_from)
            and other.folder == link.folder
            for one in self._deck.sessions
        ):
            self._deck.events.spawn(asyncio.to_thread(remove_copy, link.folder))

    def _recovered(self, _event: Recovered) -> None:
        for session in self._deck.sessions:
            if (link := session.record.handed_from) and not link.done_at:
                self.finish(session, link.session)

    def _note_transcripts(self, changed: Changed) -> None:
        """Some agents name their conversation only once they have been prompted."""
        for session in self._deck.sessions.touched_by(changed):
            record, link = session.record, session.record.handed_from
            if link and link.done_at and not link.successor:
                id = record.conversation if session.profile.log_format else record.id
                self._deck.sessions.update(record, handed_from=replace(link, successor=id or ""))

    def _erase(self, erasure: Erasure) -> None:
        """Remove the transcript's copy from every later handoff, since each has the words."""
        tainted = {erasure.session}
        for record in self._deck.sessions.records.values():  # The oldest comes first.
            if (link := record.handed_from) and link.session in tainted:
                tainted.add(record.id)
                self._deck.events.spawn(asyncio.to_thread(remove_copy, link.folder))
