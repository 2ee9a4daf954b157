"""Whether ten times the sessions cost no more than ten times as much.

    python -m tests.bench.sessions [--sessions 20 200] [--open-files 1024 256]

Half the sessions are shells and half are scripted agents. Each cost is the CPU time of the keeper,
the server and the server's children, so that other work on the machine changes it little. It exits
1 if a session does not come back, if closing costs more for each session among many than among few,
or if any other cost for each session is over 1.5 times as high.
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import psutil

from tests.bench.muxbench import cpu_seconds
from tests.bench.scratch import scratch_product
from tests.deck.restore.rebooting import reboot
from tests.harness.agents import install_fake

MOST_GROWTH = 1.5
_LISTINGS = 50
_SETTLE_SECONDS = 4
"""The work that follows a start or a close, such as indexing, counts too."""


def daemons(termdeck):
    status = termdeck.call("server status")
    return [psutil.Process(status[key]) for key in ("pid", "keeper_pid")]


def own_seconds(process):
    return cpu_seconds(process) - sum(process.cpu_times()[2:4])


def cpu_ms(termdeck):
    """Of the server's children, those that have ended count, and the indexer, which stays."""
    server, keeper = daemons(termdeck)
    spent = cpu_seconds(server)
    for child in server.children():
        with suppress(psutil.NoSuchProcess, OSError):
            if "termdeck.transcripts.indexer" in child.cmdline():
                spent += cpu_seconds(child)
    return {server.pid: 1000 * spent, keeper.pid: 1000 * own_seconds(keeper)}


@contextmanager
def costing(termdeck, figures, name, times=1):
    before = cpu_ms(termdeck)
    yield
    time.sleep(_SETTLE_SECONDS if times == 1 else 0)
    spent = sum(ms - before.get(pid, 0) for pid, ms in cpu_ms(termdeck).items())
    figures[name] = spent / times


def start(termdeck, count):
    sessions = [termdeck.new(agent=("shell", "fake")[n % 2]) for n in range(count)]
    await_idle(termdeck, sessions)
    return sessions


def close_one_by_one(termdeck, sessions):
    for session in sessions:
        termdeck.call("close", session=session)


def close_all_at_once(termdeck, sessions):
    with ThreadPoolExecutor(len(sessions)) as callers:
        list(callers.map(lambda session: termdeck.call("close", session=session), sessions))


CLOSINGS = {"close one by one ms": close_one_by_one, "close all at once ms": close_all_at_once}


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
            sessions = start(termdeck, count)
        with costing(termdeck, figures, "one ls ms", _LISTINGS):
            for _ in range(_LISTINGS):
                termdeck.call("ls")
        figures |= sizes(termdeck)
        with costing(termdeck, figures, "server restart ms"):
            termdeck.kill_server()
            await_idle(termdeck, sessions)
        with costing(termdeck, figures, "reboot restore ms"):
            reboot(termdeck)
            await_idle(termdeck, sessions)
        assert "Traceback" not in termdeck.log(), termdeck.log()
    for name, close in CLOSINGS.items():
        with scratch_product() as termdeck:
            install_fake(termdeck)
            sessions = start(termdeck, count)
            time.sleep(_SETTLE_SECONDS)
            with costing(termdeck, figures, name):
                close(termdeck, sessions)
            assert termdeck.call("ls") == []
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
            growth = large[name] / many / (small[name] / few)
            verdict = "  FAIL" if growth > (1 if name in CLOSINGS else MOST_GROWTH) else ""
            print(f"  {name:20}{small[name]:10.1f}{large[name]:10.1f}   {growth:.2f}{verdict}")
            failed |= bool(verdict)
        sys.stdout.flush()
    return failed


if __name__ == "__main__":
    sys.exit(main())
