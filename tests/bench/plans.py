"""How well jobs scale, and whether the driver's cost for a step grows with the plan.

    python -m tests.bench.plans [--seconds 5] [--steps 50 500]

It exits 1 if four jobs are under 3.3 times as fast as one, or a step of the long plan costs over
1.5 times one of the short plan.
"""

import argparse
import os
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from termdeck.core.paths import Paths
from tests.harness.product import Product
from tests.plans.driver.running import Plans, bullets, numbered, step

LEAST_SPEEDUP = 3.3
MOST_GROWTH = 1.5
PARALLEL_STEPS = 4


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    """Of the server, and the git commands that it ran."""


def measure(plan, work, **options):
    """Run `plan` in a new repository, with a new server. Each step does `work` first."""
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
            server = psutil.Process(plans.termdeck.call("server status")["pid"])
            began, cpu = time.monotonic(), sum(server.cpu_times()[:4])
            run = plans.run(plan, **options)
            cost = Cost(time.monotonic() - began, sum(server.cpu_times()[:4]) - cpu)
            assert run["status"] == "completed", run["reason"]
            return cost
        finally:
            plans.termdeck.clean_up()
            os.chdir("/")


def steps(count):
    return [step(f"n{number}") for number in range(count)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--steps", type=int, nargs=2, default=(50, 500))
    asked = parser.parse_args()

    group, work = bullets(*steps(PARALLEL_STEPS)), f"sleep {asked.seconds}"
    one, four = (measure(group, work, jobs=jobs).seconds for jobs in (1, 4))
    print(f"{PARALLEL_STEPS} steps of {asked.seconds:g} s: one job {one:.1f} s, four {four:.1f} s")
    print(f"  {one / four:.2f} times as fast (at least {LEAST_SPEEDUP})")

    each = []
    for count in asked.steps:
        boxes = "".join(f"- [ ] {text}\n" for text in steps(count))
        cost = measure(boxes, "true")
        each.append(Cost(cost.seconds / count, cost.cpu_seconds / count))
        print(f"{count} steps: {each[-1].seconds * 1000:.0f} ms a step, ", end="")
        print(f"{each[-1].cpu_seconds * 1000:.0f} ms of the driver's CPU")
    growth = each[1].seconds / each[0].seconds, each[1].cpu_seconds / each[0].cpu_seconds
    print(f"  {growth[0]:.2f} times the time, {growth[1]:.2f} the CPU (at most {MOST_GROWTH})")
    return one / four < LEAST_SPEEDUP or max(growth) > MOST_GROWTH


if __name__ == "__main__":
    sys.exit(main())
