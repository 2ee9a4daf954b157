"""What hooks, segments and popups cost: key echo, and the server's CPU while nobody types.

Each echo is a ratio to that with nothing configured, in the same run. Needs Linux.
"""

import math
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.bench import muxbench as mux
from tests.bench.muxbench import ECHO_GLYPHS, READY, Layout

PROGRAM = str(Path(sys.executable).with_name("termdeck"))
KEYS = 200
IDLE_SECONDS = 10


def both(line):
    """A hook and a segment that run `line` for as long as the measurement lasts."""
    keys = f"run = '{line}'\ntimeout = 600\n"
    return f"[[hooks]]\non = 'attached'\n{keys}[status.commands.one]\n{keys}"


CASES = {
    "nothing": "",
    "clock": "[status]\nsegments = ['agents', 'branch', 'host', 'clock']",
    "every-second": "[status.commands.one]\nrun = 'date'\nevery = 1",
    "hanging": both("sleep 600"),
    "flooding": both("yes"),
    "popup": "",
    "popup-agents": "",
}


def measure(trial, name):
    config = trial.mux.home / "config" / "termdeck" / "config.toml"
    config.parent.mkdir()
    config.write_text(CASES[name])
    echo = trial.python(mux.ECHO_PROGRAM)
    if name.startswith("popup"):
        agents = [trial.python(mux.AGENT_PROGRAM, "") for _ in range(3 if "agents" in name else 0)]
        terminal = trial.start(Layout([trial.prompt(), *agents]))
        trial.mux.call("command", "exec", " ".join(echo))
        terminal.wait_for(READY)
    else:
        terminal = trial.start(Layout([echo]))
    terminal.drain(7)
    server = psutil.Process(trial.mux.server_pid())
    cpu = mux.cpu_seconds(server)
    terminal.drain(IDLE_SECONDS)
    cpu = 100 * (mux.cpu_seconds(server) - cpu) / IDLE_SECONDS
    rng, samples = random.Random(1), []
    for index in range(KEYS):
        began = time.monotonic()
        terminal.send(b"x")
        samples.append(terminal.wait_for(ECHO_GLYPHS[index % len(ECHO_GLYPHS)]) - began)
        terminal.drain(rng.uniform(0.01, 0.04))
    p99 = sorted(samples)[math.ceil(0.99 * KEYS) - 1]
    return statistics.median(samples), p99, cpu, server.memory_info().rss / mux.MB


def main():
    mux.adopt_orphans()
    plain = None
    for name in sys.argv[1:] or CASES:
        with tempfile.TemporaryDirectory(prefix="cb", ignore_cleanup_errors=True) as home:
            trial = mux.Trial(mux.Termdeck(PROGRAM, Path(home), time.monotonic() + 300), False)
            try:
                p50, p99, cpu, megabytes = measure(trial, name)
            finally:
                trial.close()
        plain = plain or p50
        print(
            f"{name:13} echo {p50 / plain:.2f}x ({p50 * 1000:.1f} ms, p99 {p99 * 1000:.1f} ms)  "
            f"server {cpu:.2f}% of a core, {megabytes:.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    main()
