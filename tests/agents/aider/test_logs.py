"""Read aider's history, and take one aider's part out of a history that two write."""

import re
import subprocess
import sys
import time

import pytest

from termdeck.agents.aider.history import HistoryNote, histories_folder
from termdeck.agents.aider.logs import LOGS
from termdeck.agents.aider.options import AiderOptions
from termdeck.core.conversation import Usage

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
        return started[-1]

    yield run
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def append(paths, tmp_path):
    def write(*parts):
        with (tmp_path / ".aider.chat.history.md").open("a") as file:
            file.write("".join(parts))

    return write


class Pane:
    def __init__(self, process):
        self.process, self.shown = process, "Aider v0.86.2\n"
        self.id = LOGS.gather(process.pid, None, "")

    def show(self, *parts):
        """The texts in its transcript, once the pane has shown this too."""
        self.shown += "".join(parts)
        assert LOGS.gather(self.process.pid, self.id, self.shown) == self.id
        return [entry[1] for entry in entries(self.id)]


@pytest.fixture
def pane(append, run_aider):
    """That of an aider which has company."""
    run_aider()
    return Pane(run_aider())


def box(typed):
    return "────────\nlib.py\n" + "".join(f"diff> {row}\n" for row in typed.split("\n"))


def said(text):
    return f"\n{text}\n\nTokens: 2.5k sent, 24 received.\n"


def set_aside(notice):
    return [text for _, text in entries(re.search(r"transcript show ([\w-]+)", notice)[1])]


def test_each_aider_gets_its_own_part_of_a_shared_history(append, run_aider):
    append(start("2020-01-01 00:00:00"), prompt("long ago"), reply("Forgotten."))
    one = Pane(run_aider())
    append(start(time.strftime("%F %T")), prompt("go on"), reply("Alone."))
    assert one.show(box("go on"), said("Alone.")) == ["go on", "Alone."]
    two = Pane(run_aider())
    second, first = "The **second** is done.", "So is [the first](https://example.com)."
    append(start(time.strftime("%F %T")), prompt("other work"), prompt("go on"))
    append(reply(second), reply(first))

    assert one.show() == ["go on", "Alone."]  # However late the pane shows them, they are not lost.
    assert one.show(box("go on"), said("So is the\nfirst."))[2:] == ["go on", first]
    assert two.show(box("other w\nork"), said("The second is done.")) == ["other work", second]
    assert [LOGS.summary(it.id, {}).usage.output for it in (one, two)] == [48, 24]


@pytest.mark.parametrize(
    "others",
    [
        prompt("test"),
        prompt("the tests"),
        prompt("Done."),
        prompt("???"),
        reply("Done."),
        reply("I ran them."),
        reply("I ran them!\n\nDone?"),
        says("lib.py"),
        says("Done."),
    ],
)
def test_anothers_message_is_not_taken_for_a_part_of_what_the_pane_shows(append, pane, others):
    own = ["run the tests", "I ran them.\n\nDone."]
    append(others, prompt(own[0]), others)
    assert pane.show(box(own[0]), "\nI ran them.\n") == own[:1]
    assert pane.show("\nDone.\n") == own[:1]
    append(reply(own[1]), others)
    assert pane.show(said(""), box("")) == own


def test_a_draft_is_no_prompt(append, pane):
    append(prompt("wrong pane"))
    assert pane.show(box("wrong pane")) == []
    append(says("", "", "^C again to exit"), prompt("mine"), reply("Yes."))
    assert pane.show("\n\n^C again to exit\n", box("mine"), said("Yes.")) == ["mine", "Yes."]


def test_equal_turns_are_each_taken_once(append, pane):
    for turns in (1, 2, 3):
        append(prompt("go on"), prompt("go on"), reply("Done."), reply("Done."))
        assert pane.show(box("go on"), said("Done.")) == ["go on", "Done."] * turns
        assert pane.show() == ["go on", "Done."] * turns


def test_anothers_answer_does_not_settle_the_same_question(append, pane):
    question = "Run shell command? (Y)es/(N)o [Yes]:"
    append(prompt("go"), reply("```bash\nmake\n```"), says("make", f"{question} y"))
    pane.show(box("go"), said(" make"), f"\nmake\n{question}")
    assert entries(pane.id)[-1] == ("Bash", "make", "pending")
    append(says(f"{question} n"))
    pane.show(" No\n", box(""))
    assert entries(pane.id)[-1] == ("Bash", "make", "denied")


def test_replies_that_look_the_same_are_set_aside_with_a_notice(append, pane):
    twins = ["See [this](a.md).", "See [this](b.md)."]
    append(prompt("where"), *map(reply, twins))
    asked, notice = pane.show(box("where"), said("See this."), box(""))
    assert (asked, set_aside(notice)) == ("where", twins)
    assert pane.show() == [asked, notice]


@pytest.mark.parametrize(
    ("written", "shown", "kept"),
    [
        (reply("<hidden>"), "", "<hidden>"),
        (reply("Drawn over."), "Done.", "Drawn over."),
        ("\n[a](b)\n\n" + reply("[a](c)"), "a", "[a](b)\n\n\n[a](c)"),
    ],
    ids=["drawn as nothing", "drawn as another", "twins in a row"],
)
def test_a_reply_that_no_record_looks_like_is_set_aside(append, pane, written, shown, kept):
    append(prompt("one"), reply("Done."))
    pane.show(box("one"), said("Done."))
    append(prompt("two"), written)
    *_, asked, notice = pane.show(box("two"), said(shown))
    assert (asked, set_aside(notice)) == ("two", [kept])


@pytest.mark.parametrize(
    "written",
    [
        "\nMine.\n\n" + reply("Other.\n\n\nMore."),
        "\nOther.\n\n\nMore.\n\n" + reply("Mine."),
        "\nMine.\n\n" + says("Applied edit to x", "Tokens: 2.5k sent, 24 received."),
        "\nOther.\n\n" + says("Applied edit to x") + reply("Mine."),
    ],
)
def test_another_may_write_between_a_reply_and_its_count_of_tokens(append, pane, written):
    append(prompt("go"), written)
    assert pane.show(box("go"), said("Mine."), box("")) == ["go", "Mine."]


def test_an_error_is_found_behind_what_is_left_of_the_spinner(append, pane):
    append(prompt("go"), says("litellm.APIError: mine", "litellm.APIError: other"))
    shown = pane.show(box("go"), "\n    ░litellm.APIErr\nor: mine\n", box(""))
    assert shown == ["go", "litellm.APIError: mine"]


def test_what_has_left_the_pane_is_set_aside_with_a_notice(append, pane):
    append(prompt("early"), reply("Gone."), prompt("late"), reply("Here."))
    pane.shown = ""
    *own, notice = pane.show("\n", box("late"), said("Here."))
    assert (own, set_aside(notice)) == (["late", "Here."], ["early", "Gone."])


def test_one_that_has_ended_leaves_its_words_to_nobody_else(append, run_aider):
    first, second = Pane(run_aider()), Pane(run_aider())
    append(prompt("last"), reply("Bye."))
    first.process.kill()
    first.process.wait()
    assert second.show() == []
    assert first.show(box("last"), said("Bye.")) == ["last", "Bye."]
