"""What the meter costs: Claude Code's status line, and pricing a long conversation.

It fails if the status line takes over five times as long as a shell that does nothing.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit

from termdeck.agents.claude.status_line import status_line_setting
from termdeck.core.conversation import Charge, Usage
from termdeck.core.paths import Paths
from termdeck.turns.meter.costs import costs

RUNS = 200
CHARGES = 5000
MOST_RATIO = 5
TOLD = json.dumps({"session_id": "one", "cost": {"total_cost_usd": 1}, "rest": "x" * 1200})


def milliseconds(command, env):
    began = time.perf_counter()
    subprocess.run(command, shell=True, input=TOLD, env=env, text=True, capture_output=True)
    return 1000 * (time.perf_counter() - began)


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HOME=home, XDG_DATA_HOME=home, CLAUDE_CONFIG_DIR=home)
        Paths().session_folder("s").mkdir(parents=True)
        env = os.environ | {"TERMDECK_SESSION": "s", "CLAUDE_PROJECT_DIR": home}
        commands = (":", status_line_setting()["command"])
        first = milliseconds(commands[1], env)
        rounds = [[milliseconds(one, env) for one in commands] for _ in range(RUNS)]
    bare, ours = map(statistics.median, zip(*rounds, strict=True))
    print(f"status line: {ours:.1f} ms, {ours / bare:.1f}x an empty shell; first {first:.0f} ms")
    charges = [Charge(time.time() - 10 * n, "m", Usage(1, 2, 3, 4)) for n in range(CHARGES)]
    pricing = min(timeit.repeat(lambda: costs(charges, (), {}, "m"), number=1, repeat=9))
    print(f"pricing {CHARGES} requests: {1000 * pricing:.1f} ms")
    return ours > MOST_RATIO * bare


if __name__ == "__main__":
    sys.exit(main())
