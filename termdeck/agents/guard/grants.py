"""The commands that let a worker run the programs of its checks, with any arguments.

A program that runs whatever it is given, or that acts beyond the workspace, is not granted so:
`sh -c 'make test'` allows `make`, and not `sh`.
"""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress

from termdeck.agents.guard.ordinary import PROGRAMS
from termdeck.agents.guard.script import ANY, ONE, read_script
from termdeck.core.shell import UnreadableCommand

_SHELL = re.compile("(ba|da|z|k|a|c|tc|fi)?sh|pwsh")
_PREFIX = re.compile(r"(\w+=\S* |(env|nice|nohup|time|command|exec) |timeout [\d.]+[smh]? )*")
"""What changes how a program runs, and not which."""
_RUNNER = re.compile(
    "(uv|poetry|pipenv|pdm|hatch|rye|pixi|conda|mamba|pipx) run |(bundle|npm|pnpm|yarn|mise) exec "
    "|(npx|bunx|uvx|xvfb-run) "
)
_WRAPPER = re.compile(
    "env|nice|ionice|nohup|time|timeout|command|builtin|exec|stdbuf|setsid|flock|taskset|chronic"
    "|strace|valgrind|unbuffer|direnv|dotenv|cross-env|nix|nix-shell|busybox"
)
_ONLY_AS_WRITTEN = re.compile(
    r"sudo|doas|su|runuser|pkexec|run0|chroot|unshare|nsenter|eval|source|\.|set|trap|xargs|watch"
    "|parallel|[gmn]?awk|tee|dd|ln|chmod|chown|truncate|shred|install|tar|unzip|p?kill|killall"
    "|ssh|scp|rsync|curl|wget|nc|socat|docker(-compose)?|podman|kubectl|helm|terraform|systemctl"
    "|gh|aws|gcloud|az|psql|mysql|mongosh|redis-cli|termdeck|!"
)
_UNKNOWN = "$"
_COMPUTED = re.compile(r"\$\([^()]*\)|\$\{[^}]*\}|\$\w+")


def grants_for(check: str) -> Iterator[str]:
    """A last `*` takes any arguments. Each part of a chain is granted as it is written, too."""
    with suppress(UnreadableCommand):
        for command in read_script(_COMPUTED.sub(rf"\\{_UNKNOWN}", check)):
            words = command.words
            granted = [shlex.join(words), *(f"{shlex.join(one)} *" for one in _openings(words))]
            shell, option, script, *_ = [*_unprefixed(words), "", "", ""]
            if _SHELL.fullmatch(os.path.basename(shell)) and re.fullmatch("-[a-z]*c", option):
                granted += grants_for(script)
            unsure = f"[{ANY}{ONE}{_UNKNOWN}]|\\*."
            yield from (one for one in granted if not re.search(unsure, one))


def _openings(words: Sequence[str]) -> list[Sequence[str]]:
    """The first words of a command, after which anything may follow."""
    inner = _unprefixed(words)
    if not inner:
        return []
    runner = _RUNNER.match(" ".join([os.path.basename(inner[0]), *inner[1:]]))
    lead = len(runner[0].split()) if runner else 0
    program, length = os.path.basename(inner[lead]), lead + 1
    if _SHELL.fullmatch(program):
        length += 1
        if len(inner) < length or inner[length - 1][:1] in "-+":
            return []
    elif program in PROGRAMS or _ONLY_AS_WRITTEN.fullmatch(program):
        return []
    elif program.startswith("-") or _WRAPPER.fullmatch(program):
        # Its options hide which word is the program, so only more arguments may be added.
        names = [os.path.basename(word) for word in inner]
        risky = (
            _SHELL.fullmatch(n) or _ONLY_AS_WRITTEN.fullmatch(n) or n in PROGRAMS for n in names
        )
        return [] if any(risky) or len(inner) == length else [words]
    return [inner[:length], words[: len(words) - len(inner) + length]]


def _unprefixed(words: Sequence[str]) -> Sequence[str]:
    prefix = _PREFIX.match(" ".join(re.sub(r"\s", "_", word) or "_" for word in words))
    return words[len(prefix[0].split()) if prefix else 0 :]
