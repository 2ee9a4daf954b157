import json
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from termdeck.core.errors import TermdeckError
from tests.deck.restore.rebooting import reboot
from tests.harness.agents import await_request, install_fake, signals_of, start_agent, submit
from tests.harness.fake_agent import log_path
from tests.harness.waiting import until
from tests.prompts.conversing import QUICK, ask

LIMIT = "FAIL: You've hit your usage limit. Try again in 2h"
KEY = "sk-ant-api03-" + "Zq7" * 30
# A brief quotes the prompts, which are scripts, so these two follow their own for the first turn.
OTHERS = """
[agents.second]
like = "fake"
arguments = ["--script", "SAY: I have it."]

[agents.spent]
like = "fake"
arguments = ["--script", "FAIL: You've hit your usage limit. Try again in 3h"]

[agents.broken]
like = "fake"
arguments = ["--resume", "missing"]

[agents.slow]
like = "second"
program = "./slow"

[agents.plain]
program = "cat"
"""


@pytest.fixture
def deck(termdeck):
    program = install_fake(termdeck, QUICK)
    termdeck.configure(termdeck.paths.config_file.read_text() + OTHERS)
    slow = termdeck.folder / "slow"
    slow.write_text(f'#!/bin/sh\nuntil [ -e ../go ]; do sleep 0.1; done\nexec {program} "$@"\n')
    slow.chmod(0o755)
    git(termdeck, "init", "-q")
    git(termdeck, "add", "-A")
    git(termdeck, "-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-qm", "Begin")
    return termdeck


def git(deck, *words):
    return subprocess.check_output(["git", *words], cwd=deck.folder, text=True)


def said_to(deck, session):
    def prompts():
        log = log_path(deck.session(session)["conversation"])
        records = map(json.loads, log.read_text().split("\n")[:-1] if log.exists() else ())
        contents = (one["message"]["content"] for one in records if one["type"] == "user")
        return [one for one in contents if isinstance(one, str)]

    return until(prompts, lambda: f"{deck.screen(session)}\n{deck.call('queue list')}")


def successor_of(deck, session):
    found = until(lambda: [one for one in deck.call("ls") if one["handed_from"] == session])
    return found[0]["id"]


def transcript_in(brief):
    return Path(re.search(r"/\S+/transcript\.md", brief)[0])


def mode_of(deck, session):
    words = psutil.Process(deck.session(session)["pid"]).cmdline()
    return words[words.index("--mode") + 1]


@pytest.mark.slow
def test_the_work_moves_with_its_queue_twice_in_a_row(deck):
    (deck.folder / "mine.txt").write_text("the user's")
    first = start_agent(deck, "fake")
    ask(
        deck,
        first,
        f"Add totals with {KEY}\nDO: echo 1 > totals.py\nDO: make test\nSAY: Half done.",
    )
    submit(deck, first, "RUN: touch never")
    await_request(deck, first)
    deck.call("prompt", session=first, text="SAY: from the queue")

    second = deck.run("handoff", first, "--agent", "second").stdout.strip()

    assert deck.session(first)["state"] == "exited" and not deck.call("signals", pending=True)
    until(lambda: said_to(deck, second)[1:] == ["SAY: from the queue"])
    brief = said_to(deck, second)[0]
    for part in ("[1] Add totals", "[2] RUN: touch never", "Half done.", "$ make test"):
        assert part in brief
    assert re.search(r"it changed\s+- totals.py\s+## Other.*\s+- mine.txt", brief)
    whole = transcript_in(brief).read_text()
    assert "echo 1 > totals.py" in whole and KEY not in whole + brief
    assert git(deck, "status", "--short") == "?? mine.txt\n?? totals.py\n"
    assert not deck.call("queue list", session=first) and mode_of(deck, second) == "ask"

    deck.await_state(second, "idle")
    third = deck.call("handoff", session=second, agent="second")
    again = said_to(deck, third)[0]
    assert again.count("Take over: Add totals") == 1 and "[1] Add totals" in again
    assert "[3] SAY: from the queue" in again and "- totals.py" in again
    assert again.count(".termdeck") == 1  # The copy is no change of the agent's.
    assert all(one in transcript_in(again).read_text() for one in ("Half done.", "I have it."))
    until(lambda: not transcript_in(brief).exists())
    ids = [deck.session(one)["conversation"] for one in (first, second, third)]
    shown = json.loads(deck.run("transcript", "show", second, "--json").stdout)
    assert [shown["handed_from"], shown["id"], shown["handed_to"]] == ids
    deck.call("transcript forget", transcript=first)
    until(lambda: not list(deck.folder.glob(".termdeck*")))


