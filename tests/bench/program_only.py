"""How often the state of an agent with only a `program` is right, on the real programs.

    AGENTS_TRUST=1 tests/rig/with-agents .venv/bin/python -m tests.bench.program_only [NAME...]

Each goes through a slow reply, a command that it asks about, and a menu. The state is compared
with the screen ten times a second. It is late while it still tells of what went before on the
screen. It fails if a turn gets no checkpoint, or if `idle` lasts a second into a dialog or a menu.
"""

import os
import sys
import time
from collections import Counter
from dataclasses import dataclass

from tests.bench.scratch import scratch_product
from tests.harness.agents import prepare_real
from tests.harness.waiting import until
from tests.turns.checkpoints.turning import await_turn, changed, history_of
from tests.workspace.checkouts import repository

HELD_SECONDS = 6
LATE_SECONDS = 1


@dataclass(frozen=True)
class Subject:
    command: tuple[str, ...]
    asks: str = ""
    yes: str = "1"
    menu: str = ""
    slow: str = "PAUSE: 4 SLOW: 3"
    writes: str = "RUN: touch made"


SUBJECTS = {
    "gemini": Subject(("gemini",), "Allow execution", menu="Select Model"),
    "copilot": Subject(("copilot",), "Do you want to run", menu="Search models"),
    "qwen": Subject(("qwen", "--approval-mode", "default"), "Allow execution", menu="Select Model"),
    "pi": Subject(("pi",), menu="Enter to select"),
    "aider": Subject(("aider",), "Run shell command?", yes="y\r"),
    "python": Subject(
        ("python3",),
        "Write it?",
        yes="y\r",
        slow="import time; time.sleep(7); print('tick', 6)",
        writes="input('Write' + ' it? ') and open('made', 'w').close()",
    ),
}


class Tally:
    def __init__(self, termdeck, session):
        self.termdeck, self.session, self.counts = termdeck, session, Counter()
        self.latest = self.unsafe = 0

    def shows(self, text):
        return text in self.termdeck.screen(self.session)

    def sample(self, truth, lasts):
        began, behind = time.monotonic(), True
        while lasts(elapsed := time.monotonic() - began):
            state = self.state()
            # The user has to act in a menu, so `blocked` is as right there as it is in a dialog.
            wanted = "blocked" if truth == "menu" else truth
            behind = behind and state != wanted and state in ("idle", "working")
            verdict = "right" if state == wanted else "late" if behind else "wrong"
            self.counts["unknown" if state == "unknown" else verdict] += 1
            if verdict == "late":
                self.latest = max(self.latest, elapsed)
            if state == "idle" and truth in ("blocked", "menu") and elapsed > LATE_SECONDS:
                self.unsafe += 1
            time.sleep(0.1)

    def state(self):
        return self.termdeck.session(self.session)["state"]

    def hold(self, truth):
        self.sample(truth, lambda elapsed: elapsed < HELD_SECONDS)

    def enter(self, text):
        self.termdeck.await_state(self.session, "idle")
        self.termdeck.call("send", session=self.session, text=text)
        time.sleep(1)  # Some take a quick Enter for a part of a paste.
        self.termdeck.call("send", session=self.session, key=["enter"])


def measure(termdeck, subject):
    repository(termdeck.folder)
    prepare_real(termdeck)
    termdeck.configure(f"[agents.plain]\nprogram = '{subject.command[0]}'")
    session = termdeck.new(*subject.command, agent="plain", size="100x30")
    tally = Tally(termdeck, session)
    tally.enter(subject.slow)
    tally.sample("working", lambda elapsed: elapsed < 60 and not tally.shows("tick 6"))
    tally.hold("idle")
    tally.enter(subject.writes)
    if subject.asks:
        tally.sample("working", lambda elapsed: elapsed < 60 and not tally.shows(subject.asks))
        tally.hold("blocked")
        termdeck.call("send", session=session, text=subject.yes)
    until((termdeck.folder / "made").exists, lambda: termdeck.screen(session))
    history = history_of(termdeck)
    assert changed(history, await_turn(history, "made")) == ["made"]
    if subject.menu:
        tally.enter("/model")
        termdeck.see(session, subject.menu)
        tally.hold("menu")
    return tally


def main():
    unsafe = 0
    print("program   samples  right  unknown   late  wrong  latest")
    for name in sys.argv[1:] or SUBJECTS:
        with scratch_product(agents_home=os.environ["HOME"]) as termdeck:
            tally = measure(termdeck, SUBJECTS[name])
        total, kinds = tally.counts.total(), ("right", "unknown", "late", "wrong")
        shares = " ".join(f"{tally.counts[one] / total:7.0%}" for one in kinds)
        print(f"{name:9} {total:7} {shares} {tally.latest:5.1f} s")
        unsafe += tally.unsafe
    return bool(unsafe)


if __name__ == "__main__":
    sys.exit(main())
