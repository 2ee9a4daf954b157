"""Erase a forgotten conversation's words from a database's signals, prompts, drafts and tabs."""

from termdeck.core.erasure import Erasure
from termdeck.store.database import Database, writing
from termdeck.store.documents import LAYOUT_DOCUMENT, load_document, save_document
from termdeck.store.prompts import load_prompts, save_prompts
from termdeck.store.session_notes import NoteRow
from termdeck.store.signals import decided_signals, save_signal


def erase_words(database: Database, erasure: Erasure) -> None:
    """The old bytes stay in the file until it is vacuumed and its write-ahead log is emptied."""
    with writing(database):
        for signal, origin in decided_signals(database, erasure.session):
            if erasure.covers(signal.session, signal.created_at):
                save_signal(database, signal.without_words(), origin)
        save_prompts(
            database, [one for one in load_prompts(database, erasure.session) if one.erase(erasure)]
        )
        if erasure.takes_drafts:
            NoteRow.delete().where(NoteRow.session == erasure.session).execute(database)
        layout = load_document(database, LAYOUT_DOCUMENT) or {}
        for tab in layout.get("tabs", ()):
            if tab.get("quotes") == erasure.session:
                tab.update(topic=None, quotes="")
                save_document(database, LAYOUT_DOCUMENT, layout)
