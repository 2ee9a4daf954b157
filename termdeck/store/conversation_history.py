"""Which conversations each session has had, and from when.

It outlives the session's record, as the signals and checkpoints that quote them do.
"""

from termdeck.store.database import Database, explained
from termdeck.store.documents import DocumentRow, load_document, save_document

Switches = list[tuple[str, float]]
"""Each conversation that a session switched to, and when. An empty id means that it had none."""

_PREFIX = "conversations:"


def note_switch(database: Database, session: str, conversation: str, time: float) -> None:
    switches = load_document(database, _PREFIX + session) or []
    if conversation != (switches[-1][0] if switches else ""):
        save_document(database, _PREFIX + session, [*switches, (conversation, time)])


def load_switches(database: Database) -> dict[str, Switches]:
    """The switches of every session, by its id."""
    with explained(database):
        rows = DocumentRow.select().where(DocumentRow.name.startswith(_PREFIX)).execute(database)
        return {row.name.removeprefix(_PREFIX): list(map(tuple, row.content)) for row in rows}
