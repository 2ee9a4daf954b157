"""A forgotten conversation's words are in none of termdeck's files, and no command shows them."""

import gzip
import json
import sqlite3
from contextlib import closing

import pytest

from tests.harness.agents import REAL_AGENTS, await_request, install_fake, start_agent
from tests.harness.waiting import until
from tests.prompts.conversing import QUICK, ask
from tests.transcripts.files import unpacked_bytes
from tests.workspace.checkouts import commit, repository

WORD = "xylophonequartz"
REAL = [pytest.mark.agents]


def files_with(termdeck, word):
    def content(file):
        if file.name.startswith("transcripts.db"):
            return unpacked_bytes(file)
        return gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()

    files = [*termdeck.paths.data.rglob("*"), *termdeck.paths.state.rglob("*")]
    return sorted(one.name for one in files if one.is_file() and word.encode() in content(one))


def told(termdeck):
    commands = ("signals", "events", "checkpoint list", "ls --all", "transcript list")
    return "".join(termdeck.run(*command.split(), "--json").stdout for command in commands)


def work(termdeck, session, word):
    """A turn that leaves the word in a prompt, a request, a reply and a checkpoint's label."""
    termdeck.call("prompt", session=session, text=f"RUN: echo {word} | wc -c >> size\nSAY: {word}")
    termdeck.call("approve", request=await_request(termdeck, session)["id"])
    until(lambda: word in json.dumps(termdeck.json("checkpoint", "list")))
    termdeck.await_state(session, "idle")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "server"),
    [
        ("fake", "running"),
        ("fake", "stopped"),
        *(pytest.param(agent, "running", marks=REAL) for agent in REAL_AGENTS),
    ],
)
def test_no_file_holds_its_words(termdeck, agent, server):
    word = WORD + agent  # The real agents' logs outlast a test, and the next one indexes them.
    install_fake(termdeck, QUICK)
    other = start_agent(termdeck, "fake")
    work(termdeck, other, "apricot")
    first_prompt = ("--model", "big", f"SAY: {word} first") if agent == "fake" else ()
    session = start_agent(termdeck, agent, *first_prompt)
    work(termdeck, session, word)
    conversation = until(lambda: termdeck.session(session)["conversation"])
    termdeck.call("close", session=session)
    termdeck.run("transcript", "list")
    backup = termdeck.run("backup", "create").stdout.strip()
    termdeck.run("backup", "restore", backup)
    if server == "running":
        termdeck.call("ls")
    assert len(files_with(termdeck, word)) >= 6

    termdeck.run("transcript", "forget", conversation)

    assert files_with(termdeck, word[3:]) == []
    assert word not in told(termdeck)
    assert "apricot" in json.dumps(termdeck.call("signals"))
    assert "apricot" in json.dumps(termdeck.json("checkpoint", "list"))
    termdeck.run("backup", "restore", backup)
    assert word not in told(termdeck)
    assert files_with(termdeck, word[3:]) == []


@pytest.mark.slow
def test_an_earlier_conversation_of_an_open_session_goes_and_the_later_stays(termdeck):
    install_fake(termdeck, QUICK)
    session = start_agent(termdeck, "fake")
    work(termdeck, session, WORD)
    earlier = termdeck.session(session)["conversation"]
    ask(termdeck, session, "/clear")
    until(lambda: termdeck.session(session)["conversation"] != earlier)
    work(termdeck, session, "apricot")
    assert WORD in told(termdeck)

    assert termdeck.json("transcript", "forget", earlier)["still_open"] == []

    assert files_with(termdeck, WORD[3:]) == []
    assert WORD not in told(termdeck)
    assert "apricot" in json.dumps(termdeck.call("signals"))
    termdeck.kill_server()
    assert ask(termdeck, session, "SAY: two\\nlines\nof prompt") == "two\nlines"
    assert "still has it on its screen" in termdeck.run("transcript", "forget", session).stdout


@pytest.mark.slow
@pytest.mark.parametrize("server", ["running", "stopped"])
def test_its_label_task_and_tab_name_go_and_do_not_come_back_from_the_agents_log(termdeck, server):
    install_fake(termdeck, QUICK)
    termdeck.new("cat")
    session = termdeck.new(agent="fake", prompt=f"{WORD} first\nSAY: {WORD}", tab=True)
    until(lambda: termdeck.session(session)["activity"] == WORD)
    termdeck.call("kill", session=session)
    termdeck.await_state(session, "exited")
    termdeck.run("backup", "create")
    if server == "stopped":
        termdeck.run("server", "stop")
    termdeck.run("transcript", "forget", session)
    assert files_with(termdeck, WORD[3:]) == []

    termdeck.run("server", "restart" if server == "running" else "start")
    assert WORD not in told(termdeck)
    assert files_with(termdeck, WORD[3:]) == []


