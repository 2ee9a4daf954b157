import json
import os
import time

import pytest

from termdeck.commands.context import Context
from termdeck.commands.dispatch import bound_handler
from termdeck.commands.registry import Registry
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.locks import is_locked
from termdeck.keeper.segments import segments
from tests.agents.logs.homes import Home, assistant, call, result, user
from tests.deck.containers.conftest import Engine
from tests.harness.agents import install_fake, start_agent, submit
from tests.harness.product import PROGRAM
from tests.harness.waiting import until
from tests.transcripts.files import on_disk

OLD, NEW = "aaaa1111-old", "aaaa2222-new"


@pytest.fixture
def home(termdeck, paths):
    home = Home(paths.data.parent.parent)
    then = time.time() - 40 * 86400
    home.say(OLD, user("an old needle", at=then, cwd="/code/shop-two"))
    home.say(
        NEW,
        user("find the needle", cwd="/code/shop/api"),
        call("c", command="make"),
        result("c", "built it"),
        assistant("# Done\n\n- **bold** \x1b]0;title\x07"),
    )
    return home


def here(termdeck, command, **arguments):
    """Run a command as the command line would, without starting an interpreter for it."""
    context = Context(termdeck.paths, str(termdeck.folder), os.environ)
    return bound_handler(Registry()[f"transcript {command}"], context, arguments)()


def ids(rows):
    return [row["id"] for row in rows]


def test_reading_needs_no_server(termdeck, home):
    assert ids(termdeck.json("transcript", "list")) == [NEW, OLD]
    assert ids(here(termdeck, "list", project="/code/shop")) == [NEW]
    assert ids(here(termdeck, "search", words=["needle"], until="1w")) == [OLD]
    assert here(termdeck, "search", words=["needle"], agent="codex") == []
    [hit] = termdeck.json("transcript", "search", "the", "needle", "--since", "today")
    assert (hit["agent"], hit["snippet"]) == ("claude", "find the needle")

    home.claude_log(NEW).unlink()
    shown = termdeck.run("transcript", "show", "aaaa2").stdout
    assert "• bold ␛]0;title" in shown
    assert "built it" in shown
    assert "\x1b" not in shown
    assert "- **bold**" in termdeck.run("transcript", "export", NEW).stdout
    here(termdeck, "export", transcript=NEW, output="out.json")
    assert len(json.loads((termdeck.folder / "out.json").read_text())["entries"]) == 3
    assert not is_locked(termdeck.paths.server_lock)


def test_mistakes_are_told_in_one_line(termdeck, home):
    (termdeck.folder / "mine").write_text("mine")
    for command, arguments, kind, told in [
        ("show", {"transcript": "aaaa"}, TermdeckError, "several conversations"),
        ("show", {"transcript": "zz"}, TermdeckError, "no transcript"),
        ("list", {"since": "soon"}, UsageError, "is no date"),
        ("search", {"words": [" "]}, UsageError, "nothing to search for"),
        ("forget", {}, UsageError, "say what to forget"),
        ("export", {"transcript": NEW, "output": "mine"}, TermdeckError, "exists"),
    ]:
        with pytest.raises(kind, match=rf"\A.*{told}.*\Z") as raised:
            here(termdeck, command, **arguments)
        assert raised.type is kind
    [line] = termdeck.run("transcript", "search", "a", "--limit", 0, status=2).stderr.splitlines()
    assert "--limit" in line
    assert (termdeck.folder / "mine").read_text() == "mine"


def test_a_terminal_gets_a_pager_and_colours(termdeck, home):
    def shown(**env):
        console = termdeck.console([PROGRAM, "transcript", "show", NEW], env=env)
        console.see("• bold")
        assert console.exit_status() == 0
        return console

    paged = shown(PAGER="sed 's/^/paged /'")
    assert "paged ▸ Bash  make" in paged.text
    assert b"\x1b[1;34mfind the needle" in paged.output
    assert b"\x1b" not in shown(PAGER="", NO_COLOR="1").output


