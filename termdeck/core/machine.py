"""What is stored about another machine, and how its things are named here."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from termdeck.core.errors import TermdeckError
from termdeck.core.files import replace_file
from termdeck.core.paths import Paths, private_folder

NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,31}", re.ASCII)
GREETING = b"\0termdeck link\0"
"""Whatever a login script prints comes before this."""


class Machine(NamedTuple):
    name: str
    destination: str = ""
    """What `ssh` is given."""
    via: tuple[str, ...] = ()
    """Or else the start of another command that runs the words after it there."""
    program: str = "termdeck"
    """Where termdeck is there."""
    forwards: tuple[tuple[int, int], ...] = ()
    """Its ports that are open here, each with its number here."""


def qualified(machine: str, word: str) -> str:
    """What a session, a signal or a project of `machine` is called here."""
    return f"{machine}/{word}"


def split_machine(paths: Paths, word: str) -> tuple[str, str]:
    """The machine that `word` begins with, or "" for this one, and the rest of it."""
    machine, slash, rest = word.partition("/")
    return (machine, rest) if slash and is_machine(paths, machine) else ("", word)


def is_machine(paths: Paths, name: str) -> bool:
    return bool(NAME.fullmatch(name)) and _file(paths, name).exists()


def is_pending(paths: Paths, name: str) -> bool:
    """Whether it was to be added, and still lacks termdeck or a login."""
    return bool(NAME.fullmatch(name)) and _file(paths, name, pending=True).exists()


def machine_names(paths: Paths) -> list[str]:
    return sorted(file.stem for file in paths.machines.glob("*.json"))


def load_machine(paths: Paths, name: str, pending: bool = False) -> Machine:
    file = _file(paths, name, pending)
    try:
        fields = json.loads(file.read_bytes())
        via, ports = tuple(fields["via"]), fields.get("forwards", ())
        forwards = tuple((int(there), int(here)) for there, here in ports)
        return Machine(name, fields["destination"], via, fields["program"], forwards)
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise TermdeckError(f"cannot read {file}; remove `{name}` and add it again") from error


def save_machine(paths: Paths, machine: Machine, pending: bool = False) -> None:
    private_folder(paths.machines)
    content = json.dumps(machine._asdict()).encode()
    replace_file(_file(paths, machine.name, pending), content, durable=True, mode=0o600)


def delete_machine(paths: Paths, name: str, pending: bool = False) -> None:
    _file(paths, name, pending).unlink(missing_ok=True)


def _file(paths: Paths, name: str, pending: bool = False) -> Path:
    return paths.machines / f"{name}.{'pending' if pending else 'json'}"
