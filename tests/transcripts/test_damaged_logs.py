"""Real records, spoiled at random, go through the readers and the index to the screen."""

import copy
import json
import os
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from termdeck.agents.logs.formats import log_format
from termdeck.transcripts.export import as_json, as_markdown
from termdeck.transcripts.sources import AgentLog
from termdeck.ui.text.transcript import entry_lines, header_lines
from tests.agents.logs.homes import DATA, outline
from tests.harness.fuzzing import seeds

pytestmark = [pytest.mark.fuzz, pytest.mark.parametrize("seed", seeds(1))]

NESTED = "nested here"
ODD = [
    *(None, True, -1, 0.5, 9e13, 1e400, float("nan"), 10**30, "", "\ud800", "\0", "{}", "{0}"),
    *("0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59Z", "<bash-stdout>", [], [1], {}, NESTED),
]


def places(value):
    """Each container in `value`, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def spoiled(line, chance):
    if chance.random() < 0.15:
        return chance.choice([line[: chance.randrange(len(line))], "", "[]", '{"type": "new"}'])
    record = json.loads(line)
    for _ in range(chance.choice([1, 1, 4])):
        if found := list(places(record)):
            container, key = chance.choice(found)
            odd = copy.deepcopy(ODD)  # A later round may change the list or object that is chosen.
            container[key] = chance.choice([*odd, [container[key]], {"text": container[key]}])
            if chance.random() < 0.2:
                del container[key]
    # Around the depth at which Python's stack gives out.
    depth = chance.choice([50, chance.randrange(850, 1000), 100_000])
    return json.dumps(record).replace(f'"{NESTED}"', "[" * depth + "]" * depth)


def ralph_records():
    yield {"type": "start", "workspace": "/tmp/demo/project", "model": "mock"}
    for turn, status in enumerate(("ok", "failed", "denied")):
        arguments = json.dumps({"path": "a.txt", "content": "one"})
        calls = [{"id": f"{turn}{n}", "name": "write_file", "arguments": arguments} for n in "ab"]
        yield {"type": "prompt", "text": "write it"}
        yield {"type": "reply", "text": "Writing.", "calls": calls, "usage": {"input": 9}}
        for call in calls:
            yield {"type": "result", "call": call["id"], "status": status, "text": status}
        yield {"type": "end", "outcome": "done", "text": "Written."}


def recorded(format):
    if format == "ralph":
        return [json.dumps(one | {"time": 1e9 + n}) for n, one in enumerate(ralph_records())]
    return (DATA / f"{format}-mishaps.jsonl").read_text().splitlines()


def log_of(home, format, id):
    return getattr(home, f"{format}_log")(id)


def read(home, format, lines):
    log_of(home, format, "c").write_text("".join(f"{line}\n" for line in lines))
    return home.read(format, "c")[0]


def indexed(transcripts, format, id):
    """Its entries, once they have been shown and exported too."""
    transcripts.refresh([AgentLog(format, id)])
    conversation = transcripts.resolve(id)
    tree = transcripts.tree(conversation.id)
    entries = [node.entry for node in tree]
    assert header_lines(conversation, 80)
    assert "".join(as_markdown(conversation, tree)).encode()
    exported = json.loads("".join(as_json(conversation, tree)), parse_constant=pytest.fail)
    assert len(exported["entries"]) == sum(not node.depth for node in tree)
    for entry in entries:
        assert list(entry_lines(entry, 80, unfolded=True))
    return entries


@pytest.mark.parametrize("format", ["claude", "codex", "ralph"])
def test_one_bad_record_loses_nothing_else(home, format, seed):
    chance, lines = random.Random(seed), recorded(format)
    whole = read(home, format, lines)
    for at in chance.sample(range(len(lines)), 12):
        before, after = lines[:at], lines[at + 1 :]
        others = [entry for entry in read(home, format, before + after) if entry in whole]
        bad = spoiled(lines[at], chance)
        found = read(home, format, [*before, bad, *after])
        assert [entry for entry in found if entry in others] == others, bad[:2000]


@pytest.mark.parametrize("format", ["claude", "codex", "ralph"])
def test_indexing_bit_by_bit_equals_indexing_at_once(home, transcripts, format, seed):
    chance = random.Random(seed)
    lines = [spoiled(line, chance) if chance.random() < 0.4 else line for line in recorded(format)]
    data = "".join(f"{line}\n" for line in lines).encode()
    line_ends = [at for at, byte in enumerate(data) if byte == ord("\n")]
    cuts = sorted([*chance.sample(range(len(data)), 5), *chance.sample(line_ends, 5)])
    cuts.insert(chance.randrange(len(cuts)), chance.randrange(len(data)))  # It may shrink, too.
    for id, ends in (("parts", [*cuts, len(data)]), ("whole", [len(data)])):
        for end in ends:
            log_of(home, format, id).write_bytes(data[:end])
            os.utime(log_of(home, format, id), (1e9, 1e9))
            transcripts.refresh([AgentLog(format, id)])
    assert indexed(transcripts, format, "parts") == indexed(transcripts, format, "whole")
    parts, whole = (transcripts.resolve(id) for id in ("parts", "whole"))
    assert (parts.turns, parts.details.folder) == (whole.turns, whole.details.folder)


def test_bad_rows_of_opencode_lose_nothing_else(home, transcripts, seed):
    chance, id = random.Random(seed), home.install("opencode-mishaps")
    whole, _ = home.read("opencode", id)
    touched = set()
    with closing(sqlite3.connect(home.opencode_database)) as database, database:
        for table in ("part", "message"):
            rows = database.execute(f"SELECT id, data, time_created FROM {table}").fetchall()
            for key, data, time in chance.sample(rows, 6):
                if table == "part":
                    time = chance.choice([0, -1, 9e13, 1e300, "soon"])
                change = f"UPDATE {table} SET data = ?, time_created = ? WHERE id = ?"
                database.execute(change, (spoiled(data, chance), time, key))
                parts = database.execute("SELECT id FROM part WHERE message_id = ?", (key,))
                touched.update([key], *parts)
    found = indexed(transcripts, "opencode", id)
    assert outline(entry for entry in found if entry.key not in touched) == outline(
        entry for entry in whole if entry.key not in touched
    )
    assert log_format("opencode").summary(id, home.env).prompts


@pytest.mark.parametrize("recording", ["claude-subagents", "codex-subagents", "codex-rewinds"])
def test_spoiled_subagents_and_rewinds_leave_every_entry_in_reach(
    home, transcripts, recording, seed
):
    chance, id, format = random.Random(seed), home.install(recording), recording.split("-")[0]
    for file in sorted(filter(Path.is_file, home.folder.glob(f".{format}/**/*"))):
        first, *rest = file.read_text().splitlines()
        # A conversation whose first record is spoiled may pass for a subagent's, and be hidden.
        lines = [first] if rest else [spoiled(first, chance)]
        lines += (spoiled(line, chance) if chance.random() < 0.3 else line for line in rest)
        file.write_text("".join(f"{line}\n" for line in lines))
    transcripts.refresh([AgentLog(format, id)])
    conversation, tree = transcripts.resolve(id), transcripts.tree(id)
    assert sorted(node.entry.position for node in tree) == list(conversation.positions)
    assert json.loads("".join(as_json(conversation, tree)))["entries"]
    assert "".join(as_markdown(conversation, tree)).encode()
    assert log_format(format).summary(id, home.env).prompts
