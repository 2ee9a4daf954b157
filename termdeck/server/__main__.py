"""Run the server. The lock and the keeper come first, so they overlap the slow imports."""

import gc
import os
import sys
import traceback

from termdeck.core.control import ALREADY_RUNNING, REFUSAL_MARK
from termdeck.core.daemon import leave_caller, python_module
from termdeck.core.errors import TermdeckError
from termdeck.core.http_flag import HttpFlag, write_http_flag
from termdeck.core.lean_shutil import import_lean_shutil
from termdeck.core.locks import claim, take_lock
from termdeck.core.paths import Paths
from termdeck.keeper.starter import start_keeper


def main() -> int:
    flag = HttpFlag(*sys.argv[2:]) if sys.argv[1:2] == ["--http"] else None
    under_launchd = sys.argv[1:] == ["--launchd"]
    # A restart hands its lock on, so that no other server can slip in between.
    lock = int(sys.argv[1]) if sys.argv[1:] and not (flag or under_launchd) else None
    if lock is None:
        leave_caller()
    # It belongs to no pane: closing the one it was started from must not end it.
    os.environ.pop("TERMDECK_SESSION", None)
    paths = Paths()
    if lock is None and (lock := take_lock(paths.server_lock)) is None:
        _refuse("a server is already running; `termdeck server status` describes it")
        # launchd starts a job again after any other status, for ever.
        return 0 if under_launchd else ALREADY_RUNNING
    os.set_inheritable(lock, False)
    claim(paths.server_lock, lock)
    if flag:
        write_http_flag(paths, flag)
    keeper = start_keeper(paths)
    gc.disable()  # Imports make no garbage; `running` turns it on again.
    try:
        import_lean_shutil()
        from termdeck.server.serve import serve

        restart = serve(paths, lock, keeper)
    except TermdeckError as error:
        _refuse(str(error))
        return 1
    except Exception:
        with paths.server_log.open("a") as log:
            traceback.print_exc(file=log)
        _refuse(f"the server failed; the details are in {paths.server_log}")
        return 1
    if restart:
        os.set_inheritable(lock, True)
        os.execv(sys.executable, python_module("termdeck.server", str(lock)))
    return 0


def _refuse(reason: str) -> None:
    print(REFUSAL_MARK + reason, file=sys.stderr, flush=True)


if __name__ == "__main__":
    # A thread that is still waiting on something must not keep the lock held.
    os._exit(main())
