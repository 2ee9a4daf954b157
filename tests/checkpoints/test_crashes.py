"""A revert that fails or is killed, at each of its changes to the disk in turn."""

import errno
import itertools
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass

import pytest

from termdeck.checkpoints.errors import CheckpointError
from termdeck.checkpoints.journal import RevertJournal, RevertPhase, journal_file
from termdeck.checkpoints.revert_process import guard, settle
from termdeck.checkpoints.reverts import RevertPreview, Reverts
from termdeck.checkpoints.swap import FileSwap
from termdeck.checkpoints.upkeep import recover
from tests.checkpoints.trees import state, wait_for, write

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

CHANGES = ("rename", "replace", "mkdir", "rmdir", "unlink", "symlink", "fchmod")
CALLER = """
import sys
from pathlib import Path
from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.reverts import Reverts
from termdeck.core.paths import Paths
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
database = open_database(Paths().database, MIGRATIONS)
history = CheckpointHistory.of(database, Paths(), Path(sys.argv[1]))
Reverts(history).apply(Reverts(history).preview(history.resolve("wanted")))
"""


@dataclass
class Scene:
    preview: RevertPreview
    old: dict
    new: dict


@pytest.fixture
def scene(history, root):
    write(root, {"edited": "1", "to-folder/a": "1", "to-file": "1", "private/a": "1"})
    (root / "link").symlink_to("edited")
    (root / "private").chmod(0o700)
    wanted, new = history.take("wanted"), state(root)
    shutil.rmtree(root / "to-folder")
    for name in ("to-file", "link"):
        (root / name).unlink()
    (root / "private").chmod(0o755)
    write(root, {"edited": "2", "to-folder": "2", "to-file/a": "2", "link": "2"})
    shutil.copytree(root, root.parent / "old")
    return Scene(Reverts(history).preview(wanted), state(root), new)


def begin(history, scene):
    if state(history.root) != scene.old:
        shutil.rmtree(history.root)
        shutil.copytree(history.root.parent / "old", history.root)
    journal = RevertJournal(history.objects, ".staging", scene.preview.steps)
    journal.enter(RevertPhase.OLD)
    return journal


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fail():
    raise OSError(errno.ENOSPC, "No space left on device")


def interrupt(job, at, mishap, *, spare_first=False):
    """Run `job` in a child that meets `mishap` before its change number `at`. Whether it did."""
    heard, told = os.pipe()
    if pid := os.fork():
        os.close(told)
        os.waitpid(pid, 0)
        with open(heard, "rb") as pipe:
            return bool(pipe.read())
    try:
        counter, spared = itertools.count(), os.getpid() if spare_first else None

        def counted(change):
            def call(*arguments, **options):
                if os.getpid() != spared and next(counter) == at:
                    os.write(told, b"!")
                    mishap()
                return change(*arguments, **options)

            return call

        for name in CHANGES:
            setattr(os, name, counted(getattr(os, name)))
        job()
    finally:
        os._exit(0)


@pytest.mark.slow
@pytest.mark.parametrize("mishap", [kill, fail])
def test_the_guard_leaves_the_workspace_whole_with_no_further_run(history, scene, mishap):
    outcomes = []
    for at in itertools.count():
        begin(history, scene)
        met = interrupt(lambda: guard(history.objects), at, mishap, spare_first=True)
        outcomes.append([scene.old, scene.new].index(state(history.root)))
        assert not journal_file(history.objects).exists()
        if not met:
            break
    assert outcomes == sorted(outcomes)
    assert outcomes.count(0) > 10 and outcomes.count(1) > 3


def test_the_next_use_settles_a_revert_whose_every_process_was_killed(history, scene):
    torn = 0
    for at in itertools.count():
        if not interrupt(FileSwap(begin(history, scene)).run, at, kill):
            break
        torn += RevertJournal.load(history.objects).phase is RevertPhase.MOVING
        assert recover(history)
        assert state(history.root) == scene.old
    assert torn > 10
    assert recover(history)
    assert state(history.root) == scene.new
    assert not recover(history)


def stop_at_the_last_moment(history, scene):
    journal = begin(history, scene)
    FileSwap(journal).run()
    journal.enter(RevertPhase.MOVING)


def test_settling_may_itself_be_killed(history, scene):
    for at in itertools.count():
        stop_at_the_last_moment(history, scene)
        met = interrupt(lambda: settle(history.objects), at, kill)
        recover(history)
        assert state(history.root) == scene.old
        if not met:
            break
    assert at > 15


def test_settling_keeps_what_was_edited_after_the_crash(history, scene, root):
    stop_at_the_last_moment(history, scene)
    write(root, {"edited": "3", "to-folder/mine": "3"})
    history.take("next use")
    assert (root / "edited").read_text() == (root / "to-folder/mine").read_text() == "3"
    assert (root / "to-file/a").read_text() == "2"


def test_an_edit_that_races_with_the_revert_is_kept(history, scene, root, mocker):
    enter = RevertJournal.enter

    def edit_after_the_last_scan(journal, phase):
        write(root, {"link": "3"})
        enter(journal, phase)

    mocker.patch.object(RevertJournal, "enter", edit_after_the_last_scan)
    with pytest.raises(CheckpointError, match="no file was changed: link changed during"):
        Reverts(history).apply(scene.preview)
    assert state(root) == scene.old | {"link": (scene.old["link"][0], b"3")}


def test_a_revert_outlives_its_callers_process_group(history, root):
    names = [str(number) for number in range(90)]
    write(root, dict.fromkeys(names, "wanted"))
    history.take("wanted")
    wanted = state(root)
    write(root, dict.fromkeys(names, "edited"))
    with subprocess.Popen([sys.executable, "-c", CALLER, root], start_new_session=True) as caller:
        # Once the worker has begun; or has ended, if this process was kept waiting.
        wait_for(lambda: len(os.listdir(root)) > len(names) or caller.poll() is not None)
        if caller.returncode is None:
            os.killpg(caller.pid, signal.SIGKILL)
    wait_for(lambda: not journal_file(history.objects).exists())
    assert state(root) == wanted
