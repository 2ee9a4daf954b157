"""What a check's command runs. The reading is loose: it guides the driver, and permits nothing."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

TASK_RUNNERS = frozenset({"make", "gmake", "just", "npm", "pnpm", "yarn"})

_READS_FILES = frozenset(
    "test [ [[ grep egrep fgrep rg cat ls wc head tail cmp diff jq sort cut tr find sed".split()
)
_DOES_NOTHING = frozenset("true false : echo printf sleep cd exit set fi done }".split())
_BEFORE_PROGRAM = re.compile(
    r"\w+=.*|[!{]|if|then|else|elif|do|while|until|env|exec|time|timeout|nice|\d+[smh]?", re.DOTALL
)
_INTERPRETER = re.compile(r"(ba|da|z)?sh|\.|source|python[\d.]*|node|tsx|bun|ruby|perl|php|lua")
_RECIPE_FILES = ("Makefile", "makefile", "GNUmakefile", "justfile")
_PUNCTUATION = "();<>|&\n"
_READ_LIMIT = 1 << 20


class CheckPart(NamedTuple):
    words: list[str]
    judged: bool
    """Its output is passed on to be judged, so its own exit status is not the verdict."""


def programs_in(check: str) -> list[str]:
    return [part.words[0] for part in _parts(check)]


def first_program(check: str) -> str:
    """The program that the check cannot do without, or "" if its text does not tell."""
    program = next(iter(programs_in(check)), "")
    plain = re.fullmatch(r"[\w./+-]+", program) and check.lstrip().startswith(program)
    alone = not re.search(r"\|\||;|\n|\(\)", check)
    return program if plain and alone and program not in _READS_FILES | _DOES_NOTHING else ""


def only_looks(check: str) -> bool:
    """Whether it just inspects files, so that no test or build file has a say in its result."""
    programs = {*programs_in(check)}
    hidden = re.search(r"\$\(|`|-exec", check)
    return bool(programs) and not hidden and programs <= _READS_FILES | _DOES_NOTHING


def only_looks_at(check: str, path: str) -> bool:
    """Whether the check only inspects files, and this is one of them."""
    words = (word for part in _parts(check) for word in part.words[1:])
    return only_looks(check) and path in map(posixpath.normpath, words)


def scripts_in(check: str, folder: Path) -> set[str]:
    """The files whose exit status is the check's verdict, also through a Makefile. It blocks."""
    return {script for line in (check, *_recipes(check, folder)) for script in _scripts(line)}


def reads_step(check: str, folder: Path) -> bool:
    """Whether its result may differ from step to step on one tree. It blocks."""
    scripts = (text_of_file(folder / script) for script in scripts_in(check, folder))
    texts = (check, *_recipes(check, folder), *scripts)
    return any(re.search("TERMDECK_(STEP|ATTEMPT)", text) for text in texts)


def _scripts(line: str) -> Iterator[str]:
    inside = ""
    for (program, *arguments), judged in _parts(line):
        if arguments[:1] == ["run"] and arguments[1:] and program in ("uv", "poetry", "pdm"):
            program, *arguments = arguments[1:]
        named = [word for word in arguments if not word.startswith("-")]
        if program == "cd" and named:
            inside = posixpath.join(inside, named[0])
        elif judged:
            continue
        elif _INTERPRETER.fullmatch(posixpath.basename(program)):
            if named and arguments[0] == "-c" and program.endswith("sh"):
                yield from _scripts(named[0])
            elif named and arguments[0] not in ("-c", "-m"):
                yield posixpath.normpath(posixpath.join(inside, named[0]))
        elif "/" in program:
            yield posixpath.normpath(posixpath.join(inside, program))


def _recipes(check: str, folder: Path) -> list[str]:
    if TASK_RUNNERS.isdisjoint(programs_in(check)):
        return []
    lines = (line for name in _RECIPE_FILES for line in text_of_file(folder / name).splitlines())
    found = [line.lstrip("\t @-") for line in lines if line[:1].isspace()]
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        found += map(str, json.loads(text_of_file(folder / "package.json"))["scripts"].values())
    return found


def text_of_file(path: Path) -> str:
    """The start of a script or a recipe. Empty if it cannot be read."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                return file.read(_READ_LIMIT)
    return ""


def _parts(check: str) -> list[CheckPart]:
    """Empty for a text that cannot be read."""
    lexer = shlex.shlex(re.sub(r"\$\([^()]*\)", "$_", check), None, True, _PUNCTUATION)
    lexer.whitespace, lexer.whitespace_split = " \t", True
    parts: list[CheckPart] = []
    words: list[str] = []
    saved = False
    try:
        tokens = iter([*lexer, ";"])
    except ValueError:
        return []
    for token in tokens:
        if not token or token.strip(_PUNCTUATION):
            if words or not _BEFORE_PROGRAM.fullmatch(token):
                words.append(token)
        elif "<" in token or ">" in token:
            target = next(tokens, "")
            saved = saved or (token in (">", ">>") and target != "/dev/null")
        elif words:
            parts.append(CheckPart(words, saved or token == "|"))
            words, saved = [], False
    return parts
