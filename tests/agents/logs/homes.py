"""A home folder with agents' logs in it: recorded ones, and ones made to order.

The `*-mishaps` recordings hold a denied command, a failed one, an edit, a denied edit, an
interrupted reply, an API error, a command typed by the user, and a compaction.
"""

import json
import sqlite3
import uuid
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from termdeck.agents.logs.formats import log_format

DATA = Path(__file__).parents[2] / "data" / "transcripts"
_SCHEMA = "opencode-schema"


class Home:
    def __init__(self, folder):
        self.folder = folder
        self.env = {"HOME": str(folder)}
        self.opencode_database = folder / ".local/share/opencode/opencode.db"

    def claude_log(self, id):
        return _made(self.folder / ".claude/projects/-tmp-demo-project" / f"{id}.jsonl")

    def codex_log(self, id):
        name = f"rollout-2026-12-25T03-07-06-{id}.jsonl"
        return _made(self.folder / ".codex/sessions/2026/12/25" / name)

    def ralph_log(self, id):
        return _made(self.folder / ".local/share/termdeck/ralph" / f"{id}.jsonl")

    def install(self, recording):
        """Returns the conversation's id."""
        if recording.startswith("opencode"):
            tables, rows = ((DATA / f"{name}.sql").read_text() for name in (_SCHEMA, recording))
            self.opencode(f"BEGIN; {tables} {rows} COMMIT;")
            return log_format("opencode").logs(self.env)[0].conversation
        data = (DATA / f"{recording}.jsonl").read_bytes()
        first = json.loads(data.splitlines()[0])
        id = first.get("sessionId") or first["payload"]["id"]
        (self.claude_log if "sessionId" in first else self.codex_log)(id).write_bytes(data)
        return id

    def opencode(self, script):
        with closing(sqlite3.connect(_made(self.opencode_database))) as database:
            database.executescript(script)

    def say(self, id, *records):
        """Append to a Claude log."""
        with self.claude_log(id).open("a") as file:
            file.writelines(line(record) for record in records)

    def read(self, format, id):
        """The entries as they end up, and the details."""
        reader = log_format(format)
        batches = list(reader.read(reader.locate(id, self.env)))
        entries = {entry.key: entry for batch in batches for entry in batch.entries}
        return list(entries.values()), batches[-1].details


def line(record):
    return json.dumps(record, separators=(",", ":")) + "\n"


def user(content, **fields):
    return _record("user", {"content": content}, **fields)


def assistant(content, id=None, usage=None, **fields):
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return _record("assistant", {"id": id, "content": blocks, "usage": usage}, **fields)


def call(id, name="Bash", **arguments):
    return assistant([{"type": "tool_use", "id": id, "name": name, "input": arguments}])


def result(id, text, **fields):
    return user([{"type": "tool_result", "tool_use_id": id, "content": text}], **fields)


def outline(entries):
    return [
        f"{entry.tool.status}: {entry.tool.subject}"
        if entry.tool
        else f"{entry.kind}: {entry.text}"
        for entry in entries
    ]


def _record(kind, message, at=None, **fields):
    when = datetime.now(UTC) if at is None else datetime.fromtimestamp(at, UTC)
    record = {"parentUuid": None, "type": kind, "uuid": str(uuid.uuid4()), "message": message}
    return record | {"timestamp": when.isoformat(), "cwd": "/tmp/demo/project"} | fields


def _made(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
