"""What one worker or reviewer is asked to do, and the program that will do it."""

import json
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field

from termdeck.agents.headless import relay
from termdeck.agents.headless.base import Access
from termdeck.agents.headless.command import worker_invocation
from termdeck.agents.profile import Profile
from termdeck.core.daemon import python_module
from termdeck.deck.restore.lookup import locate
from termdeck.plans.workers.handoff import Handoff
from termdeck.plans.workers.lane import Program
from termdeck.plans.workers.watchdog import Limits

SHELL_PROGRAM = "/bin/sh"


@dataclass(frozen=True)
class Assignment:
    name: str
    """Tells its job from the attempt's other jobs."""
    note: str
    worker: Profile | str
    """An agent, or a shell command."""
    cwd: str
    env: Mapping[str, str]
    handoff: Handoff
    access: Access
    model: str = ""
    limits: Limits = field(default_factory=Limits)
    park: bool = False
    """A prompt that no rule answers waits in the inbox, instead of being denied."""


def prepare(assignment: Assignment, prompt: str) -> Program:
    """Write its files. It blocks, and raises TermdeckError when the agent is not installed."""
    worker, handoff, cwd = assignment.worker, assignment.handoff, assignment.cwd
    handoff.prepare(prompt)
    env = {**assignment.env, **handoff.variables()}
    if isinstance(worker, str):
        return Program([SHELL_PROGRAM, "-c", worker], cwd, env, assignment.note)
    planned = worker_invocation(worker, assignment.model, assignment.access)
    found = locate(planned.command[0], worker, cwd, env, os.path.dirname(sys.executable))
    env |= {**planned.env, "PATH": found.search_path or env.get("PATH", os.defpath)}
    command = [found.program, *planned.command[1:]]
    if not assignment.access.headless:
        return Program(command, cwd, env, assignment.note, worker.name, planned.conversation)
    wanted = {"command": command, "dialect": worker.log_format, "prompt": str(handoff.prompt)}
    (handoff.home / relay.COMMAND_FILE).write_text(json.dumps(wanted, indent=2))
    (handoff.home / relay.OUTPUT_FILE).unlink(missing_ok=True)
    return Program(python_module(relay.__name__, str(handoff.home)), cwd, env, assignment.note)
