"""Work of a given size. Each case prepares it, and then does it within `bench.timed()`."""

import io
import json
import os
import re
import shlex
import sys
import uuid
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from string import ascii_letters

import psutil

from termdeck.agents.logs.formats import log_format
from termdeck.cli.tmux_import import import_tmux
from termdeck.commands.context import Context
from termdeck.core.control import messages, reach_server, request
from termdeck.core.errors import TermdeckError
from termdeck.plans.parsing.plan import parse_plan
from tests.agents.logs.homes import Home, assistant, user
from tests.harness.agents import start_agent
from tests.harness.product import PROGRAM
from tests.harness.waiting import until
from tests.machines import scripted_machine
from tests.transcripts.test_damaged_days import conversation_of, day, write

_IDS = re.compile(rb'("(?:id|uuid|parentUuid|parentId|toolCallId|callId)":"[^"]+)')
PLANS = {
    "Cursor": lambda numbers: "---\ntodos:\n{}---\n".format(
        "".join(f"  - id: s{n}\n    content: Add part {n}\n    status: pending\n" for n in numbers)
    ),
    "prd.json": lambda numbers: json.dumps(
        [{"id": f"s{n}", "title": f"Add part {n}", "passes": False} for n in numbers], indent=1
    ),
    "Kiro": lambda numbers: (
        "# Implementation Plan\n"
        + "".join(f"- [ ] {n + 1}. Add part {n}\n  - _Requirements: 1.1_\n" for n in numbers)
    ),
    "outline": lambda numbers: (
        "# Plan\n" + "".join(f"### Step {n + 1}: Add part {n}\nWrite it.\n" for n in numbers)
    ),
}


def plan(dialect, bench, steps):
    text = PLANS[dialect](range(steps))
    with bench.timed():
        assert len(parse_plan(text).steps) == steps


def layout(bench, panes):
    folder = bench.termdeck.paths.config / "layouts"
    folder.mkdir(exist_ok=True)
    (folder / "large.toml").write_text('[[tabs]]\npanes = [{ run = "cat" }]\n' * panes)
    with bench.timed():
        assert len(bench.termdeck.call("layout up", name="large")["started"]) == panes


def comments(bench, count, length=200):
    call = bench.termdeck.call
    (bench.termdeck.folder / "file").write_text("line\n")
    for comment in call("review list"):
        call("review drop", id=comment["id"])
    with bench.timed():
        for _ in range(count):
            call("review comment", path="file", text="a" * length, line=1)


def subagent_requests(bench, count):
    """They all wait at once, and are then approved one by one."""
    termdeck, hooks = bench.termdeck, []
    os.environ["TERMDECK_SESSION"] = start_agent(termdeck, "fake")
    calls = ({"tool_input": {"command": f"make {n}"}, "agent_id": f"a{n}"} for n in range(count))
    payloads = (json.dumps({"tool_name": "Bash", **call}) for call in calls)
    asked = [request(command="hook", arguments={"payload": one}) for one in payloads]
    del os.environ["TERMDECK_SESSION"]
    with bench.timed():
        for one in asked:
            hooks.append(reach_server(termdeck.paths, start=False))
            hooks[-1].sendall(one)
        approved = 0
        while approved < count:
            for signal in until(lambda: termdeck.call("signals", pending=True)):
                termdeck.call("approve", request=signal["id"])
                approved += 1
    for hook in hooks:
        with hook:
            assert "allow" in str(next(messages(hook)))


def background_commands(bench, count):
    gate = bench.termdeck.folder / f"gate-{uuid.uuid4()}"
    line = f"until [ -e {gate} ]; do sleep 1; done"
    try:
        with bench.timed():
            for _ in range(count):
                bench.termdeck.call("command exec", line=line, place="background")
    finally:
        gate.touch()
        until(lambda: not running(line))


def running(word):
    every = psutil.process_iter(["cmdline"])
    return [one for one in every if word in " ".join(one.info["cmdline"] or ())]


def brief(bench, turns):
    termdeck = bench.termdeck
    agent = start_agent(termdeck, "fake")
    termdeck.call("prompt", session=agent, text="SAY: begun", wait=True)
    (log,) = Path.home().glob(f".claude/*/*/{termdeck.session(agent)['conversation']}.jsonl")
    for number in range(turns):
        Home(Path.home()).write(log, user(f"task {number} " * 30), assistant("done " * 200))
    with bench.timed():
        assert "task" in str(termdeck.call("handoff", session=agent, agent="fake", dry_run=True))


