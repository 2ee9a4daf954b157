"""What a soak runs on, and a record of all that was asked of it."""

import os
import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from termdeck.core.control import ServerEnded
from tests.harness.agents import install_fake, start_agent
from tests.plans.driver.running import Plans

SCROLLBACK = 200
_LOUD_EVERY = 10
_BURST_LINES = 4000
"""More than a pty holds, so that a program which nobody reads does block."""


@dataclass(frozen=True)
class Counter:
    name: str
    session: str
    pid: int


class Stage:
    def __init__(self, termdeck, sessions):
        self.termdeck, self.paths = termdeck, termdeck.paths
        install_fake(termdeck, f"[terminal]\nscrollback = {SCROLLBACK}")
        self.plans = Plans(termdeck)
        self.plans.init()
        self.plans.worker = f"sleep 1; {self.plans.worker}"
        self.reports = termdeck.folder.parent / "reports"
        self.reports.mkdir()
        self.counters = [self._start_counter(number) for number in range(sessions)]
        self.agent = start_agent(termdeck, "fake", tab=True, cwd=str(self.reports))
        self.shell = termdeck.new(tab=True)
        self.keeper = psutil.Process(self.call("server status")["keeper_pid"])
        self.runs = {}
        """By run: the names of its steps."""
        self.prompts = []
        self.kills = self.kills_at_start = self.visits = self.resizes = self.looks = 0
        self.bad_looks = []

    def _start_counter(self, number):
        name, burst = f"count{number}", 1 if number % _LOUD_EVERY else _BURST_LINES
        program = [sys.executable, "-IS", str(Path(__file__).with_name("counter.py"))]
        session = self.termdeck.new(*program, str(self.reports), name, str(burst), name=name)
        return Counter(name, session, self.termdeck.session(session)["pid"])

    def call(self, command, /, **arguments):
        """For a command that may be repeated: it is, until a server lives to answer it."""
        while True:
            with suppress(ServerEnded):
                return self.termdeck.call(command, **arguments)

    def servers(self):
        """With those that are starting, and cannot be asked for their pid."""
        found = []
        for process in self.termdeck.processes():
            with suppress(psutil.Error, ProcessLookupError):
                if "termdeck.server" in process.cmdline() and os.getsid(process.pid) == process.pid:
                    found.append(process)
        return found

    def report_of(self, counter):
        """Its last number and its slowest write; None while it has not stopped."""
        with suppress(FileNotFoundError):
            number, slowest = (self.reports / counter.name).read_text().split()
            return int(number), float(slowest)
        return None


def numbers_in(rows):
    """Those of a counter's lines, however they are wrapped."""
    return [int(number) for number in re.findall(r"<(\d+) ?漢>", "".join(rows))]
