"""How `termdeck --help` arranges the commands."""

import re
from collections.abc import Iterable, Iterator

ABOUT = """A terminal multiplexer for people who run many coding agents at once.

\b
  termdeck                        Open the deck
  termdeck new --agent claude     Start an agent in this folder
  termdeck COMMAND --help         Learn about a command"""

_SECTIONS = {
    "Sessions": "attach new ls focus rename resume fork handoff sleep kill close usage spending",
    "Typing and reading": "prompt queue interrupt go-on send capture wait explain events",
    "Approvals and questions": "signals approve deny answer policy notify",
    "History": "transcript checkpoint bundle",
    "Unattended work": "plan take-over ralph",
    "Projects": "init project worktree compare git review file",
    "Your own commands": "command scratch hooks",
    "Layout": "layout tab pane resize set-size",
    "Setup": "machine config agents doctor completion server service backup",
}
_DETAIL = re.compile(r"[.;] |, and (?:print|name) |\.$")


def sections(words: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    """A command that no section names comes last."""
    left = list(words)
    for title, named in _SECTIONS.items():
        yield title, [word for word in named.split() if word in left]
        left = [word for word in left if word not in named.split()]
    if left:
        yield "More", left


def gist(help: str) -> str:
    return _DETAIL.split(help)[0]