def test_a_reply_that_is_read_after_the_forgetting_is_not_stored(termdeck):
    install_fake(termdeck, QUICK)
    session = start_agent(termdeck, "fake")
    termdeck.call("prompt", session=session, text=f"HOLD: go\nSAY: {WORD}", once="key")
    termdeck.await_state(session, "working")
    until(lambda: termdeck.json("transcript", "list"))
    termdeck.run("transcript", "forget", session)
    (termdeck.folder / "go").touch()
    again = termdeck.run("prompt", session, "x", "--once", "key", "--wait", status=1)
    assert "was forgotten" in again.stderr and WORD not in again.stdout


@pytest.mark.slow
def test_a_backup_loses_what_waited_when_it_was_made(termdeck):
    install_fake(termdeck, QUICK)
    token = "ghp_" + "a1B2" * 9
    session = termdeck.new("--model", "big", f"RUN: echo {WORD} {token}", agent="fake")
    request = await_request(termdeck, session)
    termdeck.call("prompt", session=session, text=f"SAY: {WORD} was queued")
    termdeck.run("backup", "create")
    termdeck.call("approve", request=request["id"])
    termdeck.see(session, f"fake: {WORD} was queued")
    termdeck.call("close", session=session)
    termdeck.run("transcript", "forget", session)
    assert files_with(termdeck, WORD[3:]) == []


def test_an_open_shell_loses_its_output_and_goes_on(termdeck):
    shell = termdeck.new()
    termdeck.call("send", session=shell, text=f"echo {WORD}; seq 100; echo {WORD}-$((1+1))\r")
    termdeck.see(shell, f"{WORD}-2\n$")
    termdeck.run("transcript", "forget", shell)
    assert files_with(termdeck, WORD[3:]) == []
    assert termdeck.screen(shell, scrollback=True).strip() == "$"
    termdeck.call("send", session=shell, text="echo later-$((1+1))\r")
    termdeck.kill_server()
    termdeck.see(shell, "later-2")
    assert WORD not in termdeck.screen(shell, scrollback=True)
    shown = termdeck.run("transcript", "show", shell).stdout
    assert "later-2" in shown
    assert WORD not in shown


def test_a_log_of_the_built_in_agent_goes_too(termdeck):
    log = termdeck.paths.data / "ralph" / "3f2a9c1b-0000-4000-8000-000000000000.jsonl"
    log.parent.mkdir(parents=True)
    records = [{"type": "start", "workspace": "/code"}, {"type": "prompt", "text": WORD, "time": 9}]
    log.write_text("".join(json.dumps(record) + "\n" for record in records))
    termdeck.run("transcript", "forget", "3f2a9c1b")
    assert files_with(termdeck, WORD[3:]) == []


def test_a_copy_that_cannot_be_erased_is_named_and_an_older_one_is_left_as_it_is(termdeck):
    job = termdeck.new("echo", "hello")
    termdeck.await_state(job, "exited")
    damaged = termdeck.paths.data / "termdeck.db.damaged-20260101-000000-000000"
    damaged.write_bytes(b"\xa5" * 9000)
    older = termdeck.paths.data / "backups" / "termdeck-20260101-000000-000000-migration.db"
    older.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(older)) as database:
        database.executescript("CREATE TABLE session (id); PRAGMA user_version = 7")
    before = older.read_bytes()
    assert termdeck.json("transcript", "forget", job)["not_erased"] == [str(damaged)]
    assert older.read_bytes() == before


@pytest.mark.slow
def test_a_worktree_that_is_called_after_the_prompt_is_named(termdeck):
    install_fake(termdeck, QUICK)
    commit(repository(termdeck.folder), {"README": "shop"})

    def left_after_forgetting(**options):
        session = start_agent(termdeck, "fake", worktree=True, prompt=f"SAY: {WORD}", **options)
        until(lambda: termdeck.session(session)["unseen"])
        termdeck.call("close", session=session)
        return termdeck.json("transcript", "forget", session)["not_erased"]

    (worktree,) = left_after_forgetting()
    assert worktree.endswith(f"/say-{WORD}")
    assert left_after_forgetting(name="totals") == []
