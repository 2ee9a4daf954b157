"""What holds for every format, on logs that the real programs wrote."""

import pytest

from termdeck.agents.logs import jsonl
from termdeck.agents.logs.formats import log_format
from termdeck.core.conversation import EntryKind, ToolStatus
from termdeck.core.errors import TermdeckError
from tests.agents.logs.homes import outline

# Of six requests, only Claude Code records the one that names the conversation.
_LOGGED = {"claude": 6, "codex": 5, "opencode": 5}

every_format = pytest.mark.parametrize("name", ["claude", "codex", "opencode"])
line_formats = pytest.mark.parametrize("name", ["claude", "codex"])


@every_format
def test_three_turns_read_the_same_from_every_agent(home, name):
    entries, details = home.read(name, home.install(name))
    assert outline(entries) == [
        "user: RUN: echo hello | tee notes.txt\nSAY: Wrote notes.txt.",
        "ok: echo hello | tee notes.txt",
        "assistant: Wrote notes.txt.",
        'user: WRITE: /tmp/demo/project/hello.py print("hello")\nSAY: Added **hello.py**.',
        "ok: /tmp/demo/project/hello.py",
        "assistant: Added **hello.py**.",
        "user: SAY: Goodbye.",
        "assistant: Goodbye.",
    ]
    assert entries[1].tool.result.strip() == "hello"
    assert entries[4].tool.diff.endswith('@@ -0,0 +1,1 @@\n+print("hello")\n')
    assert all(1798168000 < entry.time < 1798168100 for entry in entries)
    assert details.folder == "/tmp/demo/project"
    assert (details.usage.input, details.usage.output) == (1200 * _LOGGED[name], 80 * _LOGGED[name])
    assert details.usage.cost_usd == pytest.approx({"claude": 0.0384, "opencode": 0.024}.get(name))


@every_format
def test_mishaps(home, name):
    entries, _ = home.read(name, home.install(f"{name}-mishaps"))
    assert outline(entry for entry in entries if entry.tool) == [
        "denied: touch denied",
        "failed: echo oops; exit 3",
        "ok: /tmp/demo/project/a.txt",
        # Codex does not tell a denied edit from an interrupted one.
        f"{'interrupted' if name == 'codex' else 'denied'}: /tmp/demo/project/b.txt",
        "ok: echo typed",
    ]
    prompts = [entry.text.split(":")[0] for entry in entries if entry.kind is EntryKind.USER]
    assert prompts[:7] == ["RUN", "RUN", "WRITE", "WRITE", "SLOW", "FAIL", "SAY"]
    [error] = [entry.text for entry in entries if entry.kind is EntryKind.ERROR]
    assert error.endswith("Scripted failure 400")
    assert {"notice: Interrupted", "notice: Conversation compacted"} <= set(outline(entries))
    assert [entry.tool for entry in entries if entry.tool][3].diff.endswith("+two\n")


@every_format
def test_find_and_summary(home, name):
    reader = log_format(name)
    assert reader.summary("nobody", home.env) is None
    id = home.install(name)
    assert reader.find(id[:29], home.env) == id
    assert [reader.find(text, home.env) for text in ("", "zz", "*", "../*", "%")] == [None] * 5
    first = reader.summary(id, home.env)
    for summary in (first, reader.summary(id, home.env, first)):
        assert (summary.last_prompt, summary.last_reply) == ("SAY: Goodbye.", "Goodbye.")
        assert (summary.prompts, summary.pending) == (3, {})
        assert summary.usage.tokens == 1280 * _LOGGED[name]


@pytest.mark.parametrize(
    ("name", "variable", "folder"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", ".claude"),
        ("codex", "CODEX_HOME", ".codex"),
        ("opencode", "XDG_DATA_HOME", ".local/share"),
    ],
)
def test_a_variable_moves_the_logs(home, name, variable, folder):
    id = home.install(name)
    moved = (home.folder / folder).rename(home.folder / "else [where]?#")
    assert log_format(name).find(id, home.env) is None
    assert log_format(name).find(id, home.env | {variable: str(moved)}) == id


@line_formats
def test_reading_as_it_is_written_equals_reading_it_whole(home, name):
    id, reader = home.install(f"{name}-mishaps"), log_format(name)
    whole, details = home.read(name, id)
    log = reader.locate(id, home.env)
    data, cursor, entries = log.path.read_bytes(), "", {}
    for end in [*range(0, len(data), 311), len(data)]:
        log.path.write_bytes(data[:end])
        for batch in reader.read(log, cursor):
            entries |= {entry.key: entry for entry in batch.entries}
            cursor = batch.cursor
    assert (list(entries.values()), batch.details.usage) == (whole, details.usage)


@line_formats
def test_the_call_that_waits_for_approval_is_pending(home, name):
    id, reader = home.install(f"{name}-mishaps"), log_format(name)
    path = reader.locate(id, home.env).path
    lines = path.read_text().splitlines(keepends=True)
    asked = next(n for n, text in enumerate(lines) if "tool_use" in text or "tool_call" in text)
    path.write_text("".join(lines[: asked + 1]))
    waiting = reader.summary(id, home.env)
    [call] = waiting.pending.values()
    assert (call.subject, call.status) == ("touch denied", ToolStatus.PENDING)
    path.write_text("".join(lines))
    assert reader.summary(id, home.env, waiting).pending == {}


@line_formats
def test_the_summary_of_a_long_log_reads_its_tail(home, name, monkeypatch):
    monkeypatch.setattr(jsonl, "TAIL_BYTES", 8000)
    summary = log_format(name).summary(home.install(name), home.env)
    assert (summary.last_reply, summary.whole) == ("Goodbye.", False)
    assert summary.prompts < 3


@line_formats
@pytest.mark.parametrize(
    "damage",
    [
        lambda lines: [b"\xef\xbb\xbf", *(text.replace(b"\n", b"\r\n") for text in lines)],
        lambda lines: [*lines[:9], b'{"type":"new"}\n[1]\n\n\xff\0\0\n', *lines[9:]],
        lambda lines: [*lines[:9], b"[" * 100_000 + b"\n", *lines[9:]],
        lambda lines: [*lines, lines[5][:70]],
        lambda lines: [*lines[:-1], lines[-1].rstrip()],
        lambda lines: [lines[0], *(b'{"type":"cut o' + text for text in lines[1:-5]), *lines[-5:]],
    ],
    ids=["windows", "junk", "deep", "half-line", "no-last-newline", "glued"],
)
def test_damage_loses_nothing_else(home, name, damage):
    id = home.install(name)
    before, _ = home.read(name, id)
    path = log_format(name).locate(id, home.env).path
    path.write_bytes(b"".join(damage(path.read_bytes().splitlines(keepends=True))))
    assert home.read(name, id)[0] == before


def test_an_unknown_format_names_the_known_ones():
    with pytest.raises(TermdeckError, match=r"use one of .*claude, codex"):
        log_format("nonesuch")
