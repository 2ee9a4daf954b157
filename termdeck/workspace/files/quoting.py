"""Put a file, some of its lines or a hunk into a prompt."""

import re
from collections.abc import Sequence
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.text import visible
from termdeck.workspace.files.names import shown

MOST_CHARACTERS = 50_000


def named(path: Path, agent_folder: str) -> str:
    """The name by which an agent that works in `agent_folder` can find `path`."""
    inside = path.is_relative_to(agent_folder)
    return shown(path.relative_to(agent_folder) if inside else path)


def quote_file(name: str) -> str:
    return f"In {name}:\n"


def quote_lines(name: str, first: int, lines: Sequence[str]) -> str:
    last = f"-{first + len(lines) - 1}" if len(lines) > 1 else ""
    return quote_file(f"{name}:{first}{last}") + fenced("\n".join(lines), "")


def quote_hunk(name: str, hunk: str) -> str:
    return f"In this change to {name}:\n" + fenced(hunk.removesuffix("\n"), "diff")


def fenced(text: str, language: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise TermdeckError(f"a quote holds {MOST_CHARACTERS:,} characters; send the file instead")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{visible(text)}\n{fence}\n"
