"""A home folder with agents' logs in it: recorded ones, and ones made to order.

The `*-mishaps` recordings hold a denied command, a failed one, an edit, a denied edit, an
interrupted reply, an API error, a command typed by the user, and a compaction.

A recording that is a folder holds all the files of its conversations, less the agent's own
instructions to the model.
"""

import json
import sqlite3
import uuid
from contextlib import closing
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path

from termdeck.agents.logs.compressed import zstd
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

    def install(self, recording, until=None):
        """Returns the conversation's id. A folder can be had as it was `until` an ISO time."""
        if (DATA / recording).is_dir():
            return self._install_folder(recording, until)
        if recording.startswith("opencode"):
            self.opencode_database.unlink(missing_ok=True)
            tables, rows = ((DATA / f"{name}.sql").read_text() for name in (_SCHEMA, recording))
            self.opencode(f"BEGIN; {tables} {rows} COMMIT;")
            return log_format("opencode").logs(self.env)[0].conversation
        data = (DATA / f"{recording}.jsonl").read_bytes()
        first = json.loads(data.splitlines()[0])
        id = first.get("sessionId") or first["payload"]["id"]
        (self.claude_log if "sessionId" in first else self.codex_log)(id).write_bytes(data)
        return id

    def _install_folder(self, recording, until):
        format = recording.split("-")[0]
        top = (self.claude_log if format == "claude" else self.codex_log)("").parent
        if format == "codex":
            top = top.with_name("31")
        for file in filter(Path.is_file, (DATA / recording).rglob("*")):
            lines = file.read_text().splitlines(keepends=True)
            if written := "".join(takewhile(lambda one: not until or _time(one) <= until, lines)):
                target = _made(top / file.relative_to(DATA / recording))
                if not target.exists() or target.read_text() != written:
                    target.write_text(written)
        logs = sorted(log_format(format).logs(self.env), key=lambda log: log.path.name)
        return logs[0].conversation if logs else None

    def opencode(self, script):
        with closing(sqlite3.connect(_made(self.opencode_database))) as database:
            database.executescript(script)

    def say(self, id, *records):
        """Append to a Claude log."""
        self.write(self.claude_log(id), *records)

    def subagent(self, id, agent, *records, **meta):
        """Append to the log of a Claude subagent."""
        log = _made(self.claude_log(id).with_suffix("") / "subagents" / f"agent-{agent}.jsonl")
        self.write(log, *(record | {"isSidechain": True} for record in records))
        if meta:
            self.write(log.with_suffix(".meta.json"), meta)

    def write(self, path, *records):
        with path.open("a") as file:
            file.writelines(line(record) for record in records)

    def read(self, format, id):
        """The entries as they end up, and the details."""
        reader = log_format(format)
        batches = list(reader.read(reader.locate(id, self.env)))
        entries = {entry.key: entry for batch in batches for entry in batch.entries}
        return list(entries.values()), batches[-1].details


def times(recording, containing=""):
    """When each record of a folder was written, or each that has this text, in order."""
    files = filter(Path.is_file, (DATA / recording).rglob("*"))
    lines = (one for file in files for one in file.read_text().splitlines() if containing in one)
    return sorted({*map(_time, lines)} - {""})


def _time(line):
    return json.loads(line).get("timestamp", "")


def tree_outline(transcripts, id):
    """Like `outline`, of an indexed conversation: indented by depth, and marked if rewound."""
    return [
        "  " * node.depth + ("~" if node.entry.rewound else "") + outline([node.entry])[0]
        for node in transcripts.tree(id)
    ]


def compress(path):
    """As Codex does to an old log. Returns the new path."""
    target = path.with_name(f"{path.name}.zst")
    target.write_bytes(zstd.compress(path.read_bytes()))
    path.unlink()
    return target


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


def stored(transcripts, id):
    """An indexed conversation's entries, in reading order."""
    return [node.entry for node in transcripts.tree(id)]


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
