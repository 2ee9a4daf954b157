"""Read aider's history, and take one aider's part out of a history that two write."""

import os
import subprocess
import sys
import time

import pytest

from termdeck.agents.aider.history import HistoryNote, histories_folder
from termdeck.agents.aider.logs import LOGS
from termdeck.agents.aider.options import AiderOptions
from termdeck.core.conversation import Usage
from tests.harness.waiting import until

EDIT = "lib.py\n```\n<<<<<<< SEARCH\nx = 1\n=======\nx = 2\n>>>>>>> REPLACE\n```"


def start(at="2027-01-02 03:58:27"):
    return f"\n# aider chat started at {at}\n\n" + says("Model: gpt-4o with diff edit format")


def prompt(text):
    return "\n" + "".join(f"#### {line}  \n" for line in text.split("\n"))


def says(*messages):
    return "".join(f"> {message}".rstrip() + "  \n" for message in messages)


def reply(text, tokens="2.5k sent, 24 received."):
    return f"\n{text}\n\n" + says(f"Tokens: {tokens}")


def note(time):
    return HistoryNote(time, "/work/src", "/work").line().decode()


@pytest.fixture
def write(paths):
    def append(*parts):
        histories_folder().mkdir(parents=True, exist_ok=True)
        with (histories_folder() / "one.md").open("a") as file:
            file.write("".join(parts))

    return append


def entries(conversation="one"):
    found = {e.key: e for batch in LOGS.read(LOGS.locate(conversation, {})) for e in batch.entries}
    return [
        (e.tool.name, e.tool.subject, e.tool.status) if e.tool else (e.kind, e.text)
        for e in found.values()
    ]


def test_a_reply_may_look_like_what_aider_writes(write):
    quoting = "> quoted  \n#### A heading\n\n> Applied edit to x  \n\n# Title"
    write(start(), prompt("two\n\n  lines"), reply(quoting), prompt("/ask why"), prompt("why"))
    write(says("litellm.BadRequestError: no"), prompt("<blank>"), says("", "", "^C again to exit"))
    assert entries() == [
        ("user", "two\n\n  lines"),
        ("assistant", quoting),
        ("user", "/ask why"),
        ("error", "litellm.BadRequestError: no"),
    ]


def test_commands_and_edits_wait_and_end_as_they_were_answered(write):
    write(start(), note(100), prompt("go"), reply(f"{EDIT}\n```bash\nmake\n\nls\n```"))
    write(says("lib.py"), note(110))
    [edit] = LOGS.summary("one", {}).pending.values()
    assert edit.subject == "/work/lib.py" and "-x = 1\n+x = 2" in edit.diff

    write(says("Allow edits to file that has not been added to the chat? (Y)es/(N)o [Yes]: y"))
    write(says("Applied edit to lib.py", "Commit 1234567 Raise x", "make\n    \nls"))
    [command] = LOGS.summary("one", {}).pending.values()
    assert command.subject == "make\n\nls"

    write(says("Run shell commands? (Y)es/(N)o/(D)on't ask again [Yes]: d"), note(120))
    write(prompt("!touch a"), prompt("more"), says("", "^C again to exit"))
    assert entries()[2:] == [
        ("Edit", "/work/lib.py", "ok"),
        ("Bash", "git commit", "ok"),
        ("Bash", "make\n\nls", "denied"),
        ("user", "!touch a"),
        ("Bash", "touch a", "ok"),
        ("user", "more"),
        ("notice", "Interrupted"),
    ]
    summary = LOGS.summary("one", {})
    assert (summary.denied_at, summary.interrupted) == (120, True)


def test_usage_is_dated_and_counted_once_however_the_log_is_read(write):
    cached = "10k sent, 1.0k cache write, 8.0k cache hit, 50 received.\nCost: $0.02 message, $9 s."
    summary = None
    for part in (start(), prompt("a"), reply("A"), note(100), prompt("b"), reply("B", cached)):
        write(part)
        summary = LOGS.summary("one", {}, summary)
    write(note(200))
    for read in (LOGS.summary("one", {}, summary), LOGS.summary("one", {})):
        assert read.usage == Usage(3500, 74, 8000, 1000, 0.02)
        charges = [(one.time, one.model) for one in read.charges.values()]
        assert charges == [(100, "gpt-4o"), (200, "gpt-4o")]
        assert (read.prompts, read.last_reply, read.context.tokens) == (2, "B", 10_050)


@pytest.mark.parametrize(
    ("words", "env", "file", "text", "chosen"),
    [
        (["--chat-history-file=a.md"], {}, "x", "", "a.md"),
        ([], {"AIDER_CHAT_HISTORY_FILE": "b.md"}, "x", "", "b.md"),
        ([], {}, ".env", "AIDER_CHAT_HISTORY_FILE=c.md", "c.md"),
        (["-c", "own.yml"], {}, "own.yml", "chat-history-file: 'd.md' # mine", "d.md"),
        ([], {}, ".aider.conf.yml", "restore-chat-history: true", ".aider.chat.history.md"),
        ([], {}, ".aider.conf.yml", "#chat-history-file: e.md\nrestore-chat-history: false", ""),
    ],
)
def test_the_users_own_choice_of_history_is_found(tmp_path, words, env, file, text, chosen):
    (tmp_path / ".git").mkdir()
    (tmp_path / file).write_text(text)
    options = AiderOptions(words, str(tmp_path), {"HOME": str(tmp_path)} | env)
    assert options.chooses_history == bool(chosen)
    assert options.history == tmp_path / (chosen or ".aider.chat.history.md")


@pytest.fixture
def run_aider(tmp_path):
    """A process that is called aider, and does nothing."""
    (tmp_path / ".git").mkdir()
    (tmp_path / "aider").write_text("print(flush=True); input()")
    started = []

    def run():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        command = [sys.executable, "aider"]
        started.append(subprocess.Popen(command, cwd=tmp_path, process_group=0, **pipes))
        started[-1].stdout.readline()
        return started[-1].pid

    yield run
    for process in started:
        process.communicate(b"\n")


def test_each_aider_gets_its_own_part_of_a_shared_history(paths, tmp_path, run_aider):
    history = tmp_path / ".aider.chat.history.md"

    def append(*parts):
        with history.open("a") as file:
            file.write("".join(parts))
        os.utime(history, (time.time() - 5,) * 2)

    append(start("2020-01-01 00:00:00"), prompt("long ago"), reply("Forgotten."))
    first = run_aider()
    append(start(time.strftime("%F %T")), prompt("go on"), reply("Alone."))
    one = until(lambda: LOGS.gather(first, None, ""))
    second = run_aider()
    append(start(time.strftime("%F %T")), prompt("other work"), prompt("go on"))
    append(reply("The **second** is done."), reply("So is [the first](https://example.com)."))

    tokens = "Tokens: 2.5k sent, 24 received."
    pane = f"> go on\nAlone.\n{tokens}\n> go on\nSo is the\nfirst.\n{tokens}"
    assert LOGS.gather(first, one, pane) == one
    two = LOGS.gather(second, None, f"diff> other w\ndiff> ork\nThe second is done.\n{tokens}")
    assert [text[:5] for _, text in entries(one)] == ["go on", "Alone", "go on", "So is"]
    assert [text[:5] for _, text in entries(two)] == ["other", "The *"]
    assert [LOGS.summary(id, {}).usage.output for id in (one, two)] == [48, 24]