def agent_log(format, bench, days):
    """One recorded conversation again and again, with other ids each time."""
    home, logs = Home(Path.home()), log_format(format)
    files = day(home, format)
    for path, data in files.items():
        first, _, rest = data.partition(b"\n")
        again = (_IDS.sub(rb"\1-%d" % number, rest) for number in range(days))
        files[path] = first + b"\n" + b"".join(again)
    write(files)
    with bench.timed():
        batches = logs.read(logs.locate(conversation_of(home, format), home.env))
        assert len({entry.key for batch in batches for entry in batch.entries}) > days
    for path in files:
        path.unlink()


def tmux_file(bench, lines):
    file = bench.termdeck.folder / "tmux.conf"
    keys = [f"{held}{letter}" for held in ("", "M-", "C-M-") for letter in ascii_letters]
    forms = ["bind {} select-pane -L", "bind -n {} run-shell true", "if -F 1 'bind {} kill-pane'"]
    forms += ["set -g @note {}"] * 7
    file.write_text("\n".join(forms[n % 10].format(keys[n % len(keys)]) for n in range(lines)))
    with bench.timed(), redirect_stdout(io.StringIO()):
        import_tmux(Context(bench.termdeck.paths, "/", {}), [str(file)], yes=False)


def far_news(bench, sessions, signals):
    """A scripted machine has all these when its link comes back."""
    termdeck, script = bench.termdeck, bench.termdeck.folder / "script.json"

    def tell(**news):
        replies = {"machine watch": [{"item": {"whole": True, **news}}]}
        script.write_text(json.dumps({"replies": replies}))

    def has_arrived():
        link = next(one for one in termdeck.call("machine list") if one["name"] == "far")
        if re.search("sessions|signals", problem := link["problem"] or ""):
            raise TermdeckError(problem)
        return link["sessions"] and link["state"] == "up"

    tell()
    scripted = shlex.join([sys.executable, "-S", scripted_machine.__file__, str(script.parent)])
    choosing = f'if [ "$3" = serve ]; then exec {scripted}; fi; exec "$@"'
    via = shlex.join(["sh", "-c", choosing, "sh"])
    termdeck.run("machine", "add", "far", "--via", via, "--program", PROGRAM)
    asked = {"session": "s0", "kind": "approval", "text": "make " * 40, "pending": True}
    tell(
        sessions={f"s{n}": {"name": f"agent{n}", "pid": 7} for n in range(sessions)},
        signals={f"sig-{n}": asked for n in range(signals)},
    )
    (far_end,) = running(scripted)
    try:
        far_end.kill()
        until(lambda: not far_end.is_running())
        with bench.timed():
            until(has_arrived)
    finally:
        termdeck.call("machine remove", name="far")


def images(bench, count, megabytes=2.4):
    """They are copied to the other machine, for a prompt."""
    files = [bench.termdeck.folder / f"{number}.png" for number in range(count)]
    for file in files:
        file.write_bytes(b"\x89PNG\r\n\x1a\n" + os.urandom(int(megabytes * 2**20)))
    agent = f"lab/{start_agent(bench.lab, 'fake')}"
    with bench.timed():
        bench.termdeck.call("prompt", session=agent, text="Look", image=list(map(str, files)))


SIZED = [
    *((f"Steps of a plan, {dialect}", partial(plan, dialect), 200) for dialect in PLANS),
    *(
        (f"Recorded conversations in one log, {format}", partial(agent_log, format), 30)
        for format in ("aider", "copilot", "gemini", "pi", "qwen")
    ),
    ("Lines of a tmux configuration", tmux_file, 100),
    ("Panes of a layout", layout, 10),
    ("Review comments", comments, 50),
    ("Requests of subagents", subagent_requests, 20),
    ("Background commands", background_commands, 3),
    ("Turns behind a handoff's brief", brief, 100),
    ("Sessions of a machine", partial(far_news, signals=0), 50),
    ("Signals of a machine", lambda bench, signals: far_news(bench, 1, signals), 200),
    ("Images copied to a machine", images, 2),
]
