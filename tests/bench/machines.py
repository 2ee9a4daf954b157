"""What links to other machines cost: key echo, traffic, the inbox's delay, and memory.

The other machines are servers on this one, behind a pipe that adds the delay. They keep to one
core and the deck to another, so that they compete as little as real ones would. Needs Linux.
"""

import os
import random
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from termdeck.core.paths import Paths
from tests.bench import muxbench as mux
from tests.bench.muxbench import ECHO_GLYPHS, ECHO_PROGRAM, READY
from tests.harness.agents import await_request, install_fake
from tests.harness.machines import OtherMachine, await_link
from tests.harness.product import PROGRAM, Product
from tests.harness.waiting import until

ROUND_TRIP = 0.05
KEYS = 200
WATCHED_SECONDS = 20
OWN_CORE, OTHER_CORE = min(os.sched_getaffinity(0)), max(os.sched_getaffinity(0))
FLOOD = """
import os, random
words = [f"\\x1b[3{n % 8}m{random.random()}" for n in range(500)]
while True:
    os.write(1, "".join(" ".join(random.sample(words, 4)) + "\\n" for _ in range(200)).encode())
"""


@contextmanager
def on_core(core):
    os.sched_setaffinity(0, {core})
    yield
    os.sched_setaffinity(0, {OWN_CORE})


class Trial:
    def __init__(self, root, undo):
        self.root, self.undo = root, undo
        os.environ.update(HOME=str(root), SHELL="/bin/sh", PS1="$ ", TERM="xterm-256color")
        for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
            os.environ[f"XDG_{kind}_HOME"] = str(root / kind.lower())
        self.deck, self.machines = Product(Paths(), root), []
        undo.callback(lambda: [one.clean_up() for one in (self.deck, *self.machines)])
        with on_core(OWN_CORE):
            self.server = psutil.Process(self.deck.call("server status")["pid"])

    def machine(self, name):
        self.machines.append(machine := OtherMachine(name, self.root / name, delay=ROUND_TRIP))
        install_fake(machine)
        with on_core(OTHER_CORE):
            machine.run("server", "start")
        return machine.add_to(self.deck)

    def attach(self):
        terminal = mux.Terminal([PROGRAM], dict(os.environ), self.root, time.monotonic() + 400)
        self.undo.callback(terminal.close)
        self.glyphs = iter(ECHO_GLYPHS * 100)
        return terminal

    def echo_ms(self, terminal):
        """The median."""
        rng, samples = random.Random(1), []
        for _ in range(KEYS):
            began = time.monotonic()
            terminal.send(b"x")
            samples.append(terminal.wait_for(next(self.glyphs)) - began)
            terminal.drain(rng.uniform(0.01, 0.04))
        return 1000 * statistics.median(samples)


def echo(trial):
    trial.machine("lab")
    trial.deck.call("new", on="lab", cwd="train", command=[sys.executable, "-Sc", ECHO_PROGRAM])
    terminal = trial.attach()
    terminal.wait_for(READY)
    terminal.drain(3)
    return f"{trial.echo_ms(terminal) - 1000 * ROUND_TRIP:.1f} ms more than the round trip"


def neighbours(trial):
    frozen, _ = trial.machine("frozen"), trial.machine("loud")
    trial.deck.python(ECHO_PROGRAM)
    trial.deck.call("new", on="frozen", cwd="train", split="right", no_focus=True)
    terminal = trial.attach()
    terminal.wait_for(READY)
    terminal.drain(3)
    quiet = trial.echo_ms(terminal)
    flood = [sys.executable, "-Sc", FLOOD]
    trial.deck.call("new", on="loud", cwd="train", command=flood, split="down", no_focus=True)
    frozen.freeze()
    terminal.drain(5)
    await_link(trial.deck, "frozen", "slow", "down")
    cpu, began = mux.cpu_seconds(trial.server), time.monotonic()
    beside = trial.echo_ms(terminal)
    cpu = (mux.cpu_seconds(trial.server) - cpu) / (time.monotonic() - began)
    return f"{beside / quiet:.2f}x quiet ({beside:.2f} ms); the server uses {cpu:.0%} of a core"


def hidden(trial):
    """Five agents each say something new three times a second."""
    lab, rng = trial.machine("lab"), random.Random(1)
    for _ in range(5):
        steps = (f"TELL: {' '.join(rng.choices(mux.WORDS, k=30))}\nSLOW: 0.3" for _ in range(200))
        trial.deck.call("new", on="lab", cwd="train", agent="fake", prompt="\n".join(steps))
    trial.deck.new(tab=True)
    terminal = trial.attach()
    terminal.drain(5)
    before = len(lab.traffic("up")) + len(lab.traffic("down"))
    terminal.drain(WATCHED_SECONDS)
    working = sum(one["state"] == "working" for one in trial.deck.call("ls"))
    passed = len(lab.traffic("up")) + len(lab.traffic("down")) - before
    return f"{passed / WATCHED_SECONDS / working:.0f} bytes a second for each of {working} agents"


def many(trial):
    """Ten machines with twenty sessions each."""
    trial.deck.new()
    terminal, memory = trial.attach(), {}
    for number in range(10):
        machine = trial.machine(f"lab{number}")
        for _ in range(19):
            machine.new("cat")
        machine.new("--script", f"RUN: echo {ECHO_GLYPHS[number]}", agent="fake", name="agent")
        machine.await_state("agent", "idle")
        until(lambda: len(trial.deck.call("ls")) == 1 + 20 * len(trial.machines))
        terminal.drain(2)
        memory[number + 1] = trial.server.memory_info().rss / mux.MB
    terminal.drain(10)
    cpu = mux.cpu_seconds(trial.server)
    terminal.drain(WATCHED_SECONDS)
    cpu = (mux.cpu_seconds(trial.server) - cpu) / WATCHED_SECONDS
    delays = []
    for machine, glyph in zip(trial.machines, ECHO_GLYPHS, strict=False):
        machine.call("send", session="agent", text="\x1b[200~go\x1b[201~\r")
        drawn_at = terminal.wait_for(glyph) + time.time() - time.monotonic()
        request = await_request(machine, machine.session("agent")["id"])
        delays.append(1000 * (drawn_at - request["created_at"]))
        machine.call("deny", request=request["id"])
        terminal.drain(2)
    sizes = ", ".join(f"{memory[count]:.0f} MB with {20 * count}" for count in (1, 5, 10))
    return (
        f"a request is drawn {statistics.median(delays):.0f} ms after it was raised there "
        f"(at most {max(delays):.0f}); {sizes} sessions; idle {cpu:.2%} of a core"
    )


def main():
    mux.adopt_orphans()
    cases = {case.__name__: case for case in (echo, neighbours, hidden, many)}
    for name in sys.argv[1:] or cases:
        with ExitStack() as undo:
            root = undo.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            print(f"{name:11} {cases[name](Trial(Path(root), undo))}", flush=True)


if __name__ == "__main__":
    main()
