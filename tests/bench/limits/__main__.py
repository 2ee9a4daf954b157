"""What ten times the usual input costs, and how soon input past a limit is refused.

    python -m tests.bench.limits [WORD...]

Words choose the cases whose names hold them. A cost is the CPU time of this process, of both
machines' servers and of their children that have ended, so other work changes it little. It exits 1
if ten times the size costs over 20 times as much, or if a refusal takes over 2 s of CPU.
"""

import os
import sys
import time
from contextlib import contextmanager

import psutil

from termdeck.core.errors import TermdeckError
from tests.bench.limits.refused import REFUSED
from tests.bench.limits.sized import SIZED
from tests.bench.muxbench import cpu_seconds
from tests.bench.scratch import scratch_product
from tests.checkpoints.trees import git
from tests.harness.agents import install_fake
from tests.harness.machines import OtherMachine

MOST_GROWTH = 20
MOST_REFUSAL_SECONDS = 2
_NOISE_SECONDS = 0.02
"""A smaller cost is mostly that of the measuring."""


class Bench:
    def __init__(self, termdeck, lab):
        self.termdeck, self.lab = termdeck, lab
        self._servers = [
            psutil.Process(one.call("server status")["pid"]) for one in (termdeck, lab)
        ]
        self.seconds = 0.0

    def _spent(self):
        return time.process_time() + sum(os.times()[2:4]) + sum(map(cpu_seconds, self._servers))

    @contextmanager
    def timed(self):
        before = self._spent()
        try:
            yield
        finally:
            self.seconds = self._spent() - before

    def close_sessions(self):
        for product in (self.termdeck, self.lab):
            for session in product.call("ls", on="."):
                product.call("close", session=session["id"])


def grows_in_step(bench, name, case, usual):
    costs = []
    for size in (usual, usual, 10 * usual):  # The first round pays for the imports.
        case(bench, size)
        costs.append(bench.seconds)
        bench.close_sessions()
    _, few, many = costs
    growth = many / max(few, _NOISE_SECONDS)
    print(f"{name}: {usual:,} cost {few:.2f} s, {10 * usual:,} {many:.2f} s, {growth:.1f} times")
    return growth <= MOST_GROWTH


def is_refused_soon(bench, name, case, words):
    try:
        case(bench)
        told = "it was accepted"
    except TermdeckError as error:
        told = str(error)
    bench.close_sessions()
    print(f"{name}: after {bench.seconds:.2f} s, {told[-100:]}")
    return words in told and bench.seconds <= MOST_REFUSAL_SECONDS


def main(words):
    sys.stdout.reconfigure(line_buffering=True)
    with scratch_product() as termdeck:
        lab = OtherMachine("lab", termdeck.folder.parent / "lab")
        try:
            for product in (termdeck, lab):
                install_fake(product)
            git(termdeck.folder, "init")
            bench = Bench(termdeck, lab.add_to(termdeck))
            failed = [
                name
                for check, cases in ((grows_in_step, SIZED), (is_refused_soon, REFUSED))
                for name, *case in cases
                if (not words or any(word in name for word in words))
                and not check(bench, name, *case)
            ]
        finally:
            termdeck.clean_up()  # First, or its link would start the other server again.
            lab.clean_up()
    return f"failed: {'; '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
