"""What muxbench leaves out: start-up of the client, bounds on memory, and hostile output.

Each figure is a ratio to something measured in the same run, or a size. Needs Linux.
"""

import argparse
import random
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from termdeck.commands.declared.sessions import STATES
from termdeck.core.daemon import python_module
from tests.bench import muxbench as mux
from tests.bench.muxbench import DONE, MB, READY, Layout

PROGRAM = str(Path(sys.executable).with_name("termdeck"))
WELCOME = "+"  # Of the prefix key, which an empty deck names.
WAIT = f"printf {READY}; read line"
FINISH = f"printf '\\n{DONE}'; read line"
TARGETS = {
    f"{name}_x_python": 3.5
    for name in ("attach", "ls", "send", "capture", "wait", "status", "hook")
}


def timed(work):
    began = time.monotonic()
    work()
    return time.monotonic() - began


def until_painted(trial, marker):
    began = time.monotonic()
    terminal = mux.Terminal([PROGRAM], trial.mux.env, trial.mux.home, trial.mux.deadline)
    seconds = terminal.wait_for(marker) - began
    terminal.close()
    return seconds


def to_bare_python(trial, measures, rounds):
    """Each measure returns its seconds. They take turns with `python -c pass`."""
    measures = {"python": partial(run, trial, sys.executable, "-c", "pass"), **measures}
    times = [[measure() for measure in measures.values()] for _ in range(rounds)]
    bare, *medians = map(statistics.median, zip(*times, strict=True))
    names = [f"{name}_x_python" for name in list(measures)[1:]]
    return {name: one / bare for name, one in zip(names, medians, strict=True)}


def run(trial, *words, env=None):
    env = trial.mux.env | (env or {})
    return timed(lambda: subprocess.run(words, env=env, check=True, input=b"", capture_output=True))


def clients(trial, _options):
    """The commands that agents and hooks call all day."""
    session = trial.mux.call("new", "--", *trial.prompt())
    command = partial(partial, run, trial, PROGRAM)
    states = (word for state in STATES for word in ("--state", state))
    hook = python_module("termdeck.cli.hook")
    measures = {
        "attach": partial(until_painted, trial, READY),
        "ls": command("ls"),
        "send": command("send", session, "x"),
        "capture": command("capture", session),
        "wait": command("wait", session, *states),
        "status": command("server", "status"),
        "hook": partial(run, trial, *hook, env={"TERMDECK_SESSION": session}),
    }
    return to_bare_python(trial, measures, rounds=15)


def starts(trial, _options):
    """Plain `termdeck` with no server: with no session, and then with 20 that the keeper holds."""

    def start(marker):
        trial.mux.call("server", "stop")
        return until_painted(trial, marker)

    trial.mux.call("ls")
    figures = to_bare_python(trial, {"empty": partial(start, WELCOME)}, rounds=7)
    trial.mux.prepare(Layout([trial.prompt()], [trial.prompt() for _ in range(19)]))
    return figures | to_bare_python(trial, {"stored": partial(start, READY)}, rounds=7)


def scrollback(trial, _options):
    """Ten panes each fill 10,000 lines with coloured logs."""
    path = trial.data_file("flood-sgr", 2 * MB)
    script = f"until [ -e go ]; do sleep 0.1; done; cat {path}; {FINISH}"
    terminal = trial.start(Layout([trial.prompt()], [trial.shell(script) for _ in range(10)]))
    terminal.drain(5)
    before = trial.rss_mb()
    (trial.mux.home / "go").touch()
    terminal.drain(6)
    return {"mb_per_10000_lines": (trial.rss_mb() - before) / 10}


