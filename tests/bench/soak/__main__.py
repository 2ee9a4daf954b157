"""Kill the server again and again under load, and check that nothing is lost and nothing leaks.

    python -m tests.bench.soak [--minutes 30] [--sessions 50] [--kills 100] [--seed N]

Sessions print numbered lines, clients come, resize and go, plans run, agents are prompted, and
their subagents ask for approval. A fifth of the sessions are on another machine, whose link keeps
failing. The kills fall in the first 60% of the time. One server on each machine then lives through
the rest, so that a leak can show. Last, the keeper is killed. It exits 1 if any check fails.
"""

import argparse
import random
import sys
import time
import traceback
from contextlib import suppress

from tests.bench.scratch import scratch_product
from tests.bench.soak import checks, load, outages, subagents
from tests.bench.soak.gauges import Gauge
from tests.bench.soak.load import Repeating
from tests.bench.soak.stage import Stage
from tests.harness.waiting import until

_KILLING_SHARE = 0.6
_CLIENTS = 2


def soak(stage, seconds, kills, seed):
    """Returns the gauges of the keepers and the last servers, and the faults of the activities."""

    def chance(name):
        return random.Random(f"{seed}/{name}")

    places = {"here": stage.here, "there": stage.there}
    gauges = {f"the keeper {place}": Gauge(site.keeper) for place, site in places.items()}
    kills_until = time.monotonic() + seconds * _KILLING_SHARE
    activities = [
        *(Repeating(gauge.sample) for gauge in gauges.values()),
        Repeating(load.run_plan, stage),
        Repeating(load.look, stage, chance("looks")),
        Repeating(outages.drop_link, stage, chance("link"), kills_until),
        *(Repeating(load.visit, stage, chance(number)) for number in range(_CLIENTS)),
    ]
    for place, site in places.items():
        activities.append(Repeating(load.prompt, stage, site))
        activities.append(Repeating(subagents.ask_and_answer, stage, site, chance(place)))
    try:
        load.kill_servers(stage, chance("kills"), kills, seconds * _KILLING_SHARE)
        print(f"{stage.kills} kills, {stage.kills_at_start} of them during a start", flush=True)
        time.sleep(max(0, kills_until - time.monotonic()) + 1)
        for place, site in places.items():
            gauges[f"the server {place}"] = server = Gauge(until(site.server, timeout=180))
            activities.append(Repeating(server.sample))
        time.sleep(seconds * (1 - _KILLING_SHARE))
    finally:  # One that went on would start servers after the clean-up.
        for activity in activities:
            activity.ask_to_stop()
        for activity in activities:
            activity.join()
    return gauges, [activity.fault for activity in activities if activity.fault]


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


def judge(stage, gauges, faults):
    stalled = load.go_without_server(stage)
    (stage.reports / "stop").touch()
    with suppress(AssertionError):
        until(lambda: all(map(stage.report_of, stage.counters)))
    served = f"{stage.visits} clients, {stage.resizes} resizes"

    def on_both(claim, check, *arguments):
        places = {"here": stage.here, "there": stage.there}
        return [passes(f"{claim} {at}", check, *arguments, site) for at, site in places.items()]

    return [
        passes("every caller was served", lambda: (served, faults)),
        passes("no line is missing or doubled", checks.logs, stage),
        passes("restored screens are right", checks.screens, stage),
        passes("no program died or blocked", checks.programs, stage, stalled),
        passes("no step is lost or repeated", checks.steps, stage),
        *on_both("no prompt is lost or repeated", checks.prompts),
        passes("each subagent got its own answer", subagents.answers, stage),
        passes("the link came back each time, and is in step", outages.mirrors, stage),
        *(passes(f"{name} stays flat", gauge.verdict) for name, gauge in gauges.items()),
        *on_both("no stray process", checks.strays, stage),
        passes("the keeper's death is survived", checks.keeper_death, stage),
        *on_both("the databases are whole", checks.databases),
        *on_both("no traceback in the logs", checks.tracebacks),
    ]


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
        try:
            gauges, faults = soak(stage, asked.minutes * 60, asked.kills, asked.seed)
            return not all(judge(stage, gauges, faults))
        finally:
            termdeck.clean_up()  # First, or its link would start the other server again.
            stage.lab.clean_up()


if __name__ == "__main__":
    sys.exit(main())