@pytest.mark.slow
def test_a_start_that_fails_changes_nothing(deck):
    first = start_agent(deck, "fake")
    with pytest.raises(TermdeckError, match="nothing has been said"):
        deck.call("handoff", session=first, agent="second")
    deck.call("prompt", session=first, text="HOLD: go")
    deck.call("prompt", session=first, text="SAY: next")
    refusals = {
        "broken": "keeps its work: broken ended before it was ready .*No conversation",
        "shell": "no coding agent",
        "secnod": "did you mean",
        "plain": "no permission mode within `ask`",
    }
    for agent, why in refusals.items():
        with pytest.raises(TermdeckError, match=why):
            deck.call("handoff", session=first, agent=agent)
    assert [(one["id"], one["state"]) for one in deck.call("ls")] == [(first, "working")]
    until(lambda: not list(deck.folder.glob(".termdeck*")))
    (deck.folder / "go").touch()
    until(lambda: said_to(deck, first) == ["HOLD: go", "SAY: next"])
    deck.await_state(first, "idle")
    with pytest.raises(TermdeckError, match=r"keeps its work: spent failed at once .*usage limit"):
        deck.call("handoff", session=first, agent="spent")


@pytest.mark.slow
def test_from_a_shell_and_from_a_closed_session_in_a_worktree(deck):
    shell = deck.new()
    deck.call("send", session=shell, text=f"{deck.folder.parent}/bin/fake --mode full", enter=True)
    until(lambda: deck.session(shell)["agent"] == "fake")
    deck.call("prompt", session=shell, text="Mend the feed\nHOLD: never")
    said_to(deck, shell)
    new = deck.call("handoff", session=shell, agent="second")
    assert "Mend the feed" in said_to(deck, new)[0] and mode_of(deck, new) == "full"
    assert deck.session(shell)["agent"] == "shell" and deck.session(shell)["pid"]

    apart = start_agent(deck, "fake", worktree=True)
    ask(deck, apart, "Round the totals")
    deck.call("close", session=apart)
    new = deck.call("handoff", session=apart, agent="second")
    folder = deck.session(new)["cwd"]
    assert folder != str(deck.folder) and transcript_in(said_to(deck, new)[0]).is_relative_to(
        folder
    )
    deck.call("close", session=new)
    until(lambda: not list(Path(folder).glob(".termdeck*")))


@pytest.mark.slow
def test_to_and_from_an_agent_with_only_a_program(deck):
    first = start_agent(deck, "fake")
    ask(deck, first, "Round the totals")
    plain = deck.call("handoff", session=first, agent="plain", permission="default")
    deck.see(plain, "brief.md")  # It takes no paste of several lines.
    (written,) = deck.folder.glob(".termdeck*/brief.md")
    assert "Round the totals" in written.read_text()
    last = deck.call("handoff", session=plain, agent="second")
    brief = said_to(deck, last)[0]
    assert "[1] Round the totals" in brief and "The end of its output" in brief


