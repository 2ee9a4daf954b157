"""Move a large scan to a process of its own, so that it never holds the server's GIL."""

import math
import os
import pickle
import subprocess
import sys

from termdeck.checkpoints.errors import CheckpointError
from termdeck.checkpoints.folders import OverBudget
from termdeck.checkpoints.scan import ScanRequest, scan
from termdeck.checkpoints.snapshot import Snapshot
from termdeck.core.daemon import python_module
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line

ENTRIES_IN_PROCESS = 500


def take_snapshot(request: ScanRequest, lock: int) -> Snapshot:
    try:
        return scan(request, ENTRIES_IN_PROCESS)
    except OverBudget:
        finished = subprocess.run(
            python_module("termdeck.checkpoints.scan_process"),
            input=pickle.dumps(request),
            capture_output=True,
            pass_fds=[lock],
            # In the server's Unix session it would spend the server's share of the CPU.
            start_new_session=True,
        )
    if finished.returncode:
        cause = one_line(os.fsdecode(finished.stderr[-200:])) or "it was killed"
        raise CheckpointError(f"the scan of the workspace failed ({cause}); try again")
    outcome: Snapshot | Exception = pickle.loads(finished.stdout)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _main() -> None:
    os.nice(5)
    outcome: Snapshot | Exception
    try:
        outcome = scan(pickle.load(sys.stdin.buffer), math.inf)
    except (TermdeckError, OSError) as error:
        outcome = error
    pickle.dump(outcome, sys.stdout.buffer)


if __name__ == "__main__":
    _main()
