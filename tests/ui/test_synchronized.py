"""One key for every pane of a tab, but never for a dialog."""

import subprocess

import pytest

from tests.harness.agents import (
    REAL_AGENTS,
    ask,
    await_request,
    install_fake,
    signals_of,
    start_agent,
)
from tests.harness.waiting import until
from tests.ui.test_direct_keys import SHOW_INPUT, got, row_of_panes


def test_each_pane_gets_keys_and_pastes_as_it_asked(termdeck):
    termdeck.python(SHOW_INPUT, name="elsewhere")
    modes = "print('\\x1b[?1h\\x1b[?2004h', end='')\n"
    termdeck.python(modes + SHOW_INPUT, name="modern", tab=True)
    row_of_panes(termdeck, "plain")
    termdeck.see("modern", "ready")
    console = termdeck.attach()
    console.prefix("*")
    console.until(lambda: console.text.count("SYNC") == 3)
    console.type("a\x1b[A\x1b[200~b\x1b[201~")
    console.prefix(",", "ctrl+u", "x", "enter")
    console.see("2 x")
    console.prefix("*")
    console.lose("SYNC")
    console.type("c")
    console.until(lambda: got(termdeck, "plain") == b"a\x1b[Abc")
    assert got(termdeck, "modern") == b"a\x1bOA\x1b[200~b\x1b[201~"
    assert got(termdeck, "elsewhere") == b""


@pytest.mark.slow
def test_a_request_gets_no_key_and_its_answer_goes_nowhere_else(termdeck):
    install_fake(termdeck)
    asking = start_agent(termdeck, "fake")
    idle = start_agent(termdeck, "fake", split="right")
    row_of_panes(termdeck, "typed")
    termdeck.call("tab even", how="columns")
    console = termdeck.attach(size=(200, 30))
    request = ask(termdeck, asking, "RUN: touch approved")
    assert termdeck.call("tab sync") == "on"
    console.see("sync paused")
    console.type("1 SAY: heard\r1")
    console.until(lambda: termdeck.screen(idle).count("heard") == 2)
    assert signals_of(termdeck, asking, pending=True)[0]["id"] == request["id"]

    console.prefix("left", "left", "esc")
    termdeck.await_state(asking, "idle")
    console.type("rest\rwhole")
    termdeck.see(asking, "> whole")
    assert got(termdeck, "typed") == b"1 SAY: heard\r1rest\rwhole"
    assert not (termdeck.folder / "approved").exists()


@pytest.mark.parametrize("hidden_by", ["menu", "zoom", "scrollback"])
def test_a_pane_that_missed_a_part_of_a_line_gets_none_of_the_rest(termdeck, hidden_by):
    install_fake(termdeck)
    agent = start_agent(termdeck, "fake")
    row_of_panes(termdeck, "typed")
    console = termdeck.attach(size=(160, 30))
    if hidden_by == "menu":
        termdeck.call("send", session=agent, text="/menu", enter=True)
        termdeck.await_state(agent, "unknown", "blocked")
    elif hidden_by == "zoom":
        console.prefix("z")
    else:
        console.prefix("o")
        console.prefix("[")
        console.prefix("o")
    console.prefix("*")
    console.type("echo ")
    console.until(lambda: got(termdeck, "typed") == b"echo ")
    if hidden_by == "menu":
        console.see("sync paused")
        termdeck.call("send", session=agent, key=["esc"])
        termdeck.await_state(agent, "idle")
    elif hidden_by == "zoom":
        console.prefix("z")
    else:
        console.prefix("o", "q")
        console.prefix("o")
    console.type("rm\rnext")
    termdeck.see(agent, "> next")
    assert "rm" not in termdeck.screen(agent).split()


@pytest.mark.slow
def test_a_workers_read_only_pane_gets_nothing_until_it_is_taken_over(termdeck, tmp_path):
    subprocess.run(["git", "init", "-q"], cwd=termdeck.folder, check=True)
    (termdeck.folder / "PLAN.md").write_text("# Plan\n\n- Wait `accept-file: never`\n")
    (tmp_path / "worker.sh").write_text("echo waiting; exec cat /dev/tty")
    command = f"sh {tmp_path}/worker.sh"
    termdeck.run("plan", "run", "PLAN.md", "--agent-command", command, "--no-review", "--detach")
    worker = until(
        lambda: [s for s in termdeck.call("ls") if "waiting" in termdeck.screen(s["id"])]
    )
    worker = worker[0]["id"]
    termdeck.call("focus", session=worker)
    row_of_panes(termdeck, "typed")
    console = termdeck.attach(size=(160, 30))
    console.prefix("*")
    console.type("early\r")
    console.until(lambda: got(termdeck, "typed") == b"early\r")
    console.see("sync paused", "read-only")
    termdeck.call("take-over", session=worker)
    console.type("after\r")
    termdeck.see(worker, "after")
    assert "early" not in termdeck.screen(worker)


@pytest.mark.agents
@pytest.mark.parametrize("agent", REAL_AGENTS)
def test_a_real_agent_gets_the_prompt_but_no_answer_to_its_request(termdeck, agent):
    session = start_agent(termdeck, agent)
    row_of_panes(termdeck, "typed")
    console = termdeck.attach(size=(240, 50))
    console.prefix("*")
    console.see("SYNC")
    # Codex takes a burst of keys for a paste, and the Enter after it for a line break.
    console.type("\x1b[200~RUN: touch approved\x1b[201~")
    termdeck.see(session, "RUN: touch approved")
    console.press("enter")
    request = await_request(termdeck, session)
    console.type("y1\r\r")
    console.until(lambda: got(termdeck, "typed").endswith(b"y1\r\r"))
    termdeck.call("deny", request=request["id"])
    termdeck.await_state(session, "idle")
    assert not (termdeck.folder / "approved").exists()
