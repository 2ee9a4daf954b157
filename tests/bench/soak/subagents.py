"""Subagents that ask for approval through Claude Code's hook, three at once."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass

from termdeck.core.errors import TermdeckError

_AT_ONCE = 3
_ANSWER_SECONDS = 400


@dataclass
class Request:
    command: str
    wanted: str
    """`allow` or `deny`."""
    hook: subprocess.Popen
    was_listed: bool = False
    decision: dict | None = None


def ask_and_answer(stage, site, chance):
    """One round. Each answer goes through the deck's own machine, and names a signal's id."""
    requests = [_ask(stage, site, chance) for _ in range(_AT_ONCE)]
    deadline = time.monotonic() + _ANSWER_SECONDS
    while waiting := {one.command: one for one in requests if one.hook.poll() is None}:
        assert time.monotonic() < deadline, f"no answer reaches {list(waiting)}"
        time.sleep(chance.uniform(0.2, 2))
        listed = [one for one in stage.call("signals", pending=True) if one["text"] in waiting]
        texts = [one["text"] for one in listed]
        assert len(texts) == len(set(texts)), f"a request is listed twice: {listed}"
        for signal in chance.sample(listed, len(listed)):
            waiting[signal["text"]].was_listed = True
            _answer(stage, signal["id"], waiting[signal["text"]])
    for request in requests:
        with request.hook.stdout as output:
            if printed := output.read():
                request.decision = json.loads(printed)["hookSpecificOutput"]["decision"]
    stage.requests += requests
    time.sleep(3)


def _ask(stage, site, chance):
    command = f"make target-{chance.getrandbits(48):x}"
    hook = subprocess.Popen(
        [sys.executable, "-m", "termdeck.cli.hook"],
        env=site.env | {"TERMDECK_SESSION": site.own_id(site.parent)},
        cwd=stage.reports,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    subagent = {"agent_id": command[-8:], "agent_type": "Explore"}
    with hook.stdin as stdin:
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        stdin.write(json.dumps(call | subagent).encode())
    return Request(command, chance.choice(["allow", "deny"]), hook)


def _answer(stage, signal, request):
    # If the server or the link fails meanwhile, the request is still listed at the next look.
    with suppress(TermdeckError):
        if request.wanted == "allow":
            stage.termdeck.call("approve", request=signal)
        else:
            stage.termdeck.call("deny", request=signal, reason=f"not {request.command}")


def answers(stage):
    """A hook that finds no server prints nothing, and the agent then asks in its own pane."""
    problems, unheard = [], 0
    for request in stage.requests:
        right = {
            "allow": {"behavior": "allow", "updatedInput": {"command": request.command}},
            "deny": {"behavior": "deny", "message": f"not {request.command}"},
        }[request.wanted]
        if request.decision is None and not request.was_listed:
            unheard += 1
        elif request.decision != right:
            problems.append(f"`{request.command}` got {request.decision}, not {request.wanted}")
    if unheard == len(stage.requests):
        problems.append("no request reached the inbox")
    left = [one for one in stage.call("signals", pending=True) if one["source"] == "hook"]
    problems += [f"`{one['text']}` is still listed" for one in left]
    return f"{len(stage.requests)} requests, of which {unheard} found no server", problems
