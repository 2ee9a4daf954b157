"""The programs that a check starts through a task runner: `pytest`, for a check of `make test`."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from termdeck.agents.guard.grants import grants_for
from termdeck.agents.guard.script import read_script
from termdeck.core.shell import UnreadableCommand
from termdeck.plans.proof.check_text import text_of_file

_RULE_FILES = {"make": ("GNUmakefile", "makefile", "Makefile"), "just": ("justfile", "Justfile")}
_SCRIPT_RUNNERS = ("npm", "pnpm", "yarn")
_RULE = re.compile(r"^([^\s:=#][^:=\n]*):(?!=)(.*)((?:\n(?:[ \t].*|#.*)?)*)", re.MULTILINE)
_ASSIGNMENT = re.compile(r"^(\w+) *[:?]?= *([^#\n]*)", re.MULTILINE)
_VARIABLE = re.compile(r"\$[({](\w+)[)}]")
_MOST = 20


def programs_behind(checks: Sequence[str], folder: Path) -> list[str]:
    """The programs in the checks' recipes, if a worker could be granted them. It blocks."""
    lines = list(checks)
    for line in lines:
        lines += [one for one in _recipe(line, folder) if one not in lines]
    grants = (one for line in lines[len(checks) :] for one in grants_for(line))
    known = {one for check in checks for one in grants_for(check)}
    programs = (one.removesuffix(" *") for one in grants if one.endswith(" *") and one not in known)
    return [*dict.fromkeys(programs)][:_MOST]


def _recipe(line: str, folder: Path) -> Iterator[str]:
    with suppress(UnreadableCommand):
        for command in read_script(line):
            runner, *arguments = command.words
            if runner == "cd" or any(re.match("-[Cf]|--(dir|file|prefix)", a) for a in arguments):
                return  # Its recipe is somewhere else.
            targets = [one for one in arguments if one[:1] != "-" and "=" not in one]
            if runner in _RULE_FILES:
                text = next(
                    filter(None, (text_of_file(folder / one) for one in _RULE_FILES[runner])), ""
                )
                yield from _rule_lines(text.replace("\\\n", " "), runner, targets)
            elif runner in _SCRIPT_RUNNERS and (named := [t for t in targets if t != "run"]):
                yield from _script_lines(text_of_file(folder / "package.json"), named[0])


def _rule_lines(text: str, runner: str, targets: Sequence[str]) -> Iterator[str]:
    """The commands of these targets. A target's dependencies count only if it has no commands."""
    values = {"MAKE": "make", **dict(_ASSIGNMENT.findall(text))}
    for names, needs, body in _RULE.findall(text):
        if not set(names.split()).isdisjoint(targets):
            lines = [line for one in body.splitlines() if (line := one.lstrip("\t @+-"))]
            lines = [line for line in lines if not line.startswith("#")]
            for line in lines or [f"{runner} {needs.partition('#')[0].strip()}"]:
                yield _VARIABLE.sub(lambda used: values.get(used[1], used[0]).strip(), line)


def _script_lines(manifest: str, name: str) -> Iterator[str]:
    """An npm script, and its tools after `npx`, since they are on the PATH of scripts only."""
    with suppress(ValueError, KeyError, TypeError):
        yield (script := str(json.loads(manifest)["scripts"][name]))
        programs = (one.removesuffix(" *") for one in grants_for(script) if one.endswith(" *"))
        yield from (f"npx {one}" for one in programs if one.split()[0] not in _SCRIPT_RUNNERS)
