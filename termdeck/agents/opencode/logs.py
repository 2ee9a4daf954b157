"""OpenCode's log: one SQLite database for all conversations, with a session for each subagent."""

import json
import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, field, replace
from pathlib import Path

from termdeck.agents.logs.base import (
    BATCH_BYTES,
    Batch,
    ConversationState,
    Env,
    Log,
    LogFormat,
    agent_folder,
    in_subagent,
    rewind_notice,
    subagent_call,
)
from termdeck.agents.logs.fields import Json, count, mapping, number, parse_object, seconds, string
from termdeck.agents.opencode import log_parts
from termdeck.agents.request import subagent_name
from termdeck.core.conversation import Charge, Details, Entry, EntryKind, Rewind, Usage
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.files import sqlite_uri
from termdeck.core.gauges import ContextUse

_TAIL_MESSAGES = 400
_PROMPTS_REMEMBERED = 500
_TYPICAL_MESSAGE_BYTES = 4096
_UNNAMED = "New session - "
_SUBAGENT_TITLE = re.compile(r"(.*) \(@(.+) subagent\)")

# A session with a parent is a subagent's; a fork has none.
_CONVERSATIONS = """
    WITH RECURSIVE family (root, id, updated) AS (
        SELECT id, id, time_updated FROM session
        WHERE parent_id IS NULL AND id >= ?1 AND id < ?1 || char(1114111)
        UNION ALL
        SELECT root, s.id, s.time_updated FROM family f JOIN session s ON s.parent_id = f.id
    )
    SELECT root, max(updated), max(m.time_updated), count(m.id)
    FROM family f LEFT JOIN message m ON m.session_id = f.id GROUP BY root
"""
_FAMILY = """
    WITH RECURSIVE family (id, depth) AS (
        SELECT id, 0 FROM session WHERE id = ? AND parent_id IS NULL
        UNION ALL
        SELECT s.id, depth + 1 FROM family f JOIN session s ON s.parent_id = f.id
    )
    SELECT s.*, (SELECT max(time_updated) FROM message WHERE session_id = s.id) AS written
    FROM family f JOIN session s ON s.id = f.id ORDER BY depth, s.time_created
"""
_MESSAGES_FROM = """
    SELECT id, time_created, data FROM message
    WHERE session_id = ? AND (time_created, id) >= (?, ?) ORDER BY time_created, id
"""
_MESSAGE_FROM_END = """
    SELECT time_created, id FROM message WHERE session_id = ?
    ORDER BY time_created DESC, id DESC LIMIT 1 OFFSET ?
"""
# A fork's copies of its parent's messages keep their times, and are in its totals.
_INHERITED = """
    SELECT total(json_extract(data, '$.tokens.input')) AS tokens_input,
        total(json_extract(data, '$.tokens.output')) AS tokens_output,
        total(json_extract(data, '$.tokens.reasoning')) AS tokens_reasoning,
        total(json_extract(data, '$.tokens.cache.read')) AS tokens_cache_read,
        total(json_extract(data, '$.tokens.cache.write')) AS tokens_cache_write,
        total(json_extract(data, '$.cost')) AS cost
    FROM message WHERE session_id = ? AND time_created < ? AND json_valid(data)
"""
_PARTS = "SELECT id, time_created, data FROM part WHERE message_id = ? ORDER BY id"


class OpenCodeLogs(LogFormat):
    """No file can carry a conversation away, since only OpenCode may write to its database."""

    folder_variables = ("XDG_DATA_HOME",)
    other_variables = ("OPENCODE_DB",)
    stamps_every_change = False
    """A reply's parts change with no trace in its message."""

    def logs(self, env: Env, prefix: str = "") -> list[Log]:
        found: list[Log] = []
        for path in _databases(env):
            with suppress(OSError), _opened(path) as database:
                found += (
                    Log(
                        id,
                        path,
                        modified_at=max(number(updated), number(last_message)) / 1000,
                        size=messages * _TYPICAL_MESSAGE_BYTES,
                        stamp=f"{updated}:{last_message}:{messages}",
                    )
                    for id, updated, last_message, messages in database.execute(
                        _CONVERSATIONS, (prefix,)
                    )
                )
        return found

    def read(self, log: Log, cursor: str = "") -> Iterator[Batch]:
        with _opened(log.path) as database:
            yield from _DatabasePass(database, log.conversation, cursor).batches()

    def tail(self, log: Log) -> str:
        with _opened(log.path) as database:
            row = database.execute(_MESSAGE_FROM_END, (log.conversation, _TAIL_MESSAGES)).fetchone()
        return json.dumps(asdict(_DatabaseCursor({log.conversation: list(row)}))) if row else ""

    def folder(self, cwd: str, env: Env) -> Path:
        return _folder(env)

    def relocate(self, conversation: str, cwd: str, program: Sequence[str], env: Env) -> None:
        from termdeck.agents.opencode.relocating import import_in

        def is_there() -> bool:
            log = self.locate(conversation, env)
            folder = next(self.read(log)).details.folder if log else cwd
            return os.path.realpath(folder) == os.path.realpath(cwd)

        if not is_there():
            import_in(cwd, conversation, program, env)
            if not is_there():
                raise TermdeckError(f"OpenCode did not move the conversation to {cwd}; upgrade it")