def test_outside_conversations_can_be_left_out(termdeck, home):
    install_fake(termdeck, "[transcripts]\noutside = false")
    elsewhere = termdeck.folder / "elsewhere"
    session = termdeck.run("new", "--agent", "fake", env={"HOME": str(elsewhere)}).stdout.strip()
    termdeck.await_state(session, "idle")
    with pytest.raises(TermdeckError, match="no transcript"):
        here(termdeck, "show", transcript=session)
    submit(termdeck, session, "SAY: from my own home")
    termdeck.see(session, "fake: from my own home")
    termdeck.run("server", "stop", "--kill")
    [row] = here(termdeck, "list")
    assert (row["agent"], row["session"], row["session_name"]) == ("fake", session, "fake")
    assert "● from my own home" in termdeck.run("transcript", "show", "fake").stdout


@pytest.mark.slow
def test_forgetting_a_closed_session_leaves_none_of_its_output(termdeck, home, paths):
    (termdeck.folder / "words").write_text("swordfish " * 30)
    session = termdeck.new("sh", "-c", "cat words; sleep 600", name="job", size="400x10")
    termdeck.see(session, "swordfish")
    assert ("swordfish " * 30).strip() in termdeck.run("transcript", "show", "job").stdout
    termdeck.call("close", session=session)
    folder = paths.session_folder(session)
    until((folder / "screen").exists)

    assert here(termdeck, "forget", older_than=30)["transcripts"] == [OLD]
    assert "raw output of 1 closed session" in termdeck.run("transcript", "forget", "job").stdout
    assert ids(termdeck.call("transcript list")) == [NEW]
    assert not [path for path in folder.iterdir() if b"swordfish" in path.read_bytes()]
    assert b"swordfish" not in on_disk(paths)

    (termdeck.folder / "words").write_text("afresh")
    termdeck.call("resume", session=session)
    termdeck.see(session, "afresh")
    assert "swordfish" not in termdeck.screen(session)
    assert "afresh" in termdeck.call("transcript export", transcript=session)
    assert segments(folder)[0][0] > 0


@pytest.mark.slow
def test_a_conversation_with_no_session_is_resumed_and_forked(termdeck, home):
    install_fake(termdeck)
    first = start_agent(termdeck, "fake")
    submit(termdeck, first, "SAY: remember me")
    termdeck.see(first, "fake: remember me")
    conversation = termdeck.session(first)["conversation"]
    assert termdeck.call("transcript resume", transcript=conversation) == first
    submit(termdeck, first, "/clear")
    until(lambda: termdeck.session(first)["conversation"] != conversation)

    forked = termdeck.call("transcript fork", transcript=conversation)
    resumed = termdeck.call("transcript resume", transcript=conversation[:13])
    assert len({first, forked, resumed}) == 3
    for session in (forked, resumed):
        termdeck.see(session, "fake: remember me")
    assert termdeck.session(resumed)["conversation"] == conversation
    assert termdeck.session(forked)["conversation"] != conversation

    assert "folder /code/shop/api is gone" in failure(termdeck, NEW)
    home.claude_log(NEW).unlink()
    assert "no longer has its log" in failure(termdeck, NEW)


@pytest.mark.slow
def test_an_earlier_conversation_goes_on_in_its_container(termdeck, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path / 'engine'}:{os.environ['PATH']}")
    engine = Engine(tmp_path / "engine")
    install_fake(termdeck)
    session = start_agent(termdeck, "fake", docker="box:1")
    submit(termdeck, session, "SAY: inside")
    termdeck.see(session, "fake: inside")
    earlier = termdeck.session(session)["conversation"]
    termdeck.call("kill", session=session)
    termdeck.call("resume", session=session, fresh=True)
    termdeck.see(termdeck.call("transcript resume", transcript=earlier), "fake: inside")
    assert [run["image"] for run in engine.asked("run") if "--resume" in run["command"]] == [
        "box:1"
    ]


def failure(termdeck, conversation):
    with pytest.raises(TermdeckError) as raised:
        termdeck.call("transcript resume", transcript=conversation)
    return str(raised.value)
