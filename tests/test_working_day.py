"""A day's work with the three real agents in one deck, all of it answered from the inbox."""

import json

import psutil
import pytest

from tests.harness.agents import REAL_AGENTS, ModelLog, add_mcp_server, start_agent
from tests.harness.waiting import until
from tests.rig.mock_model import TITLE, read_turn, script

pytestmark = pytest.mark.agents

TOKENS_OF_A_REQUEST = 1280


class Day:
    def __init__(self, termdeck):
        self.termdeck = termdeck
        termdeck.configure("[inbox]\nsettle_seconds = 0")
        add_mcp_server(termdeck)
        for agent in REAL_AGENTS:
            mode = "read-only" if agent == "claude" else "ask"
            start_agent(termdeck, agent, name=agent, permission=mode, tab=True)
        termdeck.new(tab=True)
        self.console = termdeck.attach(size=(140, 40))

    def prompt(self, **scripts):
        for agent, text in scripts.items():
            self.termdeck.call("prompt", session=agent, text=text)

    def answer(self, count):
        """Answer so many requests by key, and wait until all the agents are at rest."""
        termdeck, console, answered = self.termdeck, self.console, []
        while len(answered) < count:
            request = until(self.selected, self.screens)
            if "several" in request["takes"]:
                console.type("13y")
            else:
                console.type("1" if request["choices"] else "y")
            until(lambda request=request: self.is_decided(request), self.screens)
            answered.append(request)
        for agent in REAL_AGENTS:
            termdeck.await_state(agent, "idle")
        return answered

    def selected(self):
        """The request that the inbox shows. It closes when nothing waits, so it is opened anew."""
        waiting, console = self.termdeck.call("signals", pending=True), self.console
        if waiting and not console.rows[0].startswith(" Inbox"):
            console.prefix("a")
            console.see(" Inbox")
        if " more " in console.rows[-1]:  # Its details are still being read.
            return None
        row = "".join(row.partition("│")[0] for row in console.rows if row.startswith("▌"))
        folder = f"{self.termdeck.folder}/"  # The list names a file from the agent's folder.
        shown = (
            one
            for one in waiting
            if f"▲ {one['name']} " in row and one["text"].replace(folder, "")[:40] in row
        )
        return next(shown, None)

    def is_decided(self, request):
        return all(
            one["id"] != request["id"] for one in self.termdeck.call("signals", pending=True)
        )

    def screens(self):
        return "\n".join([self.console.text, *map(self.termdeck.screen, REAL_AGENTS)])


def test_plans_subagents_mcp_questions_and_servers(termdeck):
    model, day, folder = ModelLog(), Day(termdeck), termdeck.folder

    termdeck.call("prompt", session="codex", text="/plan", wait=True)
    day.prompt(
        claude=r"EXIT_PLAN: # Add retries\n\n1. Three of them",
        codex=r"SAY: <proposed_plan>\n# Add retries\n1. Three of them\n</proposed_plan>",
    )
    assert ["Three of them" in one["plan"] for one in day.answer(2)] == [True, True]

    day.prompt(**{agent: f"MCP: milk for {agent}" for agent in REAL_AGENTS})
    assert {one["mcp_tool"] for one in day.answer(3)} == {"mcp__notes__save_note"}
    notes = (folder / "notes.txt").read_text().splitlines()
    assert sorted(notes) == [f"milk for {agent}" for agent in REAL_AGENTS]

    day.prompt(claude="ASK_MANY ASK_MULTI", opencode="ASK_MANY ASK_MULTI")
    day.answer(6)
    asked = model.news()
    assert sum('run?\\"=\\"Lint, Tests' in json.dumps(body) for body in asked) == 2
    day.prompt(codex='ASK_MANY CALL: sleep {"duration_ms": 30000}')
    day.answer(2)

    serve = "python3 -m http.server 0 -b 127.0.0.1"
    day.prompt(
        claude=f"RUN_BG: {serve}",
        codex=f"RUN_BG: {serve}",
        opencode=f"RUN: nohup {serve} >/dev/null 2>&1 &",
    )
    day.answer(3)

    for agent in REAL_AGENTS:
        runs, writes = f"run: python3 -c 'quokka{agent} = 1'", f"write: {folder}/{agent}.txt hello"
        day.prompt(**{agent: f"PARALLEL SUBAGENT: {runs} SUBAGENT: {writes}"})
        assert all(one["subagent"] for one in day.answer(2))
        assert (folder / f"{agent}.txt").read_text() == "hello\n"

    assert {one["decided_by"] for one in termdeck.call("signals") if one["decision"]} == {"user"}
    commands = [one.info["cmdline"] or [] for one in psutil.process_iter(["cmdline"])]
    assert sum("http.server" in command for command in commands) == 3

    for agent in REAL_AGENTS:
        hits = termdeck.json("transcript", "search", f"quokka{agent}")
        assert any(hit["subagent"] and hit["kind"] == "tool" for hit in hits), hits

    # No log has the request by which an agent names its conversation.
    asked += model.news()
    turns = [body for body in asked if TITLE not in script(read_turn(body)).text]
    until(
        lambda: termdeck.call("usage")["total"]["tokens"] == len(turns) * TOKENS_OF_A_REQUEST,
        lambda: f"{len(turns)} requests, and {termdeck.call('usage')}",
    )

    for agent in reversed(REAL_AGENTS):
        termdeck.run("checkpoint", "undo", input="y\n")
        assert not (folder / f"{agent}.txt").exists()
