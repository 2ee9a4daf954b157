"""Whether ten times the sessions cost no more than ten times as much.

    python -m tests.bench.sessions [--sessions 20 200] [--open-files 1024 256]

Half the sessions are shells and half are scripted agents. Each cost is the CPU time of the server
and the keeper, so that other work on the machine changes it little. It exits 1 if a cost for each
session is over 1.5 times as high among many as among few, or if a session does not come back.
"""

import argparse
import resource
import sys
import time
from contextlib import contextmanager

import psutil

from tests.bench.scratch import scratch_product
from tests.deck.restore.rebooting import reboot
from tests.harness.agents import install_fake

MOST_GROWTH = 1.5
_LISTINGS = 50
_CLOSES = 10
"""Like a listing, one close may cost more among more: it stores the whole layout."""
_IDLE_SECONDS = 10
_NOISE = {"idle CPU ms/s": 0.1}
"""For each session: below this, the clock's ticks decide the ratio."""


def daemons(termdeck):
    status = termdeck.call("server status")
    return [psutil.Process(status[key]) for key in ("pid", "keeper_pid")]


def cpu_ms(termdeck):
    return {one.pid: 1000 * sum(one.cpu_times()[:2]) for one in daemons(termdeck)}


@contextmanager
def costing(termdeck, figures, name, times=1):
    before = cpu_ms(termdeck)
    yield
    spent = sum(ms - before.get(pid, 0) for pid, ms in cpu_ms(termdeck).items())
    figures[name] = spent / times


def await_idle(termdeck, sessions):
    for session in sessions:
        termdeck.call("wait", session=session, state=["idle"], timeout=300)


def sizes(termdeck):
    found = {}
    for name, process in zip(("server", "keeper"), daemons(termdeck), strict=True):
        found[f"{name} MB"] = process.memory_info().rss / 2**20
        found[f"{name} descriptors"] = process.num_fds()
    return found


def measure(count):
    figures = {}
    with scratch_product() as termdeck:
        install_fake(termdeck)
        with costing(termdeck, figures, "start ms"):
            sessions = [termdeck.new(agent=("shell", "fake")[n % 2]) for n in range(count)]
            await_idle(termdeck, sessions)
        with costing(termdeck, figures, "one ls ms", _LISTINGS):
            for _ in range(_LISTINGS):
                termdeck.call("ls")
        with costing(termdeck, figures, "idle CPU ms/s", _IDLE_SECONDS):
            time.sleep(_IDLE_SECONDS)
        figures |= sizes(termdeck)
        with costing(termdeck, figures, "server restart ms"):
            termdeck.kill_server()
            await_idle(termdeck, sessions)
        with costing(termdeck, figures, "reboot restore ms"):
            reboot(termdeck)
            await_idle(termdeck, sessions)
        with costing(termdeck, figures, "one close ms", _CLOSES):
            for session in sessions[:_CLOSES]:
                termdeck.call("close", session=session)
        assert "Traceback" not in termdeck.log(), termdeck.log()
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, nargs=2, default=(20, 200))
    parser.add_argument("--open-files", type=int, nargs="+", default=(1024, 256))
    asked = parser.parse_args()
    few, many = asked.sessions

    failed = False
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    for limit in asked.open_files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
        small, large = measure(few), measure(many)
        print(f"{f'ulimit -Sn {limit}':22}{few:>10}{many:>10}   growth for each session")
        for name in small:
            growth = large[name] / many / max(small[name] / few, _NOISE.get(name, 0))
            verdict = "  FAIL" * (growth > MOST_GROWTH)
            print(f"  {name:20}{small[name]:10.1f}{large[name]:10.1f}   {growth:.2f}{verdict}")
            failed |= bool(verdict)
        sys.stdout.flush()
    return failed


if __name__ == "__main__":
    sys.exit(main())
