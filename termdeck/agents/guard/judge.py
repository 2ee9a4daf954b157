"""Whether a worker's rights cover a command line."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from glob import escape

from termdeck.agents.guard.grants import grants_for
from termdeck.agents.guard.ordinary import require_ordinary
from termdeck.agents.guard.policy import FORBIDDEN, forbids_call, forbids_words
from termdeck.agents.guard.script import ANY, ScriptCommand, as_typed, read_script
from termdeck.agents.guard.workspace import GuardedWorkspace, NotOrdinary
from termdeck.agents.headless.base import WorkerRights
from termdeck.core.shell import UnreadableCommand


def refusal(text: str, rights: WorkerRights, cwd: str | None = "") -> str:
    """Why the worker may not run this, or "". It blocks.

    `cwd` is relative to the workspace. None is for an agent that does not say where in it it is.
    """
    if rights.any_command or text.strip() in (*rights.commands, *rights.checks):
        return ""
    writable = rights.mode != "read-only"
    workspace = GuardedWorkspace(rights.workspace, rights.folder, writable, cwd is not None)
    try:
        workspace.enter(cwd or "")
        for position, command in enumerate(read_script(text)):
            _require_allowed(command, position, rights, workspace)
    except UnreadableCommand as error:
        return f"it holds {error}, so what it does cannot be known in advance"
    except (NotOrdinary, OSError, ValueError) as error:
        return str(error)
    return ""


def policy_refusal(text: str, rights: WorkerRights, cwd: str) -> str:
    """Why the policy refuses a command that a sandbox would let run, or "". It blocks."""
    workspace = GuardedWorkspace(rights.workspace, rights.folder, True, True)
    with suppress(UnreadableCommand, NotOrdinary, OSError, ValueError):
        workspace.enter(cwd)
        for command in read_script(text) if text.strip() not in rights.checks else ():
            if command.words[0] == "cd":
                workspace.enter(command.words[-1])
            elif _is_forbidden(command, rights, workspace):
                return FORBIDDEN
    return ""


def edit_refusal(paths: Sequence[str], rights: WorkerRights, tools: Sequence[str]) -> str:
    """Why the worker may not write these files with one of these tools, or "". It blocks."""
    workspace = GuardedWorkspace(rights.workspace, rights.folder, rights.mode == "edits", True)
    try:
        for path in paths:
            workspace.may_write(path)
    except (NotOrdinary, OSError, ValueError) as error:
        return str(error)
    return FORBIDDEN if forbids_call(rights, tools, paths, edits=True) else ""


def _require_allowed(
    command: ScriptCommand, position: int, rights: WorkerRights, workspace: GuardedWorkspace
) -> None:
    words = command.words
    if rights.policies and words[0] != "cd" and _is_forbidden(command, rights, workspace):
        raise NotOrdinary(FORBIDDEN)
    for file in command.inputs:
        workspace.may_name(file)
    for file in command.outputs:
        if file != os.devnull:
            workspace.may_write(file)
    if words[0] == "cd":
        # Anywhere else it may be skipped, or fail, and leave the rest to run in another folder.
        if position or len(words) != 2 or words[1][:1] in "-+" or not command.guards_next:
            raise NotOrdinary("`cd` may only begin a line, as `cd FOLDER && …`")
        workspace.enter(words[1])
    elif not _among(words, rights.commands):
        if _among(words, rights.forbidden):
            raise NotOrdinary(FORBIDDEN)
        if not _among(words, (one for check in rights.checks for one in grants_for(check))):
            require_ordinary(words, workspace)


def _is_forbidden(
    command: ScriptCommand, rights: WorkerRights, workspace: GuardedWorkspace
) -> bool:
    words = [one for word in command.words for one in workspace.expand(word)]
    return forbids_words(rights, [*words, *command.inputs, *command.outputs], str(workspace.cwd))


def _among(words: Sequence[str], patterns: Iterable[str]) -> bool:
    return any(_matches(words, pattern) for pattern in patterns)


def _matches(words: Sequence[str], pattern: str) -> bool:
    with suppress(UnreadableCommand):
        first, *others = read_script(pattern)
        wanted, open_ended = first.words, first.words[-1].endswith(ANY)
        wanted = wanted[:-1] if wanted[-1] == ANY else wanted
        if not others and (len(words) >= len(wanted) if open_ended else len(words) == len(wanted)):
            pairs = zip(words, wanted, strict=False)
            return all(fnmatchcase(as_typed(word), as_typed(escape(one))) for word, one in pairs)
    return False
