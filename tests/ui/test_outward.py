"""What the deck tells the terminal that it is shown in."""

import shlex
import subprocess

import pytest

from termdeck.terminal.effects import ProgramReport
from tests.harness.agents import ask, install_fake, start_agent
from tests.harness.product import PROGRAM
from tests.harness.waiting import until


def last_report(console):
    reports = [one for one in console.effects if isinstance(one, ProgramReport)]
    return reports and (reports[-1].state, reports[-1].kind, reports[-1].message)


@pytest.mark.slow
def test_the_title_and_the_report_follow_the_deck_and_are_taken_back(termdeck):
    install_fake(termdeck)
    agents = [start_agent(termdeck, "fake") for _ in range(2)]
    console = termdeck.console(["sh", "-c", rf"printf '\033]2;mine\007'; exec {PROGRAM}"])
    screen = console.terminal.screen
    console.until(lambda: (screen.title, last_report(console)) == ("termdeck", ("idle", "", "")))
    ask(termdeck, agents[0], "ASK")
    console.until(lambda: last_report(console) == ("blocked", "question", "1 waiting"))
    ask(termdeck, agents[1], "RUN: true")
    console.until(lambda: last_report(console) == ("blocked", "permission", "2 waiting"))
    assert screen.title == "▲ 2 waiting · termdeck"

    since = len(console.effects)
    termdeck.kill_server()
    waiting = ProgramReport("blocked", "permission", app="termdeck", message="2 waiting")
    console.until(lambda: waiting in console.effects[since:])
    console.prefix("d")
    console.see("detached")
    assert (screen.title, screen.titles, last_report(console)[0]) == ("mine", (), "clear")


def test_the_title_can_be_left_alone(termdeck):
    termdeck.configure("[terminal]\nouter_title = false")
    console = termdeck.attach()
    console.until(lambda: last_report(console))
    console.prefix("d")
    console.see("detached")
    assert b"\x1b]2;" not in console.output


@pytest.mark.slow
def test_a_deck_inside_a_deck_is_seen_to_wait(termdeck):
    install_fake(termdeck)
    inner = start_agent(termdeck, "fake")
    around = {"XDG_DATA_HOME": str(termdeck.folder / "outer")}
    own = f"XDG_DATA_HOME={termdeck.paths.data.parent}"

    def pane():
        (found,) = termdeck.json("ls", env=around)
        return found["state"], found["title"]

    try:
        termdeck.run("new", "--", "env", own, PROGRAM, env=around)
        until(lambda: pane() == ("idle", "termdeck"), pane)
        ask(termdeck, inner, "RUN: true")
        until(lambda: pane() == ("blocked", "▲ 1 waiting · termdeck"), pane)
        termdeck.call("deny", request=inner)
        until(lambda: pane()[0] == "idle", pane)
    finally:
        termdeck.run("server", "stop", "--kill", env=around)


def test_inside_tmux_the_pane_has_the_title_and_the_report_passes_through(termdeck):
    install_fake(termdeck)
    agent = start_agent(termdeck, "fake")
    tmux = ["tmux", "-u", "-f", "/dev/null", "-S", str(termdeck.folder / "t")]
    script = rf"printf '\033]2;mine\007'; {shlex.quote(PROGRAM)}; cat"

    def title():
        return subprocess.check_output([*tmux, "display", "-p", "#{pane_title}"], text=True).strip()

    console = termdeck.console([*tmux, "set", "-g", "allow-passthrough", "on", ";", "new", script])
    console.see("SESSIONS")
    ask(termdeck, agent, "RUN: true")
    console.until(lambda: last_report(console) == ("blocked", "permission", "1 waiting"))
    assert title() == "▲ 1 waiting · termdeck"
    console.prefix("d")
    console.until(lambda: title() == "mine" and last_report(console)[0] == "clear")
