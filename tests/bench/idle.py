"""What an idle deck costs with everything switched on. It exits 1 at 0.2% of a core.

    python -m tests.bench.idle [--panes 20 200] [--machines 10]
    AGENTS_TRUST=1 tests/rig/with-agents python -m tests.bench.idle --real claude codex opencode

A client shows the sidebar and every status segment. Hooks, sleep and the HTTP API are on, one pane
listens on a port, and each linked machine has a shell and an agent. Half the other panes are
shells, and half are scripted agents that have had a turn in a git repository. So have those of
`--real`. The CPU of the server, its children, the keeper and the client counts, but not that of
what stands in for ssh. Needs Linux.
"""

import argparse
import os
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil

from tests.bench import muxbench as mux
from tests.bench.scratch import scratch_product
from tests.bench.sessions import await_idle, cpu_ms
from tests.harness.agents import install_fake, start_agent
from tests.harness.machines import OtherMachine
from tests.harness.product import PROGRAM

MOST_PERCENT = 0.2
SETTLE_SECONDS = 130
"""The indexer leaves a minute after the last turn, and checkpoints are pruned after two."""
WATCHED_SECONDS = 60
SETTINGS = """
[[hooks]]
on = ["approval", "finished"]
run = "true"
[http]
enabled = true
address = "127.0.0.1:0"
[sleep]
after_minutes = 60
[status]
segments = [
    "agents", "comments", "windows", "cost", "load", "clock", "host", "branch", "project", "own"
]
[status.commands.own]
run = "echo well"
"""
LISTENER = "import signal, socket; kept = socket.create_server(('127.0.0.1', 0)); signal.pause()"


def stage(termdeck, undo, panes, machines, real):
    subprocess.run(["git", "init", "-q"], cwd=termdeck.folder, check=True)
    install_fake(termdeck)
    with termdeck.paths.config_file.open("a") as config:
        config.write(SETTINGS)
    termdeck.python(LISTENER)
    for number in range(machines):
        machine = OtherMachine(f"lab{number}", termdeck.folder.parent / f"lab{number}")
        undo.callback(machine.clean_up)
        install_fake(machine)
        machine.new()
        machine.new(agent="fake")
        machine.add_to(termdeck)
    scripted = range(panes - len(real) - 1)
    sessions = [termdeck.new(agent=("fake", "shell")[number % 2]) for number in scripted]
    await_idle(termdeck, sessions)
    for session in (*sessions[::2], *(start_agent(termdeck, agent) for agent in real)):
        termdeck.call("prompt", session=session, text="SAY: done", wait=True)


def measure(panes, machines, real):
    with ExitStack() as undo:
        termdeck = undo.enter_context(scratch_product(agents_home=real and os.environ["HOME"]))
        stage(termdeck, undo, panes, machines, real)
        undo.callback(termdeck.clean_up)  # First, or it would start the machines again.
        others = set(psutil.Process().children())
        terminal = mux.Terminal([PROGRAM], dict(os.environ), termdeck.folder, float("inf"))
        undo.callback(terminal.close)
        [client] = set(psutil.Process().children()) - others

        def spent_ms():
            return sum(cpu_ms(termdeck).values()) + 1000 * mux.cpu_seconds(client)

        terminal.drain(SETTLE_SECONDS)
        before, began = spent_ms(), time.monotonic()
        terminal.drain(WATCHED_SECONDS)
        percent = (spent_ms() - before) / 10 / (time.monotonic() - began)
        assert sum(bool(one["ports"]) for one in termdeck.call("ls")) == 1
        assert [one["state"] for one in termdeck.call("machine list")] == ["up"] * machines
        assert "Traceback" not in termdeck.log(), termdeck.log()
    print(f"{panes} panes and {machines} links: {percent:.3f}% of a core", flush=True)
    return percent


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--panes", type=int, nargs="+", default=(20, 200))
    parser.add_argument("--machines", type=int, default=10)
    parser.add_argument("--real", nargs="+", default=(), metavar="AGENT")
    asked = parser.parse_args()
    return max(measure(panes, asked.machines, asked.real) for panes in asked.panes) >= MOST_PERCENT


if __name__ == "__main__":
    sys.exit(main())