def long_flood(trial, options):
    path = trial.data_file("flood-sgr", 20 * MB)
    tenth = f"for n in $(seq {max(1, options.flood_mb // 200)}); do cat {path}; done"
    script = (
        f"{WAIT}; {tenth}; {FINISH}; for m in $(seq 9); do {tenth}; done; printf {READY}; read x"
    )
    terminal = trial.start(Layout([trial.shell(script)]))
    sizes = []
    for marker in (DONE, READY):
        terminal.send(b"\r")
        terminal.wait_for(marker)
        sizes.append(trial.rss_mb())
    logs = sum(file.stat().st_size for file in trial.mux.home.rglob("*.log*")) / MB
    return {"rss_at_end_x_first_tenth": sizes[1] / sizes[0], "logs_mb": logs}


def interrupt(trial, _options):
    """From Ctrl+C in a flood until the prompt after it is painted."""
    path = trial.data_file("flood-sgr", 2 * MB)
    script = (
        f"trap 'on=' INT; while {WAIT}; do on=1; while [ $on ]; do cat {path}; done; echo; done"
    )
    terminal = trial.start(Layout([trial.shell(script)]))
    samples = []
    for _ in range(9):
        terminal.send(b"\r")
        terminal.drain(0.5)
        terminal.send(b"\x03")
        samples.append(timed(lambda: terminal.wait_for(READY)))
        terminal.drain(0.1)
    return {"ms": statistics.median(samples) * 1000}


def hidden(trial, _options):
    panes = [trial.python(mux.AGENT_PROGRAM, "") for _ in range(5)]
    terminal = trial.start(Layout([trial.prompt()], panes))
    painted = terminal.painted
    terminal.drain(5)
    return {"bytes_painted_in_5_s": terminal.painted - painted}


HOSTILE = {
    "garbage": lambda: random.Random(1).randbytes(5 * MB),
    "unterminated": lambda: b"\x1b]0;" + b"x" * (100 * MB),
    "billion": lambda: b"x\x1b[1000000000b\x1b[1000000000S\x1b[1000000000@" * 1000,
    "colours": lambda: b"".join(
        b"\x1b[38;2;%d;%d;%dmx" % tuple(n.to_bytes(3)) for n in range(10**6)
    ),
    "long-line": lambda: b"y" * (100 * MB),
}


def hostile(name, trial, _options):
    """The pane is then reset, and must show what follows."""
    path = trial.mux.home / "hostile"
    path.write_bytes(HOSTILE[name]())
    script = f"{WAIT}; stty -echo; cat {path}; printf '\\030\\033c\\033]0;\\007'; sleep 0.1"
    # Every marker occurs in random bytes, so this one is looked for only once the rest is over.
    terminal = trial.start(
        Layout([trial.shell(f"{script}; : > over; while :; do printf {DONE}; sleep 0.1; done")])
    )
    before, began = trial.rss_mb(), time.monotonic()
    terminal.send(b"\r")
    while not (trial.mux.home / "over").exists():
        terminal.drain(0.05)
    return {"seconds": terminal.wait_for(DONE) - began, "rss_growth_mb": trial.rss_mb() - before}


WORKLOADS = {
    one.__name__: one for one in (clients, starts, scrollback, long_flood, interrupt, hidden)
}
WORKLOADS |= {name: partial(hostile, name) for name in HOSTILE}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=WORKLOADS)
    parser.add_argument("--flood-mb", type=int, default=2000)
    options = parser.parse_args()
    mux.adopt_orphans()
    missed = []
    for name in options.only or WORKLOADS:
        with tempfile.TemporaryDirectory(prefix="db", ignore_cleanup_errors=True) as home:
            trial = mux.Trial(mux.Termdeck(PROGRAM, Path(home), time.monotonic() + 900), False)
            try:
                figures = WORKLOADS[name](trial, options)
            finally:
                trial.close()
        print(name, *(f"{key}={value:.2f}" for key, value in figures.items()), flush=True)
        missed += [key for key, value in figures.items() if value > TARGETS.get(key, value)]
    if missed:
        sys.exit(f"over the target: {', '.join(missed)}")


if __name__ == "__main__":
    main()
