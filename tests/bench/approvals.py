"""100 approvals across five agents at once: are any missed, doubled or misdirected, and how late?

    tests/rig/with-agents .venv/bin/python -m tests.bench.approvals     the real agents
    .venv/bin/python -m tests.bench.approvals --fake                    the scripted one

Each request appends its own name to a file. Every fifth is denied, so an answer that reached the
wrong request would show there. The delay runs from the moment the agent first shows the request
(its `blocked` report or its dialog, as found in the output log) to the signal's creation.
"""

import argparse
import os
import re
import statistics
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from termdeck.keeper.log_reader import read_log
from tests.bench.scratch import scratch_product
from tests.harness.agents import await_request, install_fake, signals_of, start_agent, submit

EACH = 20
REAL = ("claude", "claude", "codex", "codex", "opencode")
ASKS = re.compile(rb"state=blocked|Permission required")


class Stopwatch(threading.Thread):
    """Tails one session's output log, and notes when a request first shows in it."""

    def __init__(self, folder):
        super().__init__(daemon=True)
        self.folder, self.asked_at, self.running = folder, None, True

    def run(self):
        offset = 0
        while self.running:
            for record in read_log(self.folder, offset):
                offset = record.end
                if self.asked_at is None and ASKS.search(record.payload):
                    self.asked_at = time.time()
            time.sleep(0.005)


def drive(termdeck, session):
    stopwatch = Stopwatch(termdeck.paths.session_folder(session))
    stopwatch.start()
    delays, answers, approved, wrong = [], [], [], 0
    for number in range(EACH):
        name = f"{session}-{number}"
        command = f"echo {name} >> ran"
        termdeck.await_state(session, "idle")
        stopwatch.asked_at = None
        submit(termdeck, session, f"RUN: {command}")
        request = await_request(termdeck, session)
        wrong += request["command"] != command
        # An event can bring the request before the agent has drawn it.
        delays.append(max(0, request["created_at"] - (stopwatch.asked_at or time.time())))
        began = time.monotonic()
        if number % 5 == 2:
            termdeck.call("deny", request=request["id"])
        else:
            termdeck.call("approve", request=request["id"])
            approved.append(name)
        answers.append(time.monotonic() - began)
    termdeck.await_state(session, "idle")
    stopwatch.running = False
    return delays, answers, approved, wrong


def spread(seconds):
    ordered = sorted(seconds)
    figures = statistics.median(ordered), ordered[int(0.95 * (len(ordered) - 1))], ordered[-1]
    return "median {:.0f} ms, p95 {:.0f} ms, most {:.0f} ms".format(*(s * 1000 for s in figures))


def measure(termdeck, agents):
    sessions = [start_agent(termdeck, agent, size="80x24") for agent in agents]
    with ThreadPoolExecutor(len(sessions)) as pool:
        results = list(pool.map(lambda session: drive(termdeck, session), sessions))
    ran = Counter((termdeck.folder / "ran").read_text().split())
    approved = Counter(name for result in results for name in result[2])
    raised = sum(len(signals_of(termdeck, session)) for session in sessions)
    faults = {
        "missed": (approved - ran).total(),
        "doubled": raised - EACH * len(agents) + sum(count - 1 for count in ran.values()),
        "misdirected": len(ran.keys() - approved.keys()) + sum(result[3] for result in results),
    }
    print(f"{raised} requests:", ", ".join(f"{count} {name}" for name, count in faults.items()))
    for agent in dict.fromkeys(agents):
        own = [result for name, result in zip(agents, results, strict=True) if name == agent]
        print(f"{agent:9} request to inbox: {spread(s for result in own for s in result[0])}")
        print(f"{'':9} answer confirmed: {spread(s for result in own for s in result[1])}")
    return any(faults.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--fake", action="store_true", help="use the scripted agent")
    fake = parser.parse_args().fake or "MOCK_MODEL_URL" not in os.environ
    with scratch_product(agents_home=None if fake else os.environ["HOME"]) as termdeck:
        if fake:
            install_fake(termdeck)
        return measure(termdeck, ("fake",) * len(REAL) if fake else REAL)


if __name__ == "__main__":
    sys.exit(main())
