"""What the user typed: a goal, or the name of a file. These block."""

import os
from pathlib import Path

from termdeck.core.errors import TermdeckError

GOAL_LIMIT = 40_000


def named_file(typed: str, cwd: str) -> Path | None:
    """The file that `typed` names, or None if it is a goal. A mistyped file name is refused."""
    typed = typed.strip()
    path = os.path.join(cwd, os.path.expanduser(typed))
    if os.path.isfile(path):
        return Path(path)
    if not typed:
        raise TermdeckError("say what should be done, or name a file")
    if len(typed.split()) == 1 and ("/" in typed or typed.lower().endswith((".md", ".txt"))):
        raise TermdeckError(f"there is no file {path}; check the name")
    return None


def read_goal(typed: str, cwd: str) -> tuple[str, str]:
    """A title, and the goal in full."""
    from termdeck.plans.parsing.source import lines_of, read_source

    file = named_file(typed, cwd)
    goal = "\n".join(lines_of(read_source(file) if file else typed)).strip()
    if not goal:
        raise TermdeckError(f"{file} is empty; write down what should be done")
    if len(goal) > GOAL_LIMIT:
        raise TermdeckError(f"a goal is limited to {GOAL_LIMIT:,} characters; shorten it")
    return goal.partition("\n")[0].lstrip("#-* "), goal
