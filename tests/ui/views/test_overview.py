from pathlib import Path

import pytest

from tests.harness.agents import await_request, install_fake, signals_of, start_agent
from tests.harness.waiting import until
from tests.workspace.checkouts import git, repository

AT_ONCE = "[inbox]\nsettle_seconds = 0\n"


def agent(termdeck, name, prompt, state, **options):
    session = start_agent(termdeck, "fake", name=name, prompt=prompt, **options)
    termdeck.await_state(session, state)
    if state == "blocked":
        await_request(termdeck, session)
    return session


def overview(termdeck, size=(200, 50)):
    console = termdeck.attach(size=size)
    console.prefix("O")
    console.see("Overview")
    return console


def order(console, *names):
    """The names, as the table lists them."""
    table = [row.partition("│ ")[0] if len(row) > 120 else row for row in console.rows[1:]]
    return [name for row in table for name in names if f" {name} " in row]


def is_selected(console, name):
    return any(row.startswith("▌") and f" {name} " in row for row in console.rows)


@pytest.mark.slow
def test_it_has_every_column_and_the_most_urgent_first(termdeck):
    install_fake(termdeck)
    repository(termdeck.folder)
    script = "TELL: Half way.\nDO: seq 3 > new.txt\nHOLD: never"
    busy = agent(termdeck, "busy", script, "working", worktree=True, model="claude-sonnet-4-5")
    termdeck.call("prompt", session=busy, text="And then this")
    agent(termdeck, "broken", "FAIL: out of luck", "error")
    agent(termdeck, "asking", "RUN: touch proof", "blocked")
    termdeck.new(name="plain")
    console = overview(termdeck)
    console.see(*"STATE PROJECT BRANCH TASK NOW LINES QUEUE AGE COST".split())
    console.see("3 agents", "$ touch proof", "out of luck", "⎇ busy", "+3", "$0.01", "esc cancels")
    names = ("asking", "broken", "busy", "plain")
    assert order(console, *names) == ["asking", "broken", "busy"]

    console.type("S")
    console.until(lambda: order(console, *names) == ["busy", "broken", "asking"])
    assert is_selected(console, "asking")
    console.click(*console.find("LINES"))
    console.see("LINES↓")
    console.until(lambda: order(console, *names) == ["busy", "asking", "broken"])
    console.type("./shop !fail\r")
    console.see("3 of 4", "1 failed")
    assert order(console, *names) == ["busy", "asking", "plain"]
    console.type("/ zzz")
    console.see("Nothing matches")
    console.press("ctrl+c")
    console.see("4 sessions")


@pytest.mark.slow
def test_the_selection_follows_its_session_so_a_key_answers_what_was_read(termdeck):
    install_fake(termdeck, AT_ONCE)
    first = agent(termdeck, "first", "RUN: touch one", "blocked")
    agent(termdeck, "second", "RUN: touch two\nHOLD: never", "blocked")
    third = agent(termdeck, "third", "RUN: touch three", "blocked")
    console = overview(termdeck)
    console.type("j")
    console.see("you: RUN: touch two")
    termdeck.call("deny", request=await_request(termdeck, first)["id"])
    console.until(lambda: order(console, "first", "second", "third")[0] == "second")
    console.type("y")
    until((termdeck.folder / "two").exists)
    console.until(lambda: order(console, "second", "third") == ["third", "second"])
    assert is_selected(console, "second")

    console.type("ywy")  # The first has nothing to answer, and the last comes before a frame.
    console.see("that request has not been on the screen")
    assert signals_of(termdeck, third, pending=True)
    console.type("y")
    until((termdeck.folder / "three").exists)


@pytest.mark.slow
def test_a_question_and_an_always_are_answered_in_place(termdeck):
    install_fake(termdeck, AT_ONCE)
    asking = agent(termdeck, "asking", "ASK", "blocked")
    agent(termdeck, "running", "RUN: touch one\nRUN: touch two", "blocked")
    console = overview(termdeck, (80, 24))
    console.see("1-2 choose", "2  Postgres")
    console.type("2")
    termdeck.see(asking, "Postgres.")
    console.type("w")
    console.see("always covers")
    console.type("a")
    console.see("Approve always?")
    console.type("y")
    until((termdeck.folder / "two").exists)
    console.type("m")
    console.see("Overview", "“running” works in no worktree")


@pytest.mark.slow
def test_a_program_is_listed_while_the_status_line_counts_it(termdeck):
    termdeck.new(name="plain")
    termdeck.await_state(termdeck.new("false", name="build"), "exited")
    console = overview(termdeck)
    console.see("1 session", "exit 1")
    assert order(console, "plain", "build") == ["build"]


@pytest.mark.slow
def test_a_key_waits_when_its_session_has_gone(termdeck):
    install_fake(termdeck, "[inbox]\nsettle_seconds = 5\n")
    first = agent(termdeck, "first", "RUN: touch one", "blocked")
    second = agent(termdeck, "second", "RUN: touch two", "blocked")
    console = overview(termdeck)
    console.see("you: RUN: touch one")
    termdeck.call("close", session=first)
    console.see("you: RUN: touch two")
    console.type("x")
    console.see("nothing was done")
    assert signals_of(termdeck, second, pending=True)


