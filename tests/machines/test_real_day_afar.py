"""Real agents on two machines, while the link and both servers fail."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from termdeck.core.control import call_server, reach_server
from tests.harness.agents import AGENT_SETTINGS, await_request, prepare_real, start_agent
from tests.harness.machines import await_link
from tests.harness.waiting import until
from tests.turns.checkpoints.turning import await_turn, history_of

pytestmark = pytest.mark.agents


def test_agents_on_two_machines_end_right_whatever_is_cut(termdeck, new_machine):
    lab = new_machine("lab", delay=0.1)
    for name in AGENT_SETTINGS:
        if (Path.home() / name).exists():
            (lab.home / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(Path.home() / name, lab.home / name)
    lab.env = {**os.environ, **lab.env}
    (lab.cable / "env.json").write_text(json.dumps(lab.env))
    with lab.logged_in():
        prepare_real(lab)
    lab.add_to(termdeck)
    far = termdeck.call("new", on="lab", agent="claude", permission="ask", cwd=str(lab.folder))
    near = start_agent(termdeck, "codex")
    termdeck.await_state(far, "idle")
    pids = [termdeck.session(one)["pid"] for one in (near, far)]
    tally = lab.folder / "tally"

    def ask(session, word):
        termdeck.run("prompt", session, f"RUN: echo {word} >> tally SAY: A {word} was counted.")
        return await_request(termdeck, session)["id"]

    def pending():
        return sorted(one["id"] for one in termdeck.call("signals", pending=True))

    def await_tally(*words):
        until(lambda: tally.exists() and tally.read_text().split() == [*words])
        termdeck.await_state(far, "idle")

    def approve(request):
        return call_server(reach_server(termdeck.paths, False), "approve", {"request": request})

    def plug_in():
        lab.plug_in()
        termdeck.run("machine", "connect", "lab")

    # The answer is lost on its way: it fails, and the same request still waits.
    here, there = ask(near, "numbat"), ask(far, "numbat")
    assert pending() == sorted([here, there])
    with ThreadPoolExecutor() as pool:
        lab.freeze()
        answer = pool.submit(approve, there)
        await_link(termdeck, "lab", "slow")
        lab.unplug()
        assert "lab" in str(answer.exception())
    approve(here)
    until((termdeck.folder / "tally").exists)
    plug_in()
    assert pending() == [there] and not tally.exists()

    # The answer arrives, and the link is cut as the agent acts on it.
    sent = len(lab.traffic("up"))
    with ThreadPoolExecutor() as pool:
        pool.submit(approve, there)
        until(lambda: b'"approve"' in lab.traffic("up")[sent:])
        until(lambda: not lab.call("signals", pending=True))
        lab.unplug()
    until(tally.exists)
    plug_in()
    await_tally("numbat")
    assert pending() == []

    # Each server is killed while a request waits.
    there = ask(far, "quoll")
    termdeck.kill_server()
    await_link(termdeck, "lab", "up")
    until(lambda: pending() == [there])
    with lab.logged_in():
        killed = lab.call("server status")["pid"]
        lab.kill_server()
    until(lambda: lab.call("server status")["pid"] != killed)
    termdeck.run("machine", "connect", "lab")
    until(lambda: pending() == [there], lambda: str(pending()))
    approve(there)
    await_tally("numbat", "quoll")

    def found(word):
        return {one.get("machine") for one in termdeck.json("transcript", "search", word)}

    until(lambda: found("numbat") == {None, "lab"}, lambda: str(found("numbat")))
    until(lambda: found("quoll") == {"lab"})
    turn = await_turn(history_of(lab), "quoll")
    termdeck.run("checkpoint", "undo", turn.number, "--on", "lab", "--cwd", lab.folder, input="y")
    assert tally.read_text() == "numbat\n"
    assert [termdeck.session(one)["pid"] for one in (near, far)] == pids and pending() == []
