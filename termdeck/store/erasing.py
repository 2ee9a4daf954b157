"""Erase a forgotten conversation's words from the signals, prompts and drafts of a database."""

from termdeck.core.erasure import Erasure
from termdeck.store.database import Database, writing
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
