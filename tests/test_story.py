"""The main job, from an empty deck to reading offline, with the real Claude Code and Codex."""

import os
import re
import time

import pytest

from termdeck.config.sections.inbox import InboxSettings
from tests.harness.agents import prepare_real

pytestmark = [pytest.mark.agents, pytest.mark.cold]


@pytest.mark.parametrize(("size", "fits"), [((80, 24), False), ((200, 50), True)])
def test_agents_in_panes_are_approved_inline_survive_and_read_offline(termdeck, size, fits):
    prepare_real(termdeck)
    console = termdeck.attach(size=size)
    console.see("No sessions yet", "Start an agent")

    for agent, permission in (("claude", "ask"), ("codex", "ask"), ("shell", "")):
        console.prefix("N")
        console.see("New session")
        console.type(f"\t{agent}")
        console.press("up", "up", "up", "up", *permission, "enter")
        console.lose("New session")
        termdeck.await_state(agent, "idle")

    def panes_per_tab():
        return [len(tab["sessions"]) for tab in termdeck.call("tab list")]

    if not fits:
        assert panes_per_tab() == [1, 1, 1]
        for agent, left in (("codex", 2), ("shell", 1)):
            console.prefix("2")
            console.prefix("m")
            console.see(f"Move {agent} to")
            console.press("enter")
            console.until(lambda left=left: len(panes_per_tab()) == left)
        console.prefix("space")
        console.prefix("J")  # In an even grid, Claude Code's reply is just out of sight.
    assert panes_per_tab() == [3]

    for number in "12":
        console.prefix("q", number)
        console.type("\x1b[200~RUN: touch proof SAY: The **proof** is in.\x1b[201~\r")
        console.see(f"{number} waiting")
    console.prefix("q", "3")

    def sidebar():
        return "\n".join(row[:25] for row in console.rows)

    def pause_to_read(count):
        # The command alone would not do: a transcript's title in the sidebar has it too.
        console.until(lambda: len(re.findall(r"touch proof +\n[ ▌y]+once", sidebar())) == count)
        seen = time.monotonic()
        console.until(lambda: time.monotonic() - seen > InboxSettings().settle_seconds + 0.1)

    pause_to_read(2)
    console.prefix("s", "y")
    console.see("1 waiting")
    pause_to_read(1)
    console.type("n")
    console.see("N new agent")
    console.until((termdeck.folder / "proof").exists)
    console.type("echo $(ls)!; until [ -e go ]; do sleep 0.1; done; echo $((6 * 7)); : > said\r")
    console.see("proof!")
    answered = [
        (one["name"], one["decision"]) for one in termdeck.call("signals") if one["decision"]
    ]
    assert answered == [("claude", "approved"), ("codex", "denied")]
    for agent in ("claude", "codex"):
        termdeck.await_state(agent, "idle")
    console.see("proof is in")

    def arrangement():
        return [(one["id"], one["pid"], one["size"], one["focused"]) for one in termdeck.call("ls")]

    before = arrangement()
    termdeck.kill_server()
    (termdeck.folder / "go").touch()
    console.until((termdeck.folder / "said").exists)
    console.see("42", "proof is in", "kept running")
    assert arrangement() == before

    termdeck.run("server", "stop", "--kill")
    offline = {"PATH": os.defpath, "ANTHROPIC_BASE_URL": "", "OPENAI_BASE_URL": ""}
    claude, codex = (
        termdeck.run("transcript", "show", name, env=offline).stdout for name in ("claude", "codex")
    )
    assert "The proof is in." in claude
    assert "touch proof" in codex
    termdeck.run("server", "status", status=1)
