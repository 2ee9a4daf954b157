"""The variables with which a program in a worktree finds the worktree's code. It blocks."""

import json
import os
import re
import shlex
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from termdeck.workspace.redirect.links import inward_links, make_links, relink_node_modules
from termdeck.workspace.redirect.mapping import Redirection

_PYTHON_PATH = str(Path(__file__).with_name("python_path"))
_LEFT_ALONE = re.compile(r"HOME|TMPDIR|OLDPWD|SHELL|(XDG|TERMDECK|RALPHTERM|DIRENV)_\w+")
_SEARCH_PATH = re.compile(r"(\w+_)?PATH|(PYTHON|MYPY|CLASS|C|GO)PATH|(PERL5?|RUBY)LIB")
_EDITABLE_RECORDS = ("*.pth", "*.egg-link", "__editable__*.py", "*.dist-info/direct_url.json")


def redirected(
    env: Mapping[str, str], checkout: Path, folder: Path, scratch: Path, others: Iterable[str] = ()
) -> dict[str, str]:
    """`scratch` gets stand-ins for some programs. It serves this one folder, and must outlast them.

    `others` are more worktrees of the project. A `pip install -e .` in one of them points the
    environment that they all share at that one.
    """
    redirection = Redirection(checkout.resolve(), folder.resolve())
    if redirection.checkout == redirection.folder:
        return dict(env)
    relink_node_modules(redirection)
    roots = [str(redirection.checkout), *(one for one in others if one != str(folder))]
    moved = {name: _value(name, value, redirection) for name, value in env.items()}
    for name in moved.keys() & {"PATH", "NODE_PATH"}:
        moved[name] = os.pathsep.join(
            _with_stand_ins(moved[name], redirection, roots, scratch / name)
        )
    moved["PYTHONPATH"] = os.pathsep.join(filter(None, [_PYTHON_PATH, moved.get("PYTHONPATH")]))
    moved["TERMDECK_REDIRECT"] = json.dumps({"from": roots, "to": str(redirection.folder)})
    return moved | {"PWD": str(folder)}


def redirected_command(command: str, checkout: Path, folder: Path) -> str:
    """For a command that names the checkout, as `--check "$PWD/test.sh"` does."""
    if checkout == folder:
        return command
    # A command that sets its own PYTHONPATH would drop the redirection of editable installs.
    kept = f"PYTHONPATH={shlex.quote(_PYTHON_PATH)}{os.pathsep}"
    command = re.sub(r"(?<![^\s;&|(])PYTHONPATH=(?=\S)", lambda _: kept, command)
    return Redirection(checkout.resolve(), folder.resolve()).in_text(command)


def _value(name: str, value: str, redirection: Redirection) -> str:
    if _LEFT_ALONE.fullmatch(name):
        return value
    if _SEARCH_PATH.fullmatch(name) and not os.path.isfile(value):
        entries = value.split(os.pathsep)
        if len(entries) > 1 or "_" not in name or name == "NODE_PATH":
            return os.pathsep.join(one for old in entries for one in _searched(old, redirection))
    if (there := redirection.counterpart(value)) and os.path.lexists(there):
        return str(there)
    return redirection.in_text(value)


def _searched(entry: str, redirection: Redirection) -> list[str]:
    """Installed tools stay within reach. The checkout's own code, or a build of it, does not."""
    there = redirection.counterpart(entry)
    if there is None:
        return [entry]
    hidden = any(part.startswith(".") for part in there.relative_to(redirection.folder).parts)
    tools = hidden or redirection.is_installed(there) or redirection.checkout == Path.home()
    return [str(there), entry] if tools else [str(there)]


def _with_stand_ins(
    search_path: str, redirection: Redirection, roots: list[str], scratch: Path
) -> Iterator[str]:
    """Put a folder of stand-ins before each entry that holds a way into the checkout."""
    for entry in search_path.split(os.pathsep):
        if os.path.isabs(entry):
            stand_ins = scratch / f"{zlib.crc32(os.fsencode(entry)):08x}"
            links = inward_links(Path(entry), redirection)
            # A link to what git ignores, such as a downloaded tool, has no counterpart.
            make_links(stand_ins, {name: to for name, to in links.items() if to.exists()})
            if _has_editable(Path(entry), roots):
                _wrap_pythons(Path(entry), stand_ins)
            if stand_ins.exists():
                yield str(stand_ins)
        yield entry


def _has_editable(programs: Path, roots: list[str]) -> bool:
    for packages in programs.parent.glob("lib/python*/site-packages"):
        for record in (one for pattern in _EDITABLE_RECORDS for one in packages.glob(pattern)):
            with suppress(OSError):
                text = record.read_text(errors="replace")
                if any(root in text for root in roots):
                    return True
    return False


def _wrap_pythons(programs: Path, stand_ins: Path) -> None:
    """A Makefile that sets its own PYTHONPATH would drop the redirection; these put it back."""
    ours = shlex.quote(_PYTHON_PATH)
    for program in programs.glob("*"):
        wrapper = stand_ins / program.name
        if _starts_python(program) and not os.path.lexists(wrapper):
            stand_ins.mkdir(parents=True, exist_ok=True)
            wrapper.write_text(
                f'#!/bin/sh\nexport PYTHONPATH={ours}"${{PYTHONPATH:+:$PYTHONPATH}}"\n'
                f'exec {shlex.quote(str(program))} "$@"\n',
                errors="surrogateescape",
            )
            wrapper.chmod(0o700)


def _starts_python(program: Path) -> bool:
    if not (program.is_file() and os.access(program, os.R_OK | os.X_OK)):
        return False
    with program.open("rb") as file:
        start = file.read(400)
    is_script = start.startswith(b"#!") and b"python" in start
    return is_script or bool(re.fullmatch(r"python[\d.]*", program.name))
