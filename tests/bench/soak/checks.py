"""What must hold after a soak. Each check returns its figures, and the problems that it found."""

import collections
import os
import sqlite3
from contextlib import closing, suppress
from unittest.mock import patch

import psutil

from termdeck.keeper import protocol
from termdeck.keeper.log_reader import read_log
from termdeck.terminal.emulator import Terminal
from tests.bench.soak.load import await_run, start_run
from tests.bench.soak.stage import SCROLLBACK, numbers_in
from tests.harness.product import is_running
from tests.harness.waiting import until
from tests.prompts.conversing import ask, prompts_of

BLOCKED_SECONDS = 10
_LINGER_SECONDS = 90
"""The indexer stays for a while after its last job."""


def programs(stage, stalled):
    problems = [f"{counter.name} was not read while no server ran" for counter in stalled]
    listed = {one["id"]: one for one in stage.call("ls", all=True)}
    slowest = 0
    for counter in stage.counters:
        report = stage.report_of(counter)
        if not is_running(counter.pid) or listed[counter.session]["pid"] != counter.pid:
            problems.append(f"{counter.name} died")
        elif report is None or report[1] > BLOCKED_SECONDS:
            problems.append(f"{counter.name} was blocked for over {BLOCKED_SECONDS} s")
        slowest = max(slowest, report[1] if report else 0)
    return f"{len(stage.counters)} programs, slowest write {slowest:.2f} s", problems


def logs(stage):
    problems, total = [], 0
    for counter, last in _stopped(stage):
        records = read_log(counter.log_folder)
        printed = b"".join(one.payload for one in records if one.kind == protocol.OUTPUT)
        numbers = numbers_in([printed.decode(errors="replace")])
        total += len(numbers)
        if numbers != list(range(1, last + 1)):
            missing = len(set(range(1, last + 1)) - set(numbers))
            doubled = len(numbers) - len(set(numbers))
            problems.append(f"{counter.name}: {missing} missing, {doubled} doubled, or disordered")
    return f"{total:,} lines", problems


def screens(stage):
    """Each is that of a terminal which saw the whole log at one go, and ends as its program did."""
    problems = list(stage.bad_looks)
    for counter, last in _stopped(stage):
        expected = _replayed(counter.log_folder)
        shown = stage.call("capture", session=counter.session, scrollback=True)["rows"]
        numbers = numbers_in(shown)
        if shown != expected:
            problems.append(f"{counter.name} differs from a plain replay of its log")
        elif not numbers or numbers != list(range(numbers[0], last + 1)):
            problems.append(f"{counter.name} does not count up to {last}")
    return f"{len(stage.counters)} at the end, {stage.looks} along the way", problems


def _replayed(folder):
    terminal = Terminal(80, 24, SCROLLBACK)
    for record in read_log(folder):
        if record.kind == protocol.RESIZE:
            terminal.resize(*protocol.SIZE.unpack(record.payload))
        elif record.kind == protocol.OUTPUT:
            terminal.feed(record.payload)
    above = range(terminal.first_line, terminal.top_line)
    return [terminal.text(terminal.line(number)) for number in above] + terminal.text_rows()


def _stopped(stage):
    return [(one, report[0]) for one in stage.counters if (report := stage.report_of(one))]


def steps(stage):
    """Each worker leaves two marks: a line in a file of calls, and one in its own commit."""
    problems, calls = [], collections.Counter(stage.plans.calls())
    for run, names in stage.runs.items():
        problems += _uncommitted(stage, run)
        problems += [f"step {name} ran {calls[name]} times" for name in names if calls[name] != 1]
    return f"{calls.total()} steps in {len(stage.runs)} runs", problems


def _uncommitted(stage, run):
    status = stage.call("plan status", run=run)
    if status["status"] != "completed":
        return [f"run {run} is {status['status']}: {status['reason']}"]
    files, subjects = stage.plans.files(status), " ".join(stage.plans.subjects(status))
    return [
        f"step {name} is not on its branch exactly once"
        for name in stage.runs[run]
        if f"{name}.txt" not in files or subjects.count(name) != 1
    ]


