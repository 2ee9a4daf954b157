"""What goes on during a soak. Each activity is one round, which a thread repeats."""

import itertools
import os
import signal
import subprocess
import threading
import time
import traceback
from contextlib import suppress

import psutil

from termdeck.core.control import ServerEnded
from termdeck.core.daemon import python_module, start_daemon
from termdeck.core.errors import TermdeckError
from termdeck.core.locks import is_locked
from termdeck.keeper.visit import ask_keeper
from tests.bench.soak.stage import numbers_in
from tests.harness.console import Console
from tests.harness.product import PROGRAM
from tests.harness.waiting import until
from tests.plans.driver.running import bullets, numbered, step

_RUN_SECONDS = 600
_SHARE_AT_START = 1 / 3


class Repeating:
    """Runs `activity` again and again. The first fault ends it, and is kept."""

    def __init__(self, activity, *arguments):
        self.fault = ""
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(activity, arguments), daemon=True)
        self._thread.start()

    def _run(self, activity, arguments):
        try:
            while not self._over.is_set():
                activity(*arguments)
        except Exception:
            self.fault = traceback.format_exc()

    def ask_to_stop(self):
        self._over.set()

    def join(self):
        self._thread.join()


def visit(stage, chance):
    """A client comes, looks at some panes at some sizes, and goes in one of three ways."""

    def size():
        return chance.randint(80, 220), chance.randint(24, 60)

    words = ["--read-only"] if chance.random() < 0.2 else []
    console = Console([PROGRAM, "attach", *words], size(), os.environ, stage.termdeck.folder)

    def has_left():
        return console.process.poll() is not None

    try:
        until(lambda: has_left() or "SESSIONS" in console.text, lambda: console.text, timeout=90)
        stage.visits += not has_left()
        for _ in range(chance.randint(1, 5)):
            if has_left():
                break
            stage.call("focus", session=chance.choice(stage.counters).session)
            console.resize(*size())
            stage.resizes += 1
            time.sleep(chance.uniform(0.1, 2))
        if (way := chance.choice(["detach", signal.SIGHUP, signal.SIGKILL])) == "detach":
            # A server that dies between the prefix and its key takes both with it.
            for _ in range(30):
                console.prefix("d")
                with suppress(subprocess.TimeoutExpired):
                    console.process.wait(3)
                    break
        else:
            console.process.send_signal(way)
        until(has_left, lambda: f"the client stays after {way!r}\n{console.text}", timeout=90)
        assert b"Traceback" not in console.output, console.output[-2000:].decode(errors="replace")
    finally:
        console.close()
    time.sleep(chance.uniform(0, 2))


def look(stage, chance):
    """A scrollback outlasts several kills, so nearly every restore is seen by some look."""
    counter = chance.choice(stage.counters)
    numbers = numbers_in(stage.call("capture", session=counter.session, scrollback=True)["rows"])
    stage.looks += 1
    if not numbers or numbers != list(range(numbers[0], numbers[-1] + 1)):
        jumps = [pair for pair in itertools.pairwise(numbers) if pair[1] != pair[0] + 1]
        stage.bad_looks.append(f"{counter.name} showed {jumps or 'no line'}")
    time.sleep(0.3)


def start_run(stage):
    """Steps in order, then side by side. Returns the run's id."""
    names = [f"r{len(stage.runs)}s{number}" for number in range(8)]
    steps = list(map(step, names))
    plan = numbered(*steps[:5]) + bullets(*steps[5:])
    # A server that dies before it answers may or may not have started the run.
    while not (new := {run["id"] for run in stage.call("plan list")} - stage.runs.keys()):
        with suppress(ServerEnded):
            stage.plans.start(plan, jobs=2)
    (run,) = new
    stage.runs[run] = names
    return run


def await_run(stage, run):
    deadline = time.monotonic() + _RUN_SECONDS
    while (status := stage.call("plan status", run=run))["status"] == "working":
        assert time.monotonic() < deadline, f"a run is stuck: {status}"
        time.sleep(0.5)


def run_plan(stage):
    await_run(stage, start_run(stage))


def prompt(stage, site):
    text = f"SAY: number {len(site.prompts)}"
    site.prompts.append(text)
    try:
        stage.call("prompt", session=site.agent, text=text, once=text, wait=True, timeout=180)
    except TermdeckError as error:
        if "was not submitted" not in str(error):
            raise
    time.sleep(2)


def kill_servers(stage, chance, kills, seconds):
    """Spread over `seconds`. Some come right after another, while the next server starts."""
    start_seconds = _time_a_start(stage)
    began = time.monotonic()
    at_start = [number > 0 and chance.random() < _SHARE_AT_START for number in range(kills)]
    moments = iter(sorted(chance.uniform(0, seconds) for _ in range(at_start.count(False))))
    for starting in at_start:
        if starting:
            start_daemon(python_module("termdeck.server"), stage.paths.server_log)
            time.sleep(chance.uniform(0, start_seconds))
        else:
            time.sleep(max(0, began + next(moments) - time.monotonic()))
            stage.call("server status")
        kill_all(until(stage.here.servers))
        stage.kills += 1
        stage.kills_at_start += starting


def _time_a_start(stage):
    stage.call("server status")
    kill_all(stage.here.servers())
    began = time.monotonic()
    stage.call("server status")
    return time.monotonic() - began


def kill_all(servers):
    for server in servers:
        with suppress(psutil.NoSuchProcess):
            server.kill()


def go_without_server(stage):
    """Returns the counters whose logs do not grow while no server runs."""

    def sizes():
        folders = (one.log_folder for one in stage.counters)
        return [max((f.name, f.stat().st_size) for f in one.glob("*.log")) for one in folders]

    kill_all(stage.here.servers())
    until(lambda: not is_locked(stage.paths.server_lock))
    ask_keeper(stage.paths, "revive")
    before = sizes()
    with suppress(AssertionError):
        until(lambda: all(old != new for old, new in zip(before, sizes(), strict=True)), timeout=15)
    stalled = (old == new for old, new in zip(before, sizes(), strict=True))
    return list(itertools.compress(stage.counters, stalled))
