"""What a command is: blocked, on the network, or whitelisted."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import field
from fnmatch import fnmatchcase
from itertools import islice

from termdeck.core.dataclass import dataclass
from termdeck.core.shell import LENGTH_LIMIT, UnreadableCommand, simple_commands
from termdeck.ralph.guardrails.launchers import (
    INTERPRETER,
    SHELL,
    all_commands,
    inline_code,
    options_in,
    own_options,
    program_of,
)
from termdeck.ralph.guardrails.removals import removes_a_tree
from termdeck.ralph.guardrails.shell_scan import STDIN, UNKNOWN, ShellCommand, scan

_MOST_COMMANDS = 5000
_AS_ANOTHER_USER = ("sudo", "sudoedit", "doas", "su", "pkexec", "run0")
_TASK_RUNNER = re.compile(r"(.*/)?(g?make|just|task|rake|ninja|gradlew?|mvnw?)")
_DOWNLOADER = re.compile("curl|wget|fetch|aria2c|https?|nc|ncat|socat")
_NETWORK = re.compile(
    rf"({_DOWNLOADER.pattern}|ssh|scp|sftp|rsync|ftp|telnet|ping|dig|nslookup|gh|npx|uvx|aws)( .*)?"
    r"|git( -[Cc] \S+| -\S+)* (clone|fetch|pull|push|ls-remote|submodule|remote update)( .*)?"
    r"|yarn|go mod tidy.*|(npm|pnpm|yarn) (audit|outdated|view|info|dlx)( .*)?"
    r"|(python\S* -m )?(pip[\dx.]*|uv|poetry|npm|pnpm|yarn|bun|cargo|go|gem|bundle|brew|apt\S*|dnf"
    r"|conda|docker|podman)( (?!run )\S+)*? (install|i|ci|add|get|sync|update|upgrade"
    r"|download|fetch|publish|pull|push|login|lock)( .*)?"
    r"|.*(\b(https?|ftp|ssh|git)://|/dev/(tcp|udp)/).*",
    re.DOTALL,
)


@dataclass(frozen=True)
class CommandJudgement:
    blocked: str = ""
    """Why the command is blocked, or ""."""
    network: bool = False
    whitelisted: bool = False
    commands: list[ShellCommand] = field(default_factory=list)


def judge_command(
    text: str, blocked: Sequence[str], whitelist: Iterable[str], trees: bool = False
) -> CommandJudgement:
    """Judge a command by reading it. With `trees`, it may remove whole folders."""
    try:
        commands = list(islice(all_commands(text[:LENGTH_LIMIT]), _MOST_COMMANDS))
    except RecursionError:
        return CommandJudgement("it is nested too deeply to be checked")
    if len(text) > LENGTH_LIMIT or len(commands) == _MOST_COMMANDS:
        return CommandJudgement("it is too long to be checked")
    reasons = (_danger(command, commands, trees) for command in commands)
    listed = (f"the settings block `{one}`" for one in blocked if _holds(commands, one))
    lines = (" ".join([program_of(one), *one.words[1:], *one.files]) for one in commands)
    return CommandJudgement(
        next(filter(None, reasons), "") or next(listed, ""),
        any(_NETWORK.fullmatch(line) for line in lines),
        any(_is_whitelisted(text, entry) for entry in whitelist),
        commands,
    )


def is_granted(text: str, allowed: Sequence[str]) -> bool:
    """Whether `--allow` covers it: word for word, or with any arguments after a last `*`."""
    open_ended = (one.removesuffix("*") for one in allowed if one.endswith("*"))
    return text.strip() in allowed or any(
        _further_words(text, one) is not None for one in open_ended
    )


def _danger(command: ShellCommand, everything: Sequence[ShellCommand], trees: bool) -> str:
    program = program_of(command)
    if program == UNKNOWN or (re.search(r"[*?]|\[.+\]", program) and command.words[1:]):
        return "which program it runs cannot be known in advance"
    if program in _AS_ANOTHER_USER:
        return f"`{program}` acts as another user"
    if not trees and removes_a_tree(command, everything):
        return "it removes whole folders, as `rm -rf` does"
    script = _script_of(command)
    fetching = [one for one in everything if _DOWNLOADER.fullmatch(program_of(one))]
    saving = [*fetching, *(one for one in everything if program_of(one) == "tee")]
    fetched = {os.path.basename(word) for one in saving for word in (*one.words[1:], *one.files)}
    computed = UNKNOWN in "".join([script, *inline_code(command)]) and _interprets(program)
    if fetching and (script == STDIN or computed or os.path.basename(script) in fetched - {""}):
        return "it runs what it downloads"
    if script == STDIN and SHELL.fullmatch(program):
        return "it pipes commands into a shell"
    return ""


def _interprets(program: str) -> bool:
    return bool(SHELL.fullmatch(program) or INTERPRETER.fullmatch(program))


def _script_of(command: ShellCommand) -> str:
    """The file whose code it runs, if any."""
    program = program_of(command)
    if not _interprets(program):
        return next((word for word in command.words[:1] if "/" in word), "")
    options, operands = own_options(command)
    runs_no_file = {"--version", "--help"} | (
        {"-n"} if SHELL.fullmatch(program) else {"-m", "-V", "-v", "--test"}
    )
    if inline_code(command) or command.fed or options & runs_no_file:
        return ""
    piped = not operands or "-s" in options or re.match("-$|/dev/fd/|/proc/", operands[0])
    if not piped:
        return operands[0]
    return next((name for name in command.files if name not in command.written), STDIN)


def _holds(commands: Sequence[ShellCommand], pattern: str) -> bool:
    """Whether each command of `pattern` is among them, with its options in any order."""
    parts = scan(pattern)
    return bool(parts) and all(any(_fits(one, part) for one in commands) for part in parts)


def _fits(command: ShellCommand, pattern: ShellCommand) -> bool:
    rest = iter([*command.words[1:], *command.files])
    operands = (word.casefold() for word in [*pattern.words[1:], *pattern.files] if word[:1] != "-")
    name = program_of(pattern) or "*"
    return (
        any(fnmatchcase(program_of(command), one) for one in (name, f"{name}.*"))
        and options_in(pattern.words) <= options_in(command.words)
        and all(any(fnmatchcase(word.casefold(), wanted) for word in rest) for wanted in operands)
    )


def _is_whitelisted(text: str, entry: str) -> bool:
    """Whether `entry` covers the command. Arguments may be added, but not a task runner's target.

    So `make` does not allow `make deploy`.
    """
    further = _further_words(text, entry)
    if further is None:
        return False
    targets = [word for word in further if word[:1] != "-" and not word.isdecimal()]
    return not (targets and _TASK_RUNNER.fullmatch(_plain(entry)[0]))


def _further_words(text: str, start: str) -> tuple[str, ...] | None:
    """The arguments that `text` adds to `start`, or None unless all are harmless."""
    words, allowed = _plain(text.rstrip().removesuffix(" 2>&1")), _plain(start)
    further = words[len(allowed) :]
    begins = allowed and words[: len(allowed)] == allowed
    return further if begins and not any(map(_reaches_further, further)) else None


def _plain(text: str) -> tuple[str, ...]:
    """The words of a command that has nothing chained on, or else none."""
    try:
        commands = simple_commands(text)
    except UnreadableCommand:
        return ()
    return commands[0] if len(commands) == 1 else ()


def _reaches_further(argument: str) -> bool:
    """Whether it may name a path outside the workspace or in `.git`, or a program to run."""
    return bool(
        re.search(r"(^|=|^-\w)/|(^|[=/]|^-\w)\.\.(/|$)|[$`;|&<>]|^\w+[:+?!]*=", argument)
        or re.search(r"(?i)(^|[=/]|^-\w)\.git(/|$)", argument)
        or re.match(r"--?(\w*exec|eval|E$|config|script-shell|basetemp|vettool)", argument)
    )
