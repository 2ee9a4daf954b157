"""Rewrite the shell lines of tmux's bindings for termdeck's own commands."""

import os
import re
import shlex
from collections.abc import Sequence

from termdeck.core.errors import TermdeckError
from termdeck.core.keys import normalise_key

_VARIABLES = {
    "#{pane_current_path}": "PWD",
    "#{session_path}": "TERMDECK_PROJECT_DIR",
    "#{session_name}": "TERMDECK_PROJECT",
    "#{window_name}": "TERMDECK_SESSION_NAME",
}
_PART = re.compile(r"""#\{[^}]*\}|\\.|.""", re.DOTALL)
_NO_PROGRAM = re.compile(r"\w+=.*|-.*|exec|env|sudo|(ba|z)?sh")


class NoEquivalent(Exception):
    """Its text says why."""


def rewritten(line: str) -> str:
    """tmux pastes its formats into a line. Here they are variables, which need other quotes."""
    if re.search(r"(?i)(?<![a-z])tmux", line):
        raise NoEquivalent("its shell line works on tmux")
    quote, parts = "", []
    for part in _PART.findall(line):
        if part.startswith("#{"):
            if part not in _VARIABLES:
                raise NoEquivalent(f"termdeck has no value for `{part}`")
            variable = f"${{{_VARIABLES[part]}}}"
            part = variable if quote == '"' else f'{quote}"{variable}"{quote}'
        elif part in ("'", '"') and quote in ("", part):
            quote = "" if quote else part
        parts.append(part)
    return re.sub(r"""''("\$\{\w+\}")''""", r"\1", "".join(parts))


def in_folder(folder: str, line: str) -> str:
    if folder in ("", "#{pane_current_path}", "."):
        return line
    home, rest = ('"$HOME"', folder[1:]) if re.match("~(/|$)", folder) else ("", folder)
    return f"cd {home}{rewritten(shlex.quote(rest)) if rest else ''} && {line}"


def sending(words: Sequence[str], literal: bool) -> str:
    """As in `send-keys`, a word that names no key is text."""
    calls: list[list[str]] = [[]]
    for word in words:
        if not literal and (key := _named_key(word)):
            calls[-1] += ["--key", key]
        elif calls[-1] or word.startswith("-"):
            calls += [["--", word], []]
        else:
            calls[-1].append(word)
    return " && ".join(
        f'termdeck send "$TERMDECK_SESSION_ID" {shlex.join(call)}' for call in calls if call
    )


def _named_key(word: str) -> str:
    try:
        return normalise_key(word) if len(word) > 1 and " " not in word else ""
    except TermdeckError:
        return ""


def name_for(line: str) -> str:
    """The first program that it runs."""
    words = re.sub(r"^cd .*?(&&|;) *", "", line).replace("'", " ").replace('"', " ").split()
    program = next((word for word in words if not _NO_PROGRAM.fullmatch(word)), "")
    stem = os.path.basename(program).removesuffix(".sh")
    return "-".join(re.findall("[a-z0-9]+", stem.lower()))[:30] or "command"
