"""Which machine a command is meant for: the one of `--on`, or of a name such as `lab/train`."""

from collections.abc import Mapping
from typing import Any

from termdeck.commands.declaration import Command, Param
from termdeck.core.errors import UsageError
from termdeck.core.machine import is_machine, split_machine
from termdeck.core.paths import Paths

ON = "on"
"""The argument that every command takes, unless it is `local`."""
HERE = "."
"""As the value of `on`, it leaves the other machines out."""
CWD = "cwd"
"""With `on`, every command takes this too: the folder there."""
OUTPUT = "output"
"""A parameter of this name is a file of this machine, wherever the command runs."""

_SESSIONS = ("session", "request", "recipient", "transcript", "comparison", "worktree")
_OR_FOLDERS = ("worktree", "project")
_NUMBERS = ("id", "only")
_HOLD_A_FOLDER = (
    *("session", "request", "transcript", "comparison", "worktree", "project", "run"),
    *(CWD, "workspace", "only"),
)
"""A command that is given one of these does not depend on the caller's current folder."""


def may_name_session(param: Param) -> bool:
    return param.kind == "text" and (param.name in _SESSIONS or param.metavar == "SESSION")


def is_numbered(param: Param) -> bool:
    """It takes the number of something on one machine, such as `3`, or `lab/3`."""
    return param.kind == "int" and param.name in _NUMBERS


def is_path_there(param: Param) -> bool:
    return param.kind == "path" and param.name != OUTPUT and not param.copied


def split_folder(paths: Paths, path: str) -> tuple[str, str]:
    """The machine of a path such as `lab:/srv`, or "" for this one, and the path there."""
    machine, colon, rest = path.partition(":")
    return (machine, rest or "~") if colon and is_machine(paths, machine) else ("", path)


def routed(
    paths: Paths, command: Command, given: Mapping[str, object]
) -> dict[str, dict[str, Any]]:
    """The arguments as their machine would spell them, by that machine; "" is this one.

    There are several only when `also` names sessions of several.
    """
    arguments: dict[str, Any] = dict(given)
    if command.local:
        return {"": arguments}
    on = arguments.pop(ON, None) or ""
    if not isinstance(on, str):
        raise UsageError(f"`{ON}` must be a machine's name")
    usual = "" if on == HERE else on
    params = {CWD: Param(CWD, "", "path")} | {param.name: param for param in command.params}
    found = {
        name: [_split(paths, params[name], word, usual) for word in _words(value)]
        for name, value in arguments.items()
        if name in params and value is not None
    }
    if found.get("also") and found.get("session"):
        shares: dict[str, list[object]] = {}
        for machine, word in found["session"] + found["also"]:
            shares.setdefault(machine or "", []).append(word)
        return {
            machine: arguments | {"session": words[0], "also": words[1:]}
            for machine, words in shares.items()
        }
    machines = {usual} if on else set()
    for name, pairs in found.items():
        machines |= {machine for machine, _ in pairs if machine is not None}
        words = [word for _, word in pairs]
        arguments[name] = words if isinstance(arguments[name], list | tuple) else words[0]
    if len(machines) > 1:
        names = " and ".join(sorted(one or "this machine" for one in machines))
        raise UsageError(f"`{command.name}` acts on one machine at a time, not on {names}")
    return {machines.pop() if machines else "": arguments}


def _words(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _split(paths: Paths, param: Param, word: object, usual: str) -> tuple[str | None, object]:
    """The machine that a word belongs to, or None if it does not tell, and the rest of it."""
    if not isinstance(word, str):
        return None, word
    if is_path_there(param):
        machine, rest = split_folder(paths, word)
        return machine or None, rest
    if param.name in _OR_FOLDERS and (found := split_folder(paths, word))[0]:
        return found
    machine, rest = split_machine(paths, word)
    if is_numbered(param):
        return (machine, int(rest[:15])) if machine and rest.isdecimal() else (None, word)
    if may_name_session(param) or param.name in ("run", "project"):
        return machine or usual, rest
    return None, word


def is_dotted(path: object) -> bool:
    return isinstance(path, str) and path.partition("/")[0] in (".", "..")


def works_in_folder(command: Command, given: Mapping[str, Any]) -> bool:
    """Whether what it does depends on the caller's current folder."""
    # The flag `--worktree` names no worktree: it makes one of the current folder.
    named = {name: one for name in _HOLD_A_FOLDER if (one := given.get(name)) and one is not True}
    if any(map(is_dotted, named.values())):
        return True
    if named.keys() & {"session", CWD, "workspace"}:
        return False
    params = {param.name: param for param in command.params}
    for param in filter(is_path_there, params.values()):
        if any(str(path)[0] not in "/~" for path in _words(given.get(param.name)) if path):
            return True
    if "step" in params and not given.get("step") and not _is_run_id(str(named.get("run"))):
        return True  # One word alone may be a step of this project's latest run.
    if str(given.get("key") or given.get("table")).lower().partition(".")[0] == "project":
        return True
    is_placeless = command.hidden and not params.keys() & {CWD, "workspace", "worktree"}
    return not (named or given.get("all") or command.anywhere or is_placeless)


def _is_run_id(word: str) -> bool:
    return len(word) > 3 and not word.strip("0123456789abcdef")
