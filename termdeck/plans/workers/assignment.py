"""What one worker or reviewer is asked to do, and the program that will do it."""

import json
import os
import secrets
import sys
from collections.abc import Iterable, Mapping
from dataclasses import field, replace

from termdeck.agents.find_program import locate
from termdeck.agents.headless import relay
from termdeck.agents.headless.base import WorkerRights
from termdeck.agents.headless.command import dialect_of, worker_invocation
from termdeck.agents.profile import Profile
from termdeck.core.daemon import python_module
from termdeck.core.dataclass import dataclass
from termdeck.core.files import replace_file
from termdeck.deck.containers.launching import as_in_image, contained
from termdeck.deck.containers.wrapping import Container, Inside, wrap
from termdeck.plans.workers.handoff import Handoff
from termdeck.plans.workers.lane import LaneProgram
from termdeck.plans.workers.watchdog import WorkerLimits
from termdeck.store.ledger import Spender

SHELL_PROGRAM = "/bin/sh"

_OF_THE_STEP = ("TERMDECK_RUN", "TERMDECK_STEP", "TERMDECK_ATTEMPT", "TERMDECK_ROLE")
_OF_A_CHECK = (("PAGER", "cat"), ("GIT_PAGER", "cat"), ("PYTHONDONTWRITEBYTECODE", "1"))
"""No check waits in a pager. Cached bytecode would hide a quick edit that keeps the size."""


@dataclass(frozen=True)
class Assignment:
    name: str
    """The name of its job, which differs from those of the attempt's other jobs."""
    note: str
    worker: Profile | str
    """An agent, or a shell command."""
    cwd: str
    env: Mapping[str, str]
    handoff: Handoff
    access: WorkerRights
    model: str = ""
    limits: WorkerLimits = field(default_factory=WorkerLimits)
    park: bool = False
    """A prompt that no rule answers waits in the inbox, instead of being denied."""
    container: Container | None = None
    trust: bool = False
    """The user has agreed that its agent may trust the folder."""
    spender: Spender | None = None
    """Whose spending it is. The source and the model are filled in as it runs."""


def prepare(assignment: Assignment, prompt: str) -> LaneProgram:
    """Write its files. It blocks, and raises TermdeckError when the agent is not installed."""
    worker, handoff, cwd = assignment.worker, assignment.handoff, assignment.cwd
    handoff.prepare(prompt)
    env = {**assignment.env, **handoff.variables()}
    if isinstance(worker, str):
        return _placed(
            assignment, LaneProgram([SHELL_PROGRAM, "-c", worker], cwd, env, assignment.note)
        )
    if assignment.container:
        planned = worker_invocation(contained(worker), assignment.model, assignment.access)
        command, dialect = as_in_image(planned.command, worker), dialect_of(worker)
        for file in dialect.files if dialect else ():
            replace_file(handoff.folder / file.name, file.read_bytes())
    else:
        planned = worker_invocation(worker, assignment.model, assignment.access, env)
        found = locate(planned.command[0], worker, cwd, env, os.path.dirname(sys.executable))
        env["PATH"] = found.search_path or env.get("PATH", os.defpath)
        command = [found.program, *planned.command[1:]]
    program = LaneProgram(command, cwd, {**env, **planned.env}, assignment.note)
    program = _placed(assignment, program, worker.log_format, planned.env)
    if not assignment.access.headless:
        return replace(program, agent=worker.name, conversation=planned.conversation)
    wanted = {
        "command": program.command,
        "dialect": worker.dialect,
        "prompt": str(handoff.prompt),
        "conversation": planned.conversation,
    }
    (handoff.home / relay.COMMAND_FILE).write_text(json.dumps(wanted, indent=2))
    (handoff.home / relay.OUTPUT_FILE).unlink(missing_ok=True)
    return replace(program, command=python_module(relay.__name__, str(handoff.home)))


def _placed(
    assignment: Assignment,
    program: LaneProgram,
    log_format: str = "",
    variables: Iterable[str] = (),
) -> LaneProgram:
    """Wrap the program in the assignment's container, if it has one. The relay stays outside."""
    container, handoff = assignment.container, assignment.handoff
    if container is None:
        return program
    inside = replace(
        _inside(program, *handoff.variables(), *variables),
        shared=[handoff.folder],
        log_format=log_format,
        terminal=isinstance(assignment.worker, str) or not assignment.access.headless,
    )
    return _wrapped(program, container, inside)


def check_program(
    command: str, cwd: str, env: Mapping[str, str], note: str, container: Container | None
) -> LaneProgram:
    """The program of a check or a setup. It runs the worker's code, so it gets the same container.

    It blocks.
    """
    words = [SHELL_PROGRAM, "-c", command]
    program = LaneProgram(words, cwd, {**env, **dict(_OF_A_CHECK)}, note, stdin=os.devnull)
    if container is None:
        return program
    return _wrapped(
        program, container, replace(_inside(program, *dict(_OF_A_CHECK)), terminal=False)
    )


def _inside(program: LaneProgram, *variables: str) -> Inside:
    name = f"termdeck-{secrets.token_hex(6)}"
    return Inside(name, program.command, program.cwd, [*_OF_THE_STEP, *variables])


def _wrapped(program: LaneProgram, container: Container, inside: Inside) -> LaneProgram:
    wrapped = wrap(container, inside, program.env)
    return replace(
        program,
        command=wrapped.command,
        env=wrapped.env,
        container=container,
        removal=wrapped.removal,
        log_home=wrapped.log_home if inside.log_format else None,
    )
