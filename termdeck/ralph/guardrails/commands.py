"""What a command is: blocked, on the network, or whitelisted."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import islice, takewhile

from termdeck.core.shell import LENGTH_LIMIT, Unreadable, simple_commands
from termdeck.ralph.guardrails.launchers import (
    INTERPRETER,
    SHELL,
    all_commands,
    inline_code,
    program_of,
)
from termdeck.ralph.guardrails.shell_scan import STDIN, UNKNOWN, Command, scan

_MOST_COMMANDS = 5000
_AS_ANOTHER_USER = ("sudo", "sudoedit", "doas", "su", "pkexec", "run0")
_DOWNLOADER = re.compile("curl|wget|fetch|aria2c|https?|nc|ncat|socat")
_NETWORK = re.compile(
    rf"({_DOWNLOADER.pattern}|ssh|scp|sftp|rsync|ftp|telnet|ping|dig|nslookup|gh|npx|uvx|aws)( .*)?"
    r"|git( \S+)*? (clone|fetch|pull|push|ls-remote|submodule)( .*)?"
    r"|(python\S* -m )?(pip[\dx.]*|uv|poetry|npm|pnpm|yarn|bun|cargo|go|gem|bundle|brew|apt\S*|dnf"
    r"|conda|docker|podman)( \S+)*? (install|i|ci|add|get|sync|update|upgrade|download|fetch"
    r"|publish|pull|push|login|lock)( .*)?"
    r"|.*(\b(https?|ftp|ssh|git)://|/dev/(tcp|udp)/).*",
    re.DOTALL,
)


@dataclass(frozen=True)
class Judgement:
    blocked: str = ""
    """Why it is, or ""."""
    network: bool = False
    whitelisted: bool = False
    commands: list[Command] = field(default_factory=list)


def judge_command(text: str, blocked: Sequence[str], whitelist: Iterable[str]) -> Judgement:
    try:
        commands = list(islice(all_commands(text[:LENGTH_LIMIT]), _MOST_COMMANDS))
    except RecursionError:
        return Judgement("it is nested too deeply to be checked")
    if len(text) > LENGTH_LIMIT or len(commands) == _MOST_COMMANDS:
        return Judgement("it is too long to be checked")
    reasons = (_danger(command, commands) for command in commands)
    listed = (f"the settings block `{one}`" for one in blocked if _holds(commands, one))
    lines = (" ".join([program_of(one), *one.words[1:], *one.files]) for one in commands)
    return Judgement(
        next(filter(None, reasons), "") or next(listed, ""),
        any(_NETWORK.fullmatch(line) for line in lines),
        _is_whitelisted(text, whitelist),
        commands,
    )


def is_granted(text: str, allowed: Sequence[str]) -> bool:
    """Word for word, unless what is allowed ends in `*`."""
    open_ended = (one.removesuffix("*") for one in allowed if one.endswith("*"))
    return text.strip() in allowed or _is_whitelisted(text, open_ended)


def _danger(command: Command, everything: Sequence[Command]) -> str:
    program = program_of(command)
    if program == UNKNOWN or (re.search(r"[*?]|\[.+\]", program) and command.words[1:]):
        return "which program it runs cannot be known in advance"
    if program in _AS_ANOTHER_USER:
        return f"`{program}` acts as another user"
    if program == "rm" and _forces_a_tree(command, everything):
        return "`rm -rf` removes whole folders"
    script = _script_of(command)
    fetching = [one for one in everything if _DOWNLOADER.fullmatch(program_of(one))]
    fetched = {os.path.basename(word) for one in fetching for word in (*one.words[1:], *one.files)}
    computed = UNKNOWN in "".join([script, *inline_code(command)]) and _interprets(program)
    if fetching and (script == STDIN or computed or os.path.basename(script) in fetched - {""}):
        return "it runs what it downloads"
    if script == STDIN and SHELL.fullmatch(program):
        return "it pipes commands into a shell"
    return ""


def _interprets(program: str) -> bool:
    return bool(SHELL.fullmatch(program) or INTERPRETER.fullmatch(program))


def _script_of(command: Command) -> str:
    """The file whose code it runs, if any."""
    if not _interprets(program_of(command)):
        return next((word for word in command.words[:1] if "/" in word), "")
    options = {*takewhile(lambda word: word.startswith("-"), command.words[1:])}
    if inline_code(command) or command.fed or options & {"-m", "--version", "-V", "--help"}:
        return ""
    named = [word for word in command.words[1:] if word[:1] != "-" and word != "pipefail"]
    piped = not named or options & {"-s", "-"} or named[0].startswith(("/dev/fd/", "/proc/"))
    return STDIN if piped else named[0]


def _forces_a_tree(command: Command, everything: Sequence[Command]) -> bool:
    words = list(takewhile(lambda word: word != "--", command.words))
    if any(UNKNOWN in word for word in words):
        # Its options may come from a variable or a pipe, so any that are spelled there count.
        givers = (one for one in everything if program_of(one) in ("echo", "printf", "set", "for"))
        words += [word for one in givers for word in " ".join(one.words).split()]
    options = _options(words)
    long = [word for word in options if word.startswith("--") and len(word) > 2]
    return all(
        options & letters or any(name.startswith(word) for word in long)
        for name, letters in (("--recursive", {"-r", "-R"}), ("--force", {"-f"}))
    )


def _options(words: Iterable[str]) -> set[str]:
    """With `-rf` as `-r` and `-f`."""
    found = set()
    for word in words:
        if re.fullmatch(r"-[a-zA-Z]+", word):
            found |= {f"-{letter}" for letter in word[1:]}
        elif word.startswith("-"):
            found.add(word.partition("=")[0])
    return found


def _holds(commands: Sequence[Command], pattern: str) -> bool:
    """Whether each command of `pattern` is among them, with its options in any order."""
    parts = scan(pattern)
    return bool(parts) and all(any(_fits(one, part) for one in commands) for part in parts)


def _fits(command: Command, pattern: Command) -> bool:
    rest = iter([*command.words[1:], *command.files])
    operands = (word for word in [*pattern.words[1:], *pattern.files] if word[:1] != "-")
    name = program_of(pattern) or "*"
    return (
        any(fnmatchcase(program_of(command), one) for one in (name, f"{name}.*"))
        and _options(pattern.words) <= _options(command.words)
        and all(any(fnmatchcase(word, wanted) for word in rest) for wanted in operands)
    )


def _is_whitelisted(text: str, whitelist: Iterable[str]) -> bool:
    words = _plain(text)
    for allowed in filter(None, map(_plain, whitelist)):
        if words[: len(allowed)] == allowed:
            extra = words[len(allowed) :]
            if not any(_reaches_further(word) for word in extra):
                return True
    return False


def _plain(text: str) -> tuple[str, ...]:
    """The words of a command that has nothing chained on, or else none."""
    try:
        commands = simple_commands(text)
    except Unreadable:
        return ()
    return commands[0] if len(commands) == 1 else ()


def _reaches_further(argument: str) -> bool:
    """It may name a path outside the workspace, or a program for the tool to run."""
    return bool(
        re.search(r"(^|=|^-\w)/|(^|[=/]|^-\w)\.\.(/|$)|[$`;|&<>]|^\w+[:+?!]*=", argument)
        or re.match(r"--?(\w*exec|eval|E$|config|script-shell|basetemp|vettool)", argument)
    )
