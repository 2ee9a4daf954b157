"""Real repositories, and the `file` and `git` commands run in this process."""

import os

from termdeck.commands.context import Context
from termdeck.commands.dispatch import bound_handler
from termdeck.commands.registry import Registry
from termdeck.core.paths import Paths
from tests.checkpoints.trees import git, write

ODD_NAMES = ("a b.txt", "two\nlines", "-rf", "漢字.txt", os.fsdecode(b"bad\xff"), "st*r", ":(top)")
LINES = "".join(f"line {number}\n" for number in range(1, 41))


def repository(root, files=None):
    root.mkdir(exist_ok=True)
    git(root, "init", "-q", "-b", "main")
    git(root, "config", "user.name", "test")
    git(root, "config", "user.email", "test@example.invalid")
    if files:
        commit(root, files, "start")
    return root.resolve()


def commit(root, files, message):
    write(root, files)
    git(root, "add", "-A")
    git(root, "commit", "-qm", message)


def run(root, name, /, **arguments):
    return bound_handler(Registry()[name], Context(Paths(), str(root), os.environ), arguments)()
