"""Turn titles, prompts and command lines into labels."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache

from termdeck.core.secrets import masked, masked_words
from termdeck.core.text import one_line

LABEL_LIMIT = 80

_SHELL_PROMPT = re.compile(r"[\w.-]+@[\w.-]+(:|$| )|[~/]\S*$")
"""Shells are commonly set up to put `user@host: folder` or the folder in the title."""
_SPINNER = re.compile(r"^(?:[^\w\s\x00-\x7f「『“«¿¡]|[*|/\\-](?= |$)|\s)+")
_INTERPRETER = re.compile(r"(ba|da|z)?sh|node|python[\d.]*|ruby|perl")


@lru_cache(1024)
def program_title(title: str) -> str:
    """The title, unless it only repeats a shell's prompt."""
    return "" if _SHELL_PROMPT.match(title) else one_line(masked(title), LABEL_LIMIT)


@lru_cache(1024)
def agent_title(title: str, noise: re.Pattern[str] | None, folder: str, *names: str) -> str:
    """What is left of a title without spinners. The agent's own `names` say nothing of its work."""
    words = _SPINNER.sub("", noise.sub("", title) if noise else title).strip()
    if any(words.startswith(f"{name} -") and words[len(name) + 2 :][:1] != " " for name in names):
        return ""  # A shell has put the agent's command line there.
    empty = {word.casefold() for word in (*names, os.path.basename(folder))}
    parts = [part for part in re.split(r" [-|·–—] ", words) if part.casefold() not in empty]
    return program_title(" - ".join(parts))


def prompt_label(prompt: str) -> str:
    """Its first line that has words."""
    lines = (line for line in prompt.splitlines() if re.search(r"\w", line.lstrip("`")))
    return one_line(next(lines, prompt).lstrip("#> "), LABEL_LIMIT)


def command_label(words: Sequence[str]) -> str:
    """As it was probably typed: without the program's folder, or the interpreter of a script."""
    if not words:
        return ""
    program = os.path.basename(words[0])
    if _INTERPRETER.fullmatch(program) and words[1:] and os.path.isabs(words[1]):
        return command_label(words[1:])
    if _INTERPRETER.fullmatch(program) and {"-c", "-e"} & set(words[1:2]):
        return one_line(program, LABEL_LIMIT)
    return one_line(" ".join(masked_words([program, *words[1:LABEL_LIMIT]])), LABEL_LIMIT)
