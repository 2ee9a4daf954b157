"""OpenCode's log, as version 1.19 writes it: one SQLite database for all conversations."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from termdeck.agents.logs.base import BATCH_BYTES, Batch, Env, Log, LogFormat, agent_folder
from termdeck.agents.logs.fields import Json, count, mapping, number, parse_object, string
from termdeck.agents.logs.tools import tool_call
from termdeck.core.conversation import Details, Entry, Kind, Status, ToolCall, Usage

_TAIL_MESSAGES = 400
_TYPICAL_MESSAGE_BYTES = 4096
_UNNAMED = "New session - "

# A session with a parent is a subagent's; a fork has none.
_SESSIONS = """
    SELECT s.id, s.time_updated, max(m.time_updated), count(m.id)
    FROM session s LEFT JOIN message m ON m.session_id = s.id
    WHERE s.parent_id IS NULL AND s.id >= ?1 AND s.id < ?1 || char(1114111) GROUP BY s.id
"""
_MESSAGES_FROM = """
    SELECT id, time_created, data FROM message
    WHERE session_id = ? AND (time_created, id) >= (?, ?) ORDER BY time_created, id
"""
_MESSAGE_FROM_END = """
    SELECT time_created, id FROM message WHERE session_id = ?
    ORDER BY time_created DESC, id DESC LIMIT 1 OFFSET ?
"""
_PARTS = "SELECT id, time_created, data FROM part WHERE message_id = ? ORDER BY id"


class OpenCodeLogs(LogFormat):
    def logs(self, env: Env, prefix: str = "") -> list[Log]:
        path = agent_folder(env, "XDG_DATA_HOME", ".local/share") / "opencode" / "opencode.db"
        try:
            with _opened(path) as database:
                rows = database.execute(_SESSIONS, (prefix,)).fetchall()
        except OSError:
            return []
        return [
            Log(
                id,
                path,
                modified_at=max(number(updated), number(last_message)) / 1000,
                size=messages * _TYPICAL_MESSAGE_BYTES,
                stamp=f"{updated}:{last_message}:{messages}",
            )
            for id, updated, last_message, messages in rows
        ]

    def read(self, log: Log, cursor: str = "") -> Iterator[Batch]:
        """Rows change as a reply streams in, so the cursor stays on the latest reply."""
        start = json.loads(cursor) if cursor else [0, ""]
        with _opened(log.path) as database:
            details = _details(database, log.conversation)
            entries: list[Entry] = []
            size = 0
            for id, created, data in database.execute(_MESSAGES_FROM, (log.conversation, *start)):
                message = parse_object(string(data))
                if message.get("role") == "assistant":
                    start = [created, id]
                    if size >= BATCH_BYTES:
                        yield Batch(entries, details, json.dumps(start))
                        entries, size = [], 0
                for key, time, part in database.execute(_PARTS, (id,)):
                    size += len(string(part))
                    entries += _part(key, number(time) / 1000, parse_object(string(part)), message)
                entries += _failure(id, number(created) / 1000, mapping(message.get("error")))
            yield Batch(entries, details, json.dumps(start))

    def tail(self, log: Log) -> str:
        with _opened(log.path) as database:
            row = database.execute(_MESSAGE_FROM_END, (log.conversation, _TAIL_MESSAGES)).fetchone()
        return json.dumps(row) if row else ""


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            database.text_factory = lambda raw: raw.decode(errors="replace")
            yield database
    except sqlite3.Error as error:
        raise OSError(str(error)) from error


def _details(database: sqlite3.Connection, conversation: str) -> Details:
    rows = database.execute("SELECT * FROM session WHERE id = ?", (conversation,))
    names = [column[0] for column in rows.description]
    session = dict(zip(names, rows.fetchone() or (), strict=False))
    title = string(session.get("title"))
    return Details(
        title="" if title.startswith(_UNNAMED) else title,
        folder=string(session.get("directory")),
        model=string(parse_object(string(session.get("model"))).get("id")),
        usage=Usage(
            count(session.get("tokens_input")),
            count(session.get("tokens_output")) + count(session.get("tokens_reasoning")),
            count(session.get("tokens_cache_read")),
            count(session.get("tokens_cache_write")),
            number(session.get("cost")) or None,
        ),
    )


def _part(key: str, time: float, part: Json, message: Json) -> Iterator[Entry]:
    if part.get("synthetic") or part.get("ignored") or message.get("summary") is True:
        return
    text = string(part.get("text"))
    match part.get("type"):
        case "text" if text.strip():
            kind = Kind.USER if message.get("role") == "user" else Kind.ASSISTANT
            yield Entry(key, kind, text, time)
        case "reasoning" if text.strip():
            yield Entry(key, Kind.THINKING, text, time)
        case "tool":
            yield Entry(key, Kind.TOOL, time=time, tool=_call(part))
        case "file":
            yield Entry(key, Kind.NOTICE, f"Attached {string(part.get('filename'))}", time)
        case "compaction":
            yield Entry(key, Kind.NOTICE, "Conversation compacted", time)


def _call(part: Json) -> ToolCall:
    state = mapping(part.get("state"))
    metadata, error = mapping(state.get("metadata")), string(state.get("error"))
    if state.get("status") == "completed":
        status = Status.FAILED if metadata.get("exit") else Status.OK
    elif state.get("status") != "error":
        status = Status.PENDING
    elif error.startswith(("The user rejected", "The user has specified a rule")):
        status = Status.DENIED
    else:
        status = Status.INTERRUPTED if error == "Tool execution aborted" else Status.FAILED
    call = tool_call(string(part.get("tool")), mapping(state.get("input")))
    return replace(
        call,
        subject=call.subject or string(state.get("title")),
        result=string(state.get("output")) or error,
        diff=string(metadata.get("diff")) or call.diff,
        status=status,
    )


def _failure(key: str, time: float, error: Json) -> Iterator[Entry]:
    if error.get("name") == "MessageAbortedError":
        yield Entry(key, Kind.NOTICE, "Interrupted", time)
    elif error:
        reason = string(mapping(error.get("data")).get("message")) or string(error.get("name"))
        yield Entry(key, Kind.ERROR, reason, time)