def _folder(env: Env) -> Path:
    return agent_folder(env, "XDG_DATA_HOME", ".local/share") / "opencode"


def _databases(env: Env) -> list[Path]:
    """A build of another release channel keeps one of its own, `opencode-CHANNEL.db`."""
    folder = _folder(env)
    chosen = folder / (env.get("OPENCODE_DB") or "opencode.db")
    return sorted({chosen, folder / "opencode.db", *folder.glob("opencode-*.db")})


@dataclass
class _DatabaseCursor:
    starts: dict[str, list[object]] = field(default_factory=dict)
    """By session, its latest reply. Rows change as that streams in, so it is read again."""
    calls: dict[str, str] = field(default_factory=dict)
    """By subagent's session, the key of the call that started it."""
    running: dict[str, float] = field(default_factory=dict)
    settled: dict[str, object] = field(default_factory=dict)
    """For each subagent that has ended, when its session was last written to."""
    prompts: dict[str, str] = field(default_factory=dict)
    """The keys of the latest prompts, by message."""
    interrupted: bool = False
    compacted_at: float = 0
    denied_at: float = 0
    context_tokens: int = 0


class _DatabasePass:
    """One pass over what is new in a conversation and in its subagents."""

    def __init__(self, database: sqlite3.Connection, conversation: str, cursor: str) -> None:
        self._database, self._conversation = database, conversation
        self._cursor = _DatabaseCursor(**json.loads(cursor)) if cursor else _DatabaseCursor()
        rows = database.execute(_FAMILY, (conversation,))
        names = [column[0] for column in rows.description]
        self._sessions = [dict(zip(names, row, strict=True)) for row in rows]
        usage = sum(map(self._own_usage, self._sessions), Usage())
        self._details = replace(_details(next(iter(self._sessions), {})), usage=usage)
        self._entries: list[Entry] = []
        self._rewinds: list[Rewind] = []
        self._ends: dict[str, float] = {}
        self._charges: dict[str, Charge] = {}
        self._size = 0

    def _own_usage(self, session: Json) -> Usage:
        rows = self._database.execute(_INHERITED, (session["id"], session.get("time_created")))
        inherited = zip((column[0] for column in rows.description), rows.fetchone(), strict=True)
        return _usage(
            {name: round(number(session.get(name)) - part, 9) for name, part in inherited}
        )

    def batches(self) -> Iterator[Batch]:
        self._find_undone_turns()
        for session in self._sessions:
            if session["id"] == self._conversation or self._is_unsettled(session):
                yield from self._read_session(session)
        yield self._batch()

    def _batch(self) -> Batch:
        cursor = self._cursor
        running = {cursor.calls[session]: at for session, at in cursor.running.items()}
        context = ContextUse(cursor.context_tokens)
        state = ConversationState(
            cursor.interrupted, cursor.compacted_at, cursor.denied_at, running, context
        )
        dumped = json.dumps(vars(cursor))
        batch = Batch(
            self._entries, self._details, dumped, 0, self._rewinds, state, self._ends, self._charges
        )
        self._entries, self._rewinds, self._ends, self._charges, self._size = [], [], {}, {}, 0
        return batch

    def _find_undone_turns(self) -> None:
        """The prompt that follows an undo deletes the turns that it took back."""
        prompts, undone = self._cursor.prompts, []
        for message in reversed(list(prompts)):
            if self._database.execute("SELECT 1 FROM message WHERE id = ?", (message,)).fetchone():
                break
            undone.append(prompts.pop(message))
        if undone and self._sessions:
            notice = rewind_notice(undone[-1], len(undone), _written_at(self._sessions[0]))
            self._entries.append(notice)
            self._rewinds.append(Rewind(undone[-1], notice.key))

    def _is_unsettled(self, session: Json) -> bool:
        """Whether a subagent has news. One with no message is skipped: no call names it yet."""
        return session["written"] not in (None, self._cursor.settled.get(session["id"]))

    def _read_session(self, session: Json) -> Iterator[Batch]:
        cursor, id = self._cursor, session["id"]
        is_subagent, name = id != self._conversation, _name_of(session)
        if is_subagent and id not in cursor.calls:
            call = subagent_call(id, name, number(session.get("time_created")) / 1000)
            cursor.calls[id] = call.key
            self._entries.append(call)
        start, ended = cursor.starts.get(id, [0, ""]), True
        for key, created, data in self._database.execute(_MESSAGES_FROM, (id, *start)):
            message = parse_object(string(data))
            if message.get("role") == "assistant":
                cursor.starts[id] = [created, key]
                if self._size >= BATCH_BYTES:
                    yield self._batch()
                charge = _charge(message, number(created) / 1000)
                if charge.usage.tokens and number(created) >= number(session.get("time_created")):
                    self._charges[key] = charge
            entries, parts = self._read_message(key, number(created) / 1000, message)
            if is_subagent:
                entries = [in_subagent(entry, name, cursor.calls[id]) for entry in entries]
                ended = log_parts.ends_turn(message, parts)
            else:
                self._note_state(key, message, parts, entries)
            self._entries += entries
        if is_subagent and ended:
            cursor.running.pop(id, None)
            cursor.settled[id] = session["written"]
        elif is_subagent:
            cursor.running[id] = _written_at(session)

    def _read_message(self, id: str, time: float, message: Json) -> tuple[list[Entry], list[Json]]:
        entries: list[Entry] = []
        parts = []
        for key, created, data in self._database.execute(_PARTS, (id,)):
            self._size += len(string(data))
            parts.append(part := parse_object(string(data)))
            entries += log_parts.part_entries(key, number(created) / 1000, part, message)
            self._cursor.denied_at = max(self._cursor.denied_at, log_parts.denied_at(part))
            if ended_at := log_parts.ended_at(part):
                self._ends[key] = ended_at
            if subagent := log_parts.subagent_of(part):
                self._cursor.calls.setdefault(subagent, key)
        return [*entries, *log_parts.failure_entries(id, time, message)], parts

    def _note_state(self, id: str, message: Json, parts: list[Json], said: list[Entry]) -> None:
        cursor = self._cursor
        cursor.interrupted = log_parts.cuts_turn_short(message, parts)
        cursor.context_tokens = log_parts.usage_in(message).tokens or cursor.context_tokens
        if message.get("summary") is True and not message.get("error"):
            cursor.context_tokens = 0
            completed = number(mapping(message.get("time")).get("completed")) / 1000
            cursor.compacted_at = completed or cursor.compacted_at
        if prompt := next((entry for entry in said if entry.kind is EntryKind.USER), None):
            cursor.prompts[id] = prompt.key
            if len(cursor.prompts) > _PROMPTS_REMEMBERED:
                del cursor.prompts[next(iter(cursor.prompts))]


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(sqlite_uri(path, "ro"), uri=True)) as database:
            database.text_factory = lambda raw: raw.decode(errors="replace")
            # One snapshot, in which a subagent that has begun is already named by its call.
            database.execute("BEGIN")
            yield database
    except sqlite3.Error as error:
        raise OSError(str(error)) from error


def _details(session: Json) -> Details:
    title = string(session.get("title"))
    return Details(
        title="" if title.startswith(_UNNAMED) else title,
        folder=string(session.get("directory")),
        model=string(parse_object(string(session.get("model"))).get("id")),
    )


def _usage(session: Json) -> Usage:
    return Usage(
        count(session.get("tokens_input")),
        count(session.get("tokens_output")) + count(session.get("tokens_reasoning")),
        count(session.get("tokens_cache_read")),
        count(session.get("tokens_cache_write")),
        number(session.get("cost")) or None,
    )


def _charge(message: Json, time: float) -> Charge:
    time = seconds(number(mapping(message.get("time")).get("completed")) / 1000) or time
    return Charge(time, string(message.get("modelID")), log_parts.usage_in(message))


def _written_at(session: Json) -> float:
    return number(session["written"]) / 1000


def _name_of(session: Json) -> str:
    title = string(session.get("title"))
    named = _SUBAGENT_TITLE.fullmatch(title)
    return subagent_name(named[2], named[1]) if named else title or "subagent"


LOGS = OpenCodeLogs()
