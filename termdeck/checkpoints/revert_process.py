"""Make a revert in processes that outlive their caller, so that no one kill leaves it half done.

A worker moves the files, and a guard settles whatever the worker leaves. Both hold the workspace's
lock, and neither belongs to the caller's terminal, process group or process tree.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from termdeck.checkpoints.errors import CheckpointError
from termdeck.checkpoints.journal import RevertJournal, RevertPhase
from termdeck.checkpoints.objects import ObjectStore
from termdeck.checkpoints.swap import FileSwap
from termdeck.core.daemon import python_module
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line

_DONE = "done\n"


def revert_detached(journal: RevertJournal, lock: int) -> None:
    objects = journal.objects
    journal.enter(RevertPhase.OLD)
    module = "termdeck.checkpoints.revert_process"
    finished = subprocess.run(
        python_module(module, str(objects.root), str(objects.folder)),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        pass_fds=[lock],
        start_new_session=True,
    )
    report = os.fsdecode(finished.stdout)
    if settle(objects) is not RevertPhase.NEW and _DONE not in report.splitlines(keepends=True):
        cause = one_line(report[-300:], 300) or "it was killed"
        raise CheckpointError(f"the revert failed and no file was changed: {cause}")


def settle(objects: ObjectStore) -> RevertPhase | None:
    """Make the workspace whole if a revert was cut short. Returns the state that it is then in."""
    journal = RevertJournal.load(objects)
    if journal is None:
        return None
    try:
        FileSwap(journal).settle()
    except OSError as error:
        raise CheckpointError(
            f"a revert stopped halfway and cannot be settled ({_cause(error)}); "
            "mend that, and the next checkpoint command will settle it"
        ) from error
    return journal.phase


def guard(objects: ObjectStore) -> None:
    def work() -> None:
        journal = RevertJournal.load(objects)
        assert journal
        try:
            FileSwap(journal).run()
        except (TermdeckError, OSError) as error:
            _report(f"{_cause(error)}\n")
        _conclude(objects)

    os.waitpid(_fork(work), 0)
    _conclude(objects)


def _conclude(objects: ObjectStore) -> None:
    journal = RevertJournal.load(objects)
    if journal and journal.phase is RevertPhase.NEW:
        _report(_DONE)
    settle(objects)


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return one_line(f"{error.filename}: {error.strerror}")
    return one_line(str(error))


def _report(text: str) -> None:
    try:
        os.write(1, os.fsencode(text))
    except BrokenPipeError:
        return  # The caller has gone, and the work goes on.


def _fork(job: Callable[[], None]) -> int:
    if pid := os.fork():
        return pid
    try:
        job()
    except Exception as error:
        _report(f"{_cause(error)}\n")
    finally:
        os._exit(0)


def _main() -> None:
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    _fork(lambda: guard(ObjectStore(Path(sys.argv[1]), Path(sys.argv[2]))))


if __name__ == "__main__":
    _main()