def prompts(site):
    """One that is in doubt may stay in the queue as not submitted. None may vanish or go twice."""
    with patch.dict(os.environ, site.env, clear=True):
        heard = collections.Counter(prompts_of(site.product, site.own_id(site.agent)))
    doubted = {one["text"] for one in site.product.call("queue list")}
    problems = [
        f"`{text}` was heard {heard[text]} times"
        for text in site.prompts
        if heard[text] > 1 or not (heard[text] or text in doubted)
    ]
    return f"{len(site.prompts)} prompts, {len(doubted)} left in doubt", problems


def databases(site):
    data = site.product.paths.data
    problems, files = [], sorted(data.glob("*.db"))
    for path in files:
        try:
            with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
                found = [row[0] for row in database.execute("PRAGMA integrity_check")]
        except sqlite3.Error as error:
            found = [str(error)]
        problems += [f"{path.name}: {one}" for one in found if one != "ok"]
    # A server that finds the database damaged puts a backup in its place.
    problems += [f"{one.name} was set aside" for one in data.glob("*damaged*")]
    return ", ".join(path.name for path in files), problems


def tracebacks(site):
    files = sorted(site.product.paths.state.glob("*.log*"))
    texts = {path.name: path.read_text(errors="replace") for path in files}
    found = {name: text.find("Traceback") for name, text in texts.items()}
    problems = [f"{name}: {texts[name][at : at + 3000]}" for name, at in found.items() if at >= 0]
    return ", ".join(texts), problems


def strays(stage, site):
    """Each end of the link that is up has one process."""
    product = site.product

    def found():
        status = product.call("server status")
        daemons = [psutil.Process(status[key]) for key in ("pid", "keeper_pid")]
        wanted = {one.pid for one in daemons} | {one["pid"] for one in product.call("ls")}
        cable = psutil.Process(stage.cable())
        wanted |= {one.pid for one in (cable, *cable.children())}
        # A zombie has no environment to be known by.
        children = [child for daemon in daemons for child in daemon.children()]
        return {one for one in product.processes() + children if one.pid not in wanted}

    with suppress(AssertionError):
        until(lambda: not found(), timeout=_LINGER_SECONDS)
    problems = []
    for process in found():
        with suppress(psutil.NoSuchProcess):
            problems.append(str(process.as_dict(["pid", "status", "cmdline"])))
    own = {site.agent, site.parent, stage.shell, *(counter.session for counter in site.counters)}
    own = set(map(site.own_id, own))
    running = (one for one in product.call("ls", on=".") if one["pid"] and one["id"] not in own)
    return "", problems + [f"session {one['name']} still runs" for one in running]


def keeper_death(stage):
    """What docs/recovery.md promises, with a step under way."""
    termdeck, agent, problems = stage.termdeck, stage.here.agent, []
    termdeck.call("send", session=stage.shell, text=f"cd {stage.reports}", enter=True)
    until(lambda: termdeck.session(stage.shell)["cwd"] == str(stage.reports))
    before = {one["id"]: one for one in termdeck.call("ls")}
    heard = prompts_of(termdeck, agent)
    run = start_run(stage)
    first, second, *_ = stage.runs[run]
    stage.plans.await_call(second)

    stage.here.keeper.kill()

    for session in (stage.shell, agent):
        old = before[session]["pid"]
        until(lambda: termdeck.session(session)["pid"] not in (None, old), lambda: "no restart")  # noqa: B023
    termdeck.call("send", session=stage.shell, text='echo "in $(basename "$PWD")"', enter=True)
    termdeck.see(stage.shell, f"in {stage.reports.name}")
    ask(termdeck, agent, "SAY: back")
    if prompts_of(termdeck, agent) != [*heard, "SAY: back"]:
        problems.append("the agent did not resume its conversation")
    now = {one["id"]: one for one in termdeck.call("ls")}
    for counter, last in _stopped(stage):
        if counter in stage.there.counters:
            if not is_running(counter.pid):
                problems.append(f"{counter.name} died on the other machine")
        elif (now[counter.session]["pid"], now[counter.session]["end_reason"]) != (None, "lost"):
            problems.append(f"{counter.name} does not wait, as lost, to be resumed")
        if last not in numbers_in(stage.call("capture", session=counter.session)["rows"]):
            problems.append(f"{counter.name} lost its screen")
    termdeck.call("resume", session=stage.counters[0].session)
    await_run(stage, run)
    problems += _uncommitted(stage, run)
    if stage.plans.calls().count(first) != 1:
        problems.append("a finished step ran again")
    return "the shell and the agent return, commands wait, the run completes", problems
