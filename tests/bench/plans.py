"""How well jobs scale, and whether what a step costs grows with the plan.

    python -m tests.bench.plans [--seconds 5] [--steps 50 500]

It exits 1 if four jobs are under 3.3 times as fast as one, or a step of the long plan costs over
1.5 times one of the short plan: to run, to parse, to report on, to draw or to keep in memory.

Every step takes the whole path: its check runs before and after its worker, and again on the final
tree. The long plans have a project check too. A run with an unverified step counts for nothing.
Times are the best of a few tries, taken in turns, since other load only ever adds to them.
"""

import argparse
import itertools
import os
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import psutil

from termdeck.core.paths import Paths
from termdeck.plans.parsing.plan import parse_plan
from tests.harness.product import Product
from tests.plans.driver.running import Plans, bullets, numbered, step

LEAST_SPEEDUP = 3.3
MOST_GROWTH = 1.5
PARALLEL_STEPS = 4
REPEATS = 20
TRIES = 3
PROJECT_CHECK = '[plans]\ncheck = "test -e README"'


@contextmanager
def fresh_plans(work):
    """In a new repository, with a new server that has run one step. Each step does `work` first."""
    with tempfile.TemporaryDirectory() as scratch:
        for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
            os.environ[f"XDG_{kind}_HOME"] = f"{scratch}/{kind.lower()}"
        folder = Path(scratch, "shop")
        folder.mkdir()
        os.chdir(folder)
        plans = Plans(Product(Paths(), folder))
        plans.init()
        plans.worker = f"{work}; {plans.worker}"
        try:
            plans.run(numbered(step("warm")))
            yield plans
        finally:
            plans.termdeck.clean_up()
            os.chdir("/")


def seconds_to_run(plans, text, **options):
    began, calls = time.monotonic(), len(plans.calls())
    run = plans.run(text, **options)
    took = time.monotonic() - began
    assert not run["shortfall"], run["shortfall"]
    assert len(plans.calls()) - calls == run["total"], "a step was retried or reviewed"
    return took


def cpu_ms(process, work, repeats=1):
    """Of `process` and the commands that it ran, for one call of `work`."""
    before = sum(process.cpu_times()[:4])
    for _ in range(repeats):
        work()
    return (sum(process.cpu_times()[:4]) - before) * 1000 / repeats


def move_down(console, rows):
    console.type("j")
    console.see(f"done  n{next(rows)}")


def costs(count):
    """Of a whole checklist of `count` steps."""
    text, took = "".join(f"- [ ] {one}\n" for one in steps(count)), []
    with fresh_plans("true") as plans:
        plans.configure(PROJECT_CHECK)
        server = psutil.Process(plans.termdeck.call("server status")["pid"])
        memory = server.memory_info().rss
        found = {"driver CPU, ms": cpu_ms(server, lambda: took.append(seconds_to_run(plans, text)))}
        found["time, ms"] = took[0] * 1000
        # Less than a megabyte is the allocator's noise.
        found["memory gained, MB"] = max(1, (server.memory_info().rss - memory) / (1 << 20))
        found["status CPU, ms"] = cpu_ms(server, plans.status, REPEATS)
        console = plans.termdeck.attach()
        console.see("RUNS")
        console.prefix("P")
        console.see("PAST")
        console.press("enter")
        console.see("done  n0")
        moves = partial(move_down, console, itertools.count(1))
        found["CPU for a key in its view, ms"] = cpu_ms(server, moves, min(REPEATS, count - 1))
    parse_plan(text)
    found["parsing CPU, ms"] = cpu_ms(psutil.Process(), partial(parse_plan, text), REPEATS)
    return found


def steps(count):
    return [step(f"n{number}") for number in range(count)]


def speedup(seconds, config=""):
    times, text = {1: [], PARALLEL_STEPS: []}, bullets(*steps(PARALLEL_STEPS))
    with fresh_plans(f"sleep {seconds}") as plans:
        plans.configure(config)
        for jobs in [*times] * TRIES:
            times[jobs].append(seconds_to_run(plans, text, jobs=jobs))
    one, four = map(min, times.values())
    print(f"{PARALLEL_STEPS} steps of {seconds:g} s: one job {one:.1f} s, four {four:.1f} s")
    print(f"  {one / four:.2f} times as fast (at least {LEAST_SPEEDUP})")
    return one / four


def worst_growth(few, many):
    small, large = costs(few), costs(many)
    print(f"{'':30}{few:>5} steps{many:>5} steps   for each step (at most {MOST_GROWTH})")
    growth = {name: (large[name] / many) / (small[name] / few) for name in small}
    for name, times in growth.items():
        print(f"{name:30}{small[name]:11.1f}{large[name]:11.1f}   {times:.2f} times")
    return max(growth.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--steps", type=int, nargs=2, default=(50, 500))
    asked = parser.parse_args()
    slow = speedup(asked.seconds) < LEAST_SPEEDUP
    print("With a project check, which runs again after each merge:")
    slow |= speedup(asked.seconds, PROJECT_CHECK) < LEAST_SPEEDUP
    return worst_growth(*asked.steps) > MOST_GROWTH or slow


if __name__ == "__main__":
    sys.exit(main())
