"""Paste a prompt so that it arrives as it was written.

An agent's input box changes what it is given. Enter picks from a list of completions if
the last word has opened one, and makes a new line after a backslash. A first `/` or `!` makes a
command. A pasted path becomes an attachment, and a long paste is passed on as a quotation.
"""

import re

from termdeck.agents.profile import Profile

_SLASH_COMMAND = re.compile(r"(/[\w:-]+)(?:\s|\Z)")
_SHELL_COMMAND = re.compile(r"![^\[!]")
"""It does not match markdown's `![picture]`."""
_OPEN_WORD = re.compile(r"[@$#/:\\]|\A\{\w*\Z")
"""A last word that opens a list of completions or, as a brace can, a block of several lines."""
_LONGEST_WORD = 1000
_MOST_PIECES = 3000
_LONGEST_IN_PIECES = 100_000
"""An agent lays its whole draft out again for each piece, so a longer prompt goes in one."""


def slash_command(text: str) -> str:
    """The agent's own command that `text` begins with, such as `/compact`; or ""."""
    match = _SLASH_COMMAND.match(text)
    return match[1] if match else ""


def looks_like_command(text: str) -> bool:
    return bool(slash_command(text) or _SHELL_COMMAND.match(text))


def pastes_for(profile: Profile, text: str, is_command: bool, screen_lines: int) -> list[str]:
    """What to paste, one after the other. Only a space at either end is ever added."""
    escape = profile.commands.escape
    # An agent for which a space is no escape looks for a command behind any spaces.
    if (text if escape.isspace() else text.lstrip()).startswith(("/", "!")) and not is_command:
        text = escape + text
    last_word = re.split(r"\s", text[-_LONGEST_WORD:])[-1]
    # Some agents run a command only from their list, so that list has to stay open.
    if _OPEN_WORD.search(last_word) and not (is_command and text == slash_command(text)):
        text += " "
    too_low = screen_lines < profile.paste_least_lines
    if profile.paste_piece is None or too_low or len(text) > _LONGEST_IN_PIECES:
        return [text]
    pieces = _pieces(profile.paste_piece, text)
    return pieces if len(pieces) <= _MOST_PIECES else [text]


def _pieces(pattern: re.Pattern[str], text: str) -> list[str]:
    pieces, start = [], 0
    while (piece := pattern.match(text, start)) and piece[0]:
        pieces.append(piece[0])
        start = piece.end()
    return [*pieces, text[start:]] if text[start:] else pieces
