"""Ten sleeping agents against ten idle ones, and the time to wake. It needs the rig:

tests/rig/with-agents .venv/bin/python -m tests.bench.sleep [AGENT...]
"""

import os
import statistics
import sys
import time
from contextlib import suppress

import psutil

from tests.bench.scratch import scratch_product
from tests.harness.agents import start_agent
from tests.harness.waiting import until

COUNT = 10
TARGET = 0.1
SETTLE_SECONDS = 10
"""An agent gives some memory back soon after a turn, which the comparison must not count."""


def megabytes(termdeck):
    """PSS and RSS of the server, the keeper, the client, the agents and all their children.

    PSS shares a page out among the processes that map it. RSS counts one program's code ten times.
    """
    time.sleep(SETTLE_SECONDS)
    pss = rss = 0
    for process in termdeck.processes():
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            pss, rss = pss + memory.pss, rss + memory.rss
    return pss / 1e6, rss / 1e6


def timed(work, *arguments, **options):
    began = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - began


def wake(termdeck, session):
    """From a key to that key in the input box."""
    termdeck.call("send", session=session, text="zq")
    until(lambda: "zq" in termdeck.screen(session))


def measure(agent):
    with scratch_product(agents_home=os.environ["HOME"]) as termdeck:
        termdeck.attach(size=(200, 50))
        empty, sessions = megabytes(termdeck), []
        for _ in range(COUNT):
            sessions.append(session := start_agent(termdeck, agent, tab=True))
            termdeck.call("prompt", session=session, text="LONG: 40", wait=True)
            termdeck.call("send", session=session, key=["right"])  # The turn is seen.
        idle = megabytes(termdeck)
        sleeps = [timed(termdeck.call, "sleep", session=session) for session in sessions]
        asleep = megabytes(termdeck)
        wakes = []
        for session in sessions:
            wakes.append(timed(wake, termdeck, session))
            termdeck.call("close", session=session)
    print(f"{agent}: sleeps in {statistics.median(sleeps):.1f} s", end="; ")
    print(f"wakes in {statistics.median(wakes):.1f} s, at worst {max(wakes):.1f} s")
    shares = []
    for name, base, before, after in zip(("PSS", "RSS"), empty, idle, asleep, strict=True):
        shares.append((after - base) / (before - base))
        print(
            f"  {name}: empty deck {base:.0f} MB, idle {before:.0f}, asleep {after:.0f}", end="; "
        )
        print(f"{after / before:.1%} in all, {shares[-1]:.1%} above the empty deck", flush=True)
    return max(shares)


if __name__ == "__main__":
    ratios = [measure(agent) for agent in sys.argv[1:] or ("claude", "codex")]
    sys.exit(0 if max(ratios) < TARGET else f"the target is {TARGET:.0%}, above the empty deck")
