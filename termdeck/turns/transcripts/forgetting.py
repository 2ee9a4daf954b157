"""The server's half of forgetting a conversation: its memory, its database and the open panes."""

import asyncio
import time

from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.session import Session
from termdeck.deck.session_events import Forgotten
from termdeck.deck.snapshots import Snapshots
from termdeck.store.conversation_history import note_switch
from termdeck.store.quotes import Quotes, erase_quotes
from termdeck.turns.checkpoints.listings import CheckpointsChanged
from termdeck.turns.checkpoints.service import TurnCheckpoints


class ConversationHistory:
    """Notes each session's conversations, so that an earlier one's words can be found again."""

    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._noted: dict[str, str | None] = {}
        deck.events.listen(Changed, self._look)
        deck.events.listen(Forgotten, lambda gone: self._noted.pop(gone.session_id, None))

    def _look(self, changed: Changed) -> None:
        for session in self._deck.sessions.touched_by(changed):
            if (conversation := session.record.conversation) != self._noted.get(session.id):
                self._noted[session.id] = conversation
                self._deck.store.later(note_switch, session.id, conversation or "", time.time())


async def erase_in_server(deck: Deck, quotes: Quotes) -> None:
    for erasure in quotes.erasures:
        deck.events.emit(erasure)
    for id in quotes.sessions:
        if record := deck.sessions.records.get(id):
            unquoted = quotes.taken_from(record)
            deck.sessions.update(record, **vars(unquoted))
        if id not in quotes.spared and (session := deck.sessions.open.get(id)):
            await _wipe(deck, session)
        # A checkpoint that is still being taken would store its prompt after the erasing.
        await deck.part(TurnCheckpoints).settled(id)
    await deck.store.run(erase_quotes, quotes)
    deck.events.emit(CheckpointsChanged())
    deck.events.emit(Changed())


async def _wipe(deck: Deck, session: Session) -> None:
    """Erase the session's scrollback, log and saved screen, but not what a program still shows."""
    from termdeck.transcripts.erasing import blank_output

    await session.restored.wait()
    terminal = session.terminal
    if session.program is None:
        session.title = ""
        terminal.feed(b"\x1bc")
    elif not (session.is_agent or terminal.screen.alternate) and (
        above := terminal.screen.cursor.y
    ):
        terminal.feed(b"\x1b[%dS\x1b[%dA" % (above, above))  # The line being typed stays.
    terminal.clear_history()
    deck.sessions.screen_changed(session)
    await asyncio.to_thread(blank_output, deck.paths.session_folder(session.id), session.offset)
    # The log no longer says which modes the program has set, so only this can bring them back.
    await deck.part(Snapshots).save(session, again=True)
