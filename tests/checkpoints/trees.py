"""Build folders and read them back, without any of the code under test."""

import os
import stat
import subprocess
import time

import pytest

from termdeck.checkpoints import scan
from termdeck.checkpoints.reverts import Reverts
from termdeck.checkpoints.turns import Turns

needs_permissions = pytest.mark.skipif(os.geteuid() == 0, reason="root may read and write anything")


def write(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def state(root):
    """Every path below `root`, with its mode and its bytes."""
    found = {}
    for folder, folders, files in os.walk(root):
        for name in folders + files:
            path = os.path.join(folder, name)
            mode, content = os.lstat(path).st_mode, None
            if stat.S_ISLNK(mode):
                mode, content = "link", os.readlink(path)
            elif stat.S_ISREG(mode):
                with open(path, "rb") as file:
                    content = file.read()
            found[os.path.relpath(path, root)] = (mode, content)
    return found


def git(root, *arguments):
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments]
    return subprocess.run(
        command, cwd=root, env=environment, check=True, capture_output=True
    ).stdout


def revert(history, checkpoint, **options):
    reverts = Reverts(history)
    return reverts.apply(reverts.preview(checkpoint, **options))


def turn(history, files, session="s", prompt="work"):
    turns = Turns(history)
    turns.begin(session, prompt, refresh=True)
    write(history.root, files)
    return turns.end(session)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def wait_until_settled(root):
    """Until every timestamp is old enough for a scan to rely on it."""
    newest = max(os.lstat(root / path).st_ctime_ns for path in ["", *state(root)])
    wait_for(lambda: time.time_ns() > newest + scan.SETTLING_NS)


def let_time_pass():
    """Until a file's time, or a call's, can be told from those so far."""
    then = time.time()
    wait_for(lambda: time.time() > then + 0.08)


def shared_turn(history, files):
    """A turn of `s`, during all of which another session was at work too."""
    turns = Turns(history)
    turns.begin("other", refresh=True)
    ended = turn(history, files)
    turns.end("other")
    return ended
