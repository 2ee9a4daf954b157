"""Erase what the main database, and each copy of it, quotes of forgotten conversations."""

import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.erasure import Erasure
from termdeck.core.errors import TermdeckError
from termdeck.core.secrets import masked
from termdeck.core.session import SessionRecord
from termdeck.store.backups import copies_of, damage_in, is_older_copy_without
from termdeck.store.checkpoints import erase_labels
from termdeck.store.database import Database, StoreError, explained, open_database, writing
from termdeck.store.erasing import erase_words
from termdeck.store.migrations import MIGRATIONS
from termdeck.store.prompts import WAITING, PromptStatus, load_prompts, save_prompts
from termdeck.store.sessions import load_sessions, save_session
from termdeck.store.signals import load_signals, save_signal


@dataclass(frozen=True)
class Quotes:
    """Where some conversations' words may be, outside their transcripts."""

    conversations: Sequence[str]
    erasures: Sequence[Erasure]
    first_prompts: Sequence[str]
    """These may be on an agent's command line."""
    spared: Sequence[str] = ()
    """The sessions that keep their output, since it holds more than what is forgotten."""

    @property
    def sessions(self) -> list[str]:
        return list(dict.fromkeys(erasure.session for erasure in self.erasures))

    def taken_from(self, record: SessionRecord) -> SessionRecord:
        # A stored command line has its secrets masked.
        said = {form.strip() for one in self.first_prompts for form in (one, masked(one))} - {""}

        def unquoted(command: list[str]) -> list[str]:
            return command[:1] + [
                word
                for word in command[1:]
                if not said & {word.strip(), word.partition("=")[2].strip()}
            ]

        typed = record.typed_agent
        typed = typed and replace(typed, command=unquoted(typed.command))
        return replace(
            record, command=unquoted(record.command), typed_agent=typed, topic="", task=""
        )

    def dumps(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def loads(cls, text: str) -> "Quotes":
        fields = json.loads(text)
        return cls(**fields | {"erasures": [Erasure(**one) for one in fields["erasures"]]})


def erase_quotes(database: Database, quotes: Quotes) -> None:
    """Erase them from the database's tables, its free pages and its write-ahead log."""
    with writing(database):
        named = "SELECT conversation FROM checkpoint UNION SELECT conversation FROM checkpoint_turn"
        for conversation in {id for (id,) in database.execute_sql(named)} & {*quotes.conversations}:
            erase_labels(database, conversation=conversation)
        for erasure in quotes.erasures:
            erase_words(database, erasure)
            erase_labels(database, **asdict(erasure))
        sessions = set(quotes.sessions)
        for record in load_sessions(database):
            if record.id in sessions and (unquoted := quotes.taken_from(record)) != record:
                save_session(database, unquoted)
    with explained(database):
        database.execute_sql("VACUUM")
        held_by_a_reader, _, _ = database.execute_sql("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if held_by_a_reader:
        raise StoreError(f"another program is reading {database.database}; end it, and try again")


def erase_from_copies(database: Path, quotes: Quotes) -> list[Path]:
    """Erase them from backups and set-aside databases. Returns the files where that failed."""
    failed = []
    for copy in copies_of(database):
        try:
            if damage_in(copy):
                failed.append(copy)
            # Opening upgrades it, and then the release that it is from could not read it.
            elif not is_older_copy_without(copy, len(MIGRATIONS), quotes.sessions):
                with closing(open_database(copy, MIGRATIONS, backed_up=False)) as opened:
                    _end_waits(opened, quotes.erasures)
                    erase_quotes(opened, quotes)
                Path(f"{copy}.lock").unlink(missing_ok=True)
        except (TermdeckError, OSError):
            failed.append(copy)
    return failed


def _end_waits(copy: Database, erasures: Sequence[Erasure]) -> None:
    """Mark as over the signals and prompts that were waiting when the copy was made.

    Erasing spares whatever still waits, but these have been answered or sent since.
    """

    def covered(session: str, moment: float) -> bool:
        return any(erasure.covers(session, moment) for erasure in erasures)

    with writing(copy):
        for signal, origin in load_signals(copy, limit=0):
            if covered(signal.session, signal.created_at):
                save_signal(copy, replace(signal, pending=False, decision="gone"), origin)
        over = [
            replace(prompt, status=PromptStatus.REMOVED)
            for prompt in load_prompts(copy)
            if prompt.status in WAITING
            and covered(prompt.session, prompt.sent_at or prompt.queued_at)
        ]
        save_prompts(copy, over)
