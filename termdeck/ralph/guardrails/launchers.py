"""See through the programs that only start another: `env`, `xargs`, `sh -c`, `find -exec`…"""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from termdeck.ralph.guardrails.shell_scan import UNKNOWN, Command, scan

SHELL = re.compile(r"(ba|da|z|k|a|c|tc|fi|mk)?sh|source|\.")
INTERPRETER = re.compile(r"python[\d.]*|perl|ruby|node|php|lua|deno|bun")

_PREFIX = re.compile(r"\w+\+?=.*|if|then|else|elif|while|until|do|!|\{|coproc", re.DOTALL)
_WRAPPER = re.compile(
    "env|command|builtin|exec|nohup|nice|ionice|time|timeout|xargs|stdbuf|setsid|busybox|toybox"
    "|watch|strace|ltrace|parallel|unbuffer|caffeinate|sudo|doas|npx|taskset|chrt|fakeroot"
)
_WRAPPER_WITH_OPERAND = re.compile("flock|chroot|ssh|function")
_RUNNER = re.compile("uv|poetry|pipenv|pdm|hatch|conda|bundle|npm|pnpm|yarn")
_OPTION_OR_VALUE = re.compile(r"-.*|\w+=.*|[\d.]+[smhd]?|\{\}", re.DOTALL)
_SPAWN = re.compile(r"\b(?:system|[Pp]open|exec\w*|spawn\w*|run|call|check_\w+)\s*\(?\[?(['\"].*)")


def program_of(command: Command) -> str:
    """In lower case, since macOS finds `RM`."""
    first = command.words[0] if command.words else ""
    return UNKNOWN if UNKNOWN in first else os.path.basename(first).lower()


def inline_code(command: Command) -> list[str]:
    """What follows a shell's or an interpreter's `-c` or `-e`."""
    flag = r"-[a-zA-Z]*c[a-zA-Z]*" if SHELL.fullmatch(program_of(command)) else r"-\w*[cerp]|--eval"
    for place, word in enumerate(command.words):
        if re.fullmatch(flag, word):
            return [one for one in command.words[place + 1 :] if one[:1] != "-"][:1]
    return []


def all_commands(script: str) -> Iterator[Command]:
    """May raise RecursionError."""
    for command in scan(script):
        yield from _unwrapped(command)


def _unwrapped(command: Command) -> Iterator[Command]:
    words = command.words
    while words and _PREFIX.fullmatch(words[0]):
        words = words[1:]
    if values := command.assigned:
        yield Command(["set", *values])
    yield (command := replace(command, words=words))
    program = program_of(command)
    for script in _scripts(program, command):
        yield from all_commands(script)
    for start in _starts(program, words):
        if re.search(r"[ {]", words[start]):
            yield from all_commands(" ".join(words[start:]))
        else:
            more = [UNKNOWN] * (program in ("xargs", "parallel"))
            yield from _unwrapped(replace(command, words=[*words[start:], *more]))


def _scripts(program: str, command: Command) -> list[str]:
    arguments = command.words[1:]
    if program == "eval":
        return [" ".join(arguments)]
    if program in ("trap", "alias"):
        return [re.sub(r"^[\w.-]+=", "", word) for word in arguments]
    if program == "git":
        return [word.partition("=!")[2] for word in arguments]
    if SHELL.fullmatch(program) or program == "script":
        return [*inline_code(command), *command.fed]
    if INTERPRETER.fullmatch(program) or program == "awk":
        code = "\n".join([*arguments, *command.fed])
        return [re.sub(r"""['",\]]""", " ", spawned) for spawned in _SPAWN.findall(code)]
    return []


def _starts(program: str, words: Sequence[str]) -> Iterator[int]:
    """Where another command may begin. A word after an option may be its value, or the program."""
    if program in ("find", "fd"):
        flags = ("-exec", "-execdir", "-ok", "-okdir", "-x", "--exec")
        yield from (place + 1 for place, word in enumerate(words[:-1]) if word in flags)
        return
    runs = _RUNNER.fullmatch(program) and {*words[1:2]} & {"run", "exec"}
    operands = int(bool(runs or _WRAPPER_WITH_OPERAND.fullmatch(program)))
    asks_only = program == "command" and {*words[1:2]} & {"-v", "-V"}
    if asks_only or not (operands or _WRAPPER.fullmatch(program)):
        return
    for place in range(1, len(words)):
        if not _OPTION_OR_VALUE.fullmatch(words[place]):
            yield place
            if not words[place - 1].startswith("-"):
                if not operands:
                    return
                operands -= 1
