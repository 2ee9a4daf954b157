"""Put another machine's ids and cures as they would be typed here."""

import re
from typing import Any

from termdeck.commands.declaration import Command
from termdeck.commands.registry import Registry
from termdeck.core.machine import qualified

_CURE = re.compile(r"`termdeck ([a-z-]+)( [a-z-]+)?([^`\n]{0,500})`")
_IDS = (
    "session",
    "run",
    "handed_from",
    "handed_to",
    "also_denies",
    "started",
    "kept",
    "still_open",
)
_ADVICE = ("cure", "reason", "headline", "shortfall")
_DEEPEST = 4


def with_cures_here(machine: str, text: str) -> str:
    """Each `termdeck …` in it gets `--on`, if it takes that."""
    commands = Registry().commands if "`termdeck " in text else {}

    def rewritten(cure: re.Match[str]) -> str:
        command = commands.get(cure[1] + (cure[2] or "")) or commands.get(cure[1])
        if command is None or command.local:
            return f"{cure[0]} on {machine}"
        words, dashes, rest = cure[0][:-1].partition(" -- ")
        return f"{words} --on {machine}{dashes}{rest}`"

    return _CURE.sub(rewritten, text)


def with_ids_here(machine: str, result: Any, own_id: bool, depth: int = 0) -> Any:
    """With `own_id`, the `id` of the result or of its rows belongs to that machine too."""
    if depth > _DEEPEST or not isinstance(result, list | dict):
        return _qualified(machine, result) if own_id and not depth else result
    if isinstance(result, list):
        return [with_ids_here(machine, one, own_id, depth + 1) for one in result]
    fields = {}
    for name, value in result.items():
        if name in _IDS or (own_id and name == "id"):
            fields[name] = _qualified(machine, value)
        elif name == "cure" and str(value).startswith("termdeck plan "):
            fields[name] = f"{value} --on {machine}"
        elif name in _ADVICE and isinstance(value, str):
            fields[name] = with_cures_here(machine, value)
        else:
            fields[name] = with_ids_here(machine, value, name in ("sessions", "signal"), depth + 1)
    return fields


def _qualified(machine: str, id: Any) -> Any:
    def one(id: Any) -> Any:
        return qualified(machine, str(id)) if id and type(id) in (str, int) else id

    return [*map(one, id)] if isinstance(id, list) else one(id)


def result_here(machine: str, command: Command, result: Any, is_quoted: bool) -> Any:
    """A text is advice if it tells in a line what was done, and `is_quoted` is false."""
    if isinstance(result, str) and command.changes and not (is_quoted or "\n" in result):
        result = with_cures_here(machine, result)
    return with_ids_here(machine, result, command.owns_id)
