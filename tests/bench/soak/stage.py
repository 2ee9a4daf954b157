"""What a soak runs on, and a record of all that was asked of it."""

import os
import re
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from termdeck.core.control import ServerEnded, call_server, reach_server
from termdeck.core.errors import TermdeckError
from tests.harness.agents import install_fake, start_agent
from tests.harness.machines import OtherMachine
from tests.harness.waiting import until
from tests.plans.driver.running import Plans

SCROLLBACK = 200
_LOUD_EVERY = 10
_BURST_LINES = 4000
"""More than a pty holds, so that a program which nobody reads does block."""
_REMOTE_SHARE = 0.2
_ROUND_TRIP_SECONDS = 0.05
_OUTAGE_SECONDS = 300
_OUTAGE = re.compile("nothing was (sent|done)|was lost before it answered|is not connected|is down")


@dataclass(frozen=True)
class Counter:
    name: str
    session: str
    pid: int
    log_folder: Path


class Site:
    """The programs of one machine. Their ids are as the deck's own machine knows them."""

    def __init__(self, product, env, prefix, counters, reports):
        self.product, self.env, self._prefix, self._reports = product, env, prefix, reports
        self.counters = [self._start_counter(number) for number in counters]
        self.agent = prefix + start_agent(product, "fake", tab=True, cwd=str(reports))
        self.parent = prefix + start_agent(product, "fake", tab=True, cwd=str(reports))
        """The agent whose subagents ask for approval."""
        self.keeper = psutil.Process(product.call("server status")["keeper_pid"])
        self.prompts = []

    def _start_counter(self, number):
        name, burst = f"count{number}", 1 if number % _LOUD_EVERY else _BURST_LINES
        program = [sys.executable, "-IS", str(Path(__file__).with_name("counter.py"))]
        session = self.product.new(*program, str(self._reports), name, str(burst), name=name)
        pid, folder = self.product.session(session)["pid"], self.product.paths.session_folder
        return Counter(name, self._prefix + session, pid, folder(session))

    def own_id(self, session):
        return session.removeprefix(self._prefix)

    def server(self):
        """The one that answers, if one does."""
        with suppress(TermdeckError):
            connection = reach_server(self.product.paths, start=False)
            return psutil.Process(call_server(connection, "server status", {})["pid"])
        return None

    def servers(self):
        """With those that are starting, and cannot be asked for their pid."""
        found = []
        for process in self.product.processes():
            with suppress(psutil.Error, ProcessLookupError):
                if "termdeck.server" in process.cmdline() and os.getsid(process.pid) == process.pid:
                    found.append(process)
        return found


class Stage:
    def __init__(self, termdeck, sessions):
        self.termdeck, self.paths = termdeck, termdeck.paths
        root = termdeck.folder.parent
        self.lab = OtherMachine("lab", root / "lab", delay=_ROUND_TRIP_SECONDS)
        """Its own methods change this process's environment, so no thread may call them."""
        for product in (termdeck, self.lab):
            install_fake(product, f"[terminal]\nscrollback = {SCROLLBACK}")
        self.plans = Plans(termdeck)
        self.plans.init()
        self.plans.worker = f"sleep 1; {self.plans.worker}"
        self.reports = root / "reports"
        self.reports.mkdir()
        local = sessions - max(1, round(sessions * _REMOTE_SHARE))
        self.here = Site(termdeck, dict(os.environ), "", range(local), self.reports)
        self.there = Site(self.lab, self.lab.env, "lab/", range(local, sessions), self.reports)
        self.sites = [self.here, self.there]
        self.counters = self.here.counters + self.there.counters
        self.shell = termdeck.new(tab=True)
        self.lab.add_to(termdeck)
        self.runs = {}
        """By run: the names of its steps."""
        self.requests = []
        self.outages = []
        self.kills = self.kills_at_start = self.visits = self.resizes = self.looks = 0
        self.bad_looks = []

    def call(self, command, /, **arguments):
        """For a command that may be repeated: it is, until a server and a link live to answer."""
        deadline = time.monotonic() + _OUTAGE_SECONDS
        while True:
            try:
                return self.termdeck.call(command, **arguments)
            except ServerEnded:
                pass
            except TermdeckError as error:
                if not _OUTAGE.search(str(error)) or time.monotonic() > deadline:
                    raise
                time.sleep(0.3)

    def cable(self):
        """The pid of the process that carries the link, or that did so last."""
        return int(until((self.lab.cable / "pid").read_text))

    def report_of(self, counter):
        """Its last number and its slowest write; None while it has not stopped."""
        with suppress(FileNotFoundError):
            number, slowest = (self.reports / counter.name).read_text().split()
            return int(number), float(slowest)
        return None


def numbers_in(rows):
    """Those of a counter's lines, however they are wrapped."""
    return [int(number) for number in re.findall(r"<(\d+) ?漢>", "".join(rows))]
