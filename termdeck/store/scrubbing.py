"""Mask the secrets that a database holds from before, in any released format."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from termdeck.core.secrets import masked, masked_json, masked_words
from termdeck.core.signal import TEXTS, recorded_text
from termdeck.store.database import Database, explained, writing
from termdeck.store.prompts import WAITING
from termdeck.store.runs import Json, recorded_run, recorded_step

Storable = Callable[[Mapping[str, str]], dict[str, str]]
"""The part of an environment that may stay on disk."""

_PLAIN_TEXT = ("failure", "label")
"""The other columns here hold JSON."""


def scrub(database: Database, storable: Storable) -> None:
    changed = False
    with explained(database):
        for table, column, rows, clean in _places(storable):
            if column in (one.name for one in database.get_columns(table)):
                changed |= _rewrite(database, table, column, rows, clean)
        if changed:  # The old bytes are still in the free pages and the write-ahead log.
            database.execute_sql("VACUUM")
            database.execute_sql("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()


def _places(storable: Storable) -> Iterator[tuple[str, str, str, Callable[[Any], Any]]]:
    """Each table, column and condition on its rows, with what to make of a value."""

    def typed_agent(agent: Json) -> Json:
        return agent | {"command": masked_words(agent["command"]), "env": storable(agent["env"])}

    sent = f"status NOT IN ({', '.join(repr(status.value) for status in WAITING)})"
    done_goals = (
        "run IN (SELECT id FROM run WHERE json_extract(run.content, '$.status') = 'completed'"
        " AND json_extract(run.content, '$.plan_file') = '')"
    )
    yield "session", "command", "1", masked_words
    yield "session", "env", "1", storable
    yield "session", "failure", "1", masked
    yield "session", "typed_agent", "typed_agent != 'null'", typed_agent
    yield "session_note", "content", "kind = 'guest'", typed_agent
    yield "signal", "content", "1", _signal
    yield "prompt", "text", sent, masked
    yield "prompt", "reply", "1", masked
    yield "prompt", "problem", "1", masked
    yield "checkpoint", "label", "1", masked
    yield "checkpoint_turn", "label", "1", masked
    yield "run", "content", "1", lambda run: recorded_run(run) | {"env": storable(run["env"])}
    yield "run_plan", "content", done_goals, masked_json
    yield "run_step", "content", "1", recorded_step
    yield "decision", "text", "1", masked
    yield "document", "content", "name = 'api-runs'", masked_json


def _signal(signal: Json) -> Json:
    clean = signal | {name: recorded_text(signal[name]) for name in TEXTS if name in signal}
    clean["choices"] = masked_json(signal["choices"])
    return signal if clean == signal else clean | {"complete": False}


def _rewrite(
    database: Database, table: str, column: str, rows: str, clean: Callable[[Any], Any]
) -> bool:
    changes = []
    with writing(database):
        query = f'SELECT rowid, "{column}" FROM "{table}" WHERE {rows}'
        for row, stored in database.execute_sql(query):
            value = stored if column in _PLAIN_TEXT else json.loads(stored)
            if (cleaned := clean(value)) != value:
                changes.append((cleaned if column in _PLAIN_TEXT else json.dumps(cleaned), row))
        for change in changes:
            database.execute_sql(f'UPDATE "{table}" SET "{column}" = ? WHERE rowid = ?', change)
    return bool(changes)