@pytest.mark.slow
def test_marked_agents_are_interrupted_prompted_and_closed(termdeck):
    install_fake(termdeck)
    one, two, three = (agent(termdeck, n, "HOLD: never", "working") for n in ("aa", "bb", "cc"))
    console = overview(termdeck, (80, 24))
    console.type(" j ")
    console.see("2 marked")
    console.type("c")
    for session in (one, three):
        termdeck.await_state(session, "idle")
    console.type("p")
    console.see("Prompt")
    console.type("SAY: together\r")
    for session in (one, three):
        until(lambda session=session: termdeck.screen(session).count("together") == 2)
    console.type("x")
    console.see("Close “aa”, “cc”?")
    console.type("y")
    console.see("Overview  1 agent")
    assert [(s["id"], s["state"]) for s in termdeck.call("ls")] == [(two, "working")]


@pytest.mark.slow
def test_the_way_back_from_a_pane_or_a_diff_is_to_the_same_row(termdeck):
    install_fake(termdeck)
    repository(termdeck.folder)
    agent(termdeck, "asking", "RUN: true", "blocked")
    agent(termdeck, "writer", "DO: echo novel > new.txt\nHOLD: never", "working", worktree=True)
    console = overview(termdeck)
    console.type("jd")
    console.see("Land writer", "novel")
    console.type("q")
    console.until(lambda: is_selected(console, "writer") and "Overview" in console.text)
    console.press("enter")
    console.lose("Overview")
    console.prefix("O")
    console.until(lambda: is_selected(console, "writer") and "Overview" in console.text)
    console.type("q")
    console.lose("Overview")
    console.prefix("O")
    console.until(lambda: is_selected(console, "asking") and "Overview" in console.text)


@pytest.mark.slow
def test_on_a_phone_a_long_request_is_read_to_its_end_first(termdeck):
    install_fake(termdeck, AT_ONCE)
    console = overview(termdeck, (40, 20))
    console.see("No agent is open")
    agent(termdeck, "long", f"RUN: touch {'a b c d ' * 90}proof", "blocked", size="200x50")
    console.see("$ touch a b")
    console.type("y")
    console.see("you have not seen all")
    console.type("JJJJJJ")
    console.see("proof")
    console.type("y")
    until((termdeck.folder / "proof").exists)


@pytest.mark.parametrize("size", [(1, 1), (12, 5), (40, 9), (59, 20), (120, 8), (192, 12)])
def test_it_is_drawn_at_any_size(termdeck, size):
    install_fake(termdeck)
    agent(termdeck, "asking", "RUN: true", "blocked")
    console = overview(termdeck)
    console.resize_deck(*size)
    console.type("\t \t/a\r\t")
    console.resize_deck(200, 50)
    console.see("1 marked")


@pytest.mark.slow
def test_a_comparison_is_read_and_its_pick_lands_without_leaving(termdeck):
    install_fake(termdeck, AT_ONCE)
    shop = repository(termdeck.folder)
    termdeck.run("init", "--check", "grep -e -2 name.txt || { echo wrong name; exit 1; }")
    console = termdeck.attach(size=(160, 45))
    console.prefix("N")
    console.see("New session")
    console.type("Name it DO: basename $PWD > name.txt\tfake\tfake \r")
    console.see("Overview  2 agents", "CHECK", "unchecked")
    termdeck.run("compare", "list", "--wait")
    console.type("=")
    console.see("Compare", "name-basename-pwd-fake-2", "1 file", "R check")
    console.type("R")
    console.see("wrong name", "✗ check failed", "✓ check passed")
    console.type("lm")
    console.see("Merge name-basename-pwd-fake-2 into main")
    console.press("enter")
    console.see("Close name-basename-pwd-fake, and keep its")
    assert (shop / "name.txt").read_text() == "name-basename-pwd-fake-2\n"
    assert Path(termdeck.session("fake")["cwd"]).exists()
    console.type("y")
    console.see("Overview", "No agent is open")
    until(lambda: len(git(shop, "worktree", "list").splitlines()) == 1)
    assert git(shop, "show", "termdeck/name-basename-pwd-fake:name.txt") == "name-basename-pwd-fake"


def test_a_worker_is_reviewed_in_a_repository_with_no_commit_and_lands_with_its_run(termdeck):
    git(termdeck.folder, "init")
    (termdeck.folder / "PLAN.md").write_text("# Release\n\n- Write the notes\n")
    worker = "echo 'a first note' > notes.txt; echo written; sleep 600"
    termdeck.run("plan", "run", "PLAN.md", "--agent-command", worker, "--detach")
    console = overview(termdeck)
    console.type(".")
    console.see("Write the notes", "written")
    console.type("m")
    console.see("its work lands with the run “Release”")
    console.type("d")
    console.see("notes.txt", "a first note")


@pytest.mark.slow
def test_a_comparison_whose_agents_have_ended_takes_no_prompt(termdeck):
    install_fake(termdeck, AT_ONCE)
    repository(termdeck.folder)
    termdeck.run("compare", "start", "SAY: hello", "--agent", "fake", "--agent", "fake")
    termdeck.run("compare", "list", "--wait")
    for one in termdeck.call("ls"):
        termdeck.run("kill", one["id"])
        termdeck.await_state(one["id"], "exited")
    console = overview(termdeck)
    console.type("=")
    console.see("Compare")
    console.type("P")
    console.see("all of these agents have ended")
