"""Kill the server again and again under load, and check that nothing is lost and nothing leaks.

    python -m tests.bench.soak [--minutes 30] [--sessions 50] [--kills 100] [--seed N]

Sessions print numbered lines, clients come, resize and go, plans run, and an agent is prompted.
The kills fall in the first 60% of the time. One server then lives through the rest, so that a leak
can show. Last, the keeper is killed. It exits 1 if any check fails.
"""

import argparse
import random
import sys
import time
import traceback
from contextlib import suppress

import psutil

from tests.bench.scratch import scratch_product
from tests.bench.soak import checks, load
from tests.bench.soak.gauges import Gauge
from tests.bench.soak.load import Repeating
from tests.bench.soak.stage import Stage
from tests.harness.waiting import until

_KILLING_SHARE = 0.6
_CLIENTS = 2


def soak(stage, seconds, kills, seed):
    """Returns the gauges of the keeper and the last server, and the faults of the activities."""
    keeper = Gauge(stage.keeper)
    activities = [
        Repeating(keeper.sample),
        Repeating(load.run_plan, stage),
        Repeating(load.prompt, stage),
        Repeating(load.look, stage, random.Random(seed)),
        *(Repeating(load.visit, stage, random.Random(f"{seed}/{n}")) for n in range(_CLIENTS)),
    ]
    try:
        load.kill_servers(stage, random.Random(seed), kills, seconds * _KILLING_SHARE)
        print(f"{stage.kills} kills, {stage.kills_at_start} of them during a start", flush=True)
        server = Gauge(psutil.Process(stage.call("server status")["pid"]))
        activities.append(Repeating(server.sample))
        time.sleep(seconds * (1 - _KILLING_SHARE))
    finally:  # One that went on would start servers after the clean-up.
        for activity in activities:
            activity.ask_to_stop()
        for activity in activities:
            activity.join()
    return keeper, server, [activity.fault for activity in activities if activity.fault]


def passes(claim, check, *arguments):
    try:
        figures, problems = check(*arguments)
    except Exception:
        figures, problems = "", [traceback.format_exc()]
    print("FAIL" if problems else "ok  ", claim + (f": {figures}" if figures else ""))
    for problem in problems[:10]:
        print("      ", problem)
    sys.stdout.flush()
    return not problems


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--sessions", type=int, default=50)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--keep", action="store_true", help="leave its folders, to look into")
    asked = parser.parse_args()

    with scratch_product(asked.keep) as termdeck:
        print(f"seed {asked.seed}, in {termdeck.folder.parent}", flush=True)
        stage = Stage(termdeck, asked.sessions)
        keeper, server, faults = soak(stage, asked.minutes * 60, asked.kills, asked.seed)
        stalled = load.go_without_server(stage)
        (stage.reports / "stop").touch()
        with suppress(AssertionError):
            until(lambda: all(map(stage.report_of, stage.counters)))
        served = f"{stage.visits} clients, {stage.resizes} resizes"
        results = [
            passes("every caller was served", lambda: (served, faults)),
            passes("no program died or blocked", checks.programs, stage, stalled),
            passes("no line is missing or doubled", checks.logs, stage),
            passes("restored screens are right", checks.screens, stage),
            passes("no step is lost or repeated", checks.steps, stage),
            passes("no prompt is lost or repeated", checks.prompts, stage),
            passes("the keeper stays flat", keeper.verdict),
            passes("the server stays flat", server.verdict),
            passes("no stray process", checks.strays, stage),
            passes("the keeper's death is survived", checks.keeper_death, stage),
            passes("the databases are whole", checks.databases, stage),
            passes("no traceback in the logs", checks.tracebacks, stage),
        ]
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
