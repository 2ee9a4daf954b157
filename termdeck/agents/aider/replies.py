"""aider has no tools. It finds commands and edits in a reply's text, and so does this."""

import re

from termdeck.agents.logs.tools import excerpt_diff, replacement_diff

_SHELL_BLOCK = re.compile(
    r"(?m)^ *```(?:sh|bash|zsh|fish|ksh|t?csh|cmd|batch|powershell|ps1).*\n((?:.*\n)*?) *```"
)
_REPLACEMENT = re.compile(
    r"(?m)^<{5,9} SEARCH>? *\n(?P<old>(?:.*\n)*?)={5,9} *\n(?P<new>(?:.*\n)*?)>{5,9} REPLACE"
)
_NAME_WITHIN_LINES = 3


def has_command(reply: str, command: str) -> bool:
    return any(block.split() == command.split() for block in _SHELL_BLOCK.findall(reply))


def edit_of(reply: str, name: str, path: str) -> str:
    """The diff that `reply` asks for in the file that it calls `name`; "" if there is none."""
    diffs, named, start = [], "", 0
    for block in _REPLACEMENT.finditer(reply):
        above = reply[start : block.start()].split("\n")[-_NAME_WITHIN_LINES - 1 :]
        names = [line.strip("#*`: ") for line in above if line.strip() and line[:3] != "```"]
        # A block with no name above it is for the file of the one before.
        named = names[-1] if names and (names[-1] == name or " " not in names[-1]) else named
        if named == name:
            diffs.append(excerpt_diff(path, block["old"], block["new"]))
        start = block.end()
    if start:
        return "".join(diffs)
    quoted = re.escape(name)
    if unified := re.search(rf"(?m)^\+\+\+ (?:b/)?{quoted}\n((?:[-+@ ].*\n|\n)+)", reply):
        return f"--- {path}\n+++ {path}\n{unified[1]}"
    whole = re.search(rf"(?m)^[#*` ]*{quoted}[*`: ]*\n(`{{3,}}).*\n((?:.*\n)*?)\1$", reply)
    return replacement_diff(path, "", whole[2]) if whole else ""
