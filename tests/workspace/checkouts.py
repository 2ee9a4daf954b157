"""Real repositories for the tests of projects and worktrees."""

import os
import subprocess
from pathlib import Path

_WHO = {f"GIT_{a}_{b}": "t@example.com" for a in ("AUTHOR", "COMMITTER") for b in ("NAME", "EMAIL")}


def git(folder, *words, check=True):
    env = os.environ | _WHO | {"GIT_CONFIG_GLOBAL": os.devnull}
    command = ["git", *map(str, words)]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, check=check)
    return os.fsdecode(done.stdout).rstrip("\n")


def commit(folder, files, message="change"):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)
    git(folder, "add", "--all")
    git(folder, "commit", "-qm", message)


def repository(folder, files=None):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-qb", "main")
    commit(folder, files or {"a.txt": "one\n"}, f"begin {folder.name!a}")
    return folder