@pytest.mark.slow
def test_the_brief_is_edited_on_the_command_line_and_in_the_deck(deck):
    first = start_agent(deck, "fake")
    ask(deck, first, "Round the totals")
    words = ("handoff", first, "--agent", "second")
    assert "[1] Round the totals" in deck.run(*words, "--dry-run").stdout
    emptied = deck.run(*words, "--edit", env={"VISUAL": "truncate -s0"}, status=1)
    assert "nothing was handed over" in emptied.stderr and len(deck.call("ls")) == 1
    editor = f"{sys.executable} -c open(__import__('sys').argv[1],'a').write('Use_cents.')"
    second = deck.run(*words, "--edit", env={"VISUAL": editor}).stdout.strip()
    assert re.search(r"(?s)Round the totals.*Use_cents\.$", said_to(deck, second)[0])

    deck.await_state(second, "idle")
    console = deck.attach()
    console.prefix("X")
    console.see("Hand over", "Brief", "↓ more")
    console.type("sec\t\tMind the tests. \r")
    third = successor_of(deck, second)
    assert re.search(r"(?s)^Mind the tests\. Take over.*Use_cents\.", said_to(deck, third)[0])
    console.lose("Hand over")
    console.prefix("t")
    console.see("came from")
    console.type("<")
    console.see("went on")


@pytest.mark.slow
def test_the_first_fallback_that_works_takes_over_and_the_work_never_bounces(deck):
    config = deck.paths.config_file.read_text()
    deck.configure(f'[limits]\nfallback_agents = ["broken", "fake", "spent", "second"]\n{config}')
    never = start_agent(deck, "fake", prompt=LIMIT, fallback_agent="none")
    first = start_agent(deck, "fake", prompt=LIMIT, permission="full")
    until(lambda: deck.session(first)["state"] == "exited")
    second = successor_of(deck, first)
    assert deck.session(second)["agent"] == "second" and mode_of(deck, second) == "full"
    deck.call("close", session=never)
    deck.call("prompt", session=second, text=LIMIT)
    refusal = until(lambda: [one for one in signals_of(deck, second) if "No agent" in one["text"]])
    assert "fake is limited too" in refusal[0]["text"]
    assert deck.session(second)["attention"] == "limited"
    assert [one["agent"] for one in deck.call("ls")] == ["fake", "second"]


def test_a_fallback_that_could_do_more_or_is_missing_is_refused_at_once(deck):
    for agent, why in {"plain": "no permission mode", "fake": "from itself"}.items():
        with pytest.raises(TermdeckError, match=why):
            deck.new(agent="fake", fallback_agent=agent)
    assert not deck.call("ls", all=True)


@pytest.mark.slow
def test_the_next_server_finishes_a_fallback_unless_the_user_has_moved_on(deck):
    first, other = (start_agent(deck, "fake", prompt=LIMIT, fallback_agent="slow") for _ in "12")
    second = successor_of(deck, first)
    third = successor_of(deck, other)
    until(lambda: deck.session(second)["pid"] and deck.session(third)["pid"])
    deck.run("server", "restart")
    assert ask(deck, other, "SAY: mine") == "mine"
    until(lambda: len(deck.call("ls")) == 3)
    assert deck.session(first)["attention"] == "limited"
    (deck.folder.parent / "go").touch()
    assert "which met a usage limit" in said_to(deck, second)[0]
    deck.await_state(first, "exited")
    assert deck.session(other)["state"] == "idle"


@pytest.mark.slow
def test_a_reboot_in_the_middle_of_a_fallback_begins_it_again(deck):
    first = start_agent(deck, "fake", prompt=LIMIT, fallback_agent="slow")
    until(lambda: deck.session(successor_of(deck, first))["pid"])
    reboot(deck)
    (deck.folder.parent / "go").touch()
    until(lambda: deck.session(first)["end_reason"] == "cancelled")
    assert "which met a usage limit" in said_to(deck, successor_of(deck, first))[0]
    assert len(deck.call("ls")) == 2


@pytest.mark.slow
def test_a_sleeping_agent_hands_over_without_waking(deck):
    first = start_agent(deck, "fake")
    ask(deck, first, "Round the totals")
    deck.call("send", session=first, key=["ctrl+u"])  # An unseen turn would keep it awake.
    deck.call("sleep", session=first)
    second = deck.call("handoff", session=first, agent="second")
    assert "[1] Round the totals" in said_to(deck, second)[0]
    assert deck.session(first)["state"] == "exited" and not deck.session(first)["asleep"]
