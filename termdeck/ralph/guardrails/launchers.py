"""See through the programs that only start another: `env`, `xargs`, `sh -c`, `find -exec`…"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from termdeck.ralph.guardrails.shell_scan import ASSIGNMENT, UNKNOWN, ShellCommand, scan

SHELL = re.compile(r"(ba|da|z|k|a|c|tc|fi|mk)?sh|source|\.")
INTERPRETER = re.compile(r"python[\d.]*|perl|ruby|node|php|lua|deno|bun")

_PREFIX = re.compile(rf"{ASSIGNMENT}.*|if|then|else|elif|while|until|do|!|\{{|coproc", re.DOTALL)
_WRAPPER = re.compile(
    "env|command|builtin|exec|nohup|nice|ionice|time|timeout|xargs|stdbuf|setsid|busybox|toybox"
    "|watch|strace|ltrace|parallel|unbuffer|caffeinate|sudo|doas|npx|taskset|chrt|fakeroot"
)
_WRAPPER_WITH_OPERAND = re.compile("flock|chroot|ssh")
_FOREIGN = re.compile(f"ssh|chroot|awk|{INTERPRETER.pattern}")
_RUNNER = re.compile("uv|poetry|pipenv|pdm|hatch|conda|bundle|npm|pnpm|yarn")
_OPTION_OR_VALUE = re.compile(r"-.*|\w+=.*|[\d.]+[smhd]?|\{\}", re.DOTALL)
_SPAWN = re.compile(r"\b(?:system|[Pp]open|exec\w*|spawn\w*|run|call|check_\w+)\s*\(?\[?(['\"].*)")


def program_of(command: ShellCommand) -> str:
    """The program's name, in lower case, since on macOS `RM` also runs `rm`."""
    name = os.path.basename(command.words[0]) if command.words else ""
    return UNKNOWN if UNKNOWN in name else name.lower()


def options_in(words: Iterable[str]) -> set[str]:
    """The options among `words`, with `-rf` split into `-r` and `-f`."""
    found = set()
    for word in words:
        if re.fullmatch(r"-[a-zA-Z]+", word):
            found |= {f"-{letter}" for letter in word[1:]}
        elif word.startswith("-"):
            found.add(word.partition("=")[0])
    return found


def own_options(command: ShellCommand) -> tuple[set[str], list[str]]:
    """A shell's or interpreter's own options, and the remaining words, which are its script's."""
    valued = r"[-+]\w*[oO]" if SHELL.fullmatch(program_of(command)) else "-[WX]|--require|--import"
    words, place = command.words[1:], 0
    while place < len(words) and re.fullmatch(r"[-+].+", words[place]):
        place += 2 if re.fullmatch(valued, words[place]) else 1
        if words[place - 1 : place] == ["--"]:
            break
    return options_in(words[:place]), words[place:]


def inline_code(command: ShellCommand) -> list[str]:
    """What follows a shell's or an interpreter's `-c` or `-e`."""
    options, operands = own_options(command)
    flags = {"-c"} if SHELL.fullmatch(program_of(command)) else {"-c", "-e", "-r", "-p", "--eval"}
    return operands[:1] if options & flags else []


def all_commands(script: str) -> Iterator[ShellCommand]:
    """The script's commands, and those that they launch. May raise RecursionError."""
    for command in scan(script):
        yield from _unwrapped(command)


def _unwrapped(command: ShellCommand) -> Iterator[ShellCommand]:
    words = command.words
    while words and (skipped := _prefix_length(words)):
        words = words[skipped:]
    if values := command.assigned:
        yield ShellCommand(["set", *values])
    yield (command := replace(command, words=words))
    program = program_of(command)
    foreign = bool(_FOREIGN.fullmatch(program))
    for one in _started(program, command):
        yield replace(one, nested=True, foreign=foreign or one.foreign)


def _prefix_length(words: list[str]) -> int:
    """How many words of the shell's own grammar stand before the program."""
    if words[:3:2] == ["for", "do"]:
        return 3
    return 2 if words[0] == "function" else int(bool(_PREFIX.fullmatch(words[0])))


def _started(program: str, command: ShellCommand) -> Iterator[ShellCommand]:
    words = command.words
    for script in _scripts(program, command):
        yield from all_commands(script)
    for start in _starts(program, words):
        if re.search(r"[ {]", words[start]):
            yield from all_commands(" ".join(words[start:]))
        else:
            more = [UNKNOWN] if program in ("xargs", "parallel") else []
            yield from _unwrapped(replace(command, words=[*words[start:], *more]))


def _scripts(program: str, command: ShellCommand) -> list[str]:
    arguments = command.words[1:]
    if program == "eval":
        return [" ".join(arguments).removeprefix("-- ")]
    if program in ("trap", "alias"):
        return [re.sub(r"^[\w.-]+=", "", word) for word in arguments]
    if program == "git":
        return [word.partition("=!")[2] for word in arguments]
    if program == "script":
        return [code for flag, code in pairwise(arguments) if re.fullmatch(r"-\w*c", flag)]
    if SHELL.fullmatch(program):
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
        # Such as `timeout $LIMIT pytest`, or `xargs -n $COUNT echo`.
        counts = words[place - 1] in ("timeout", "-n", "-P", "-I") and UNKNOWN in words[place]
        if not (counts or _OPTION_OR_VALUE.fullmatch(words[place])):
            yield place
            if not words[place - 1].startswith("-"):
                if not operands:
                    return
                operands -= 1
