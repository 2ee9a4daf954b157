"""Which conversations the sessions have had open, and when. No two stints of one overlap."""

from collections.abc import Mapping
from dataclasses import asdict, field

import peewee

from termdeck.core.dataclass import dataclass
from termdeck.core.spending import Bill
from termdeck.store.database import Database
from termdeck.store.fields import JsonField
from termdeck.store.rows import put_row, rows_where


@dataclass
class ConversationStint:
    """A stretch of time in which one session had one conversation open."""

    conversation: str
    began_at: float
    session: str
    agent: str
    log_format: str
    log_home: Mapping[str, str] = field(default_factory=dict)
    folder: str = ""
    ended_at: float | None = None
    bills: tuple[Bill, ...] = ()
    """What the agent itself says that it spent. There is one a day for each of its counts."""
    settled: bool = False
    """It has ended, and the ledger has all of it."""

    @property
    def source(self) -> str:
        """Its name in the ledger."""
        return f"conversation {self.conversation} from {self.began_at!r}"


class StintRow(peewee.Model):
    conversation = JsonField()
    began_at = peewee.FloatField()
    settled = peewee.BooleanField()
    content = JsonField()

    class Meta:
        table_name = "stint"
        primary_key = peewee.CompositeKey("conversation", "began_at")


def save_stint(database: Database, stint: ConversationStint) -> None:
    keys = {"conversation": stint.conversation, "began_at": stint.began_at}
    put_row(database, StintRow, keys | {"settled": stint.settled, "content": asdict(stint)})


def unsettled_stints(database: Database) -> list[ConversationStint]:
    return _stints(database, settled=False)


def stints_of(database: Database, conversation: str) -> list[ConversationStint]:
    return _stints(database, conversation=conversation)


def _stints(database: Database, **equal: object) -> list[ConversationStint]:
    """The earliest first."""
    stored = (row["content"] for row in rows_where(database, StintRow, equal, "began_at"))
    return [
        ConversationStint(**one | {"bills": tuple(Bill(**bill) for bill in one["bills"])})
        for one in stored
    ]
