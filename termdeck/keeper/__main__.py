"""Run the keeper. It imports all that it will ever need at once, so an upgrade cannot hurt it."""

import signal

from termdeck.core.daemon import leave_caller
from termdeck.core.lean_shutil import import_lean_shutil
from termdeck.core.locks import take_lock
from termdeck.core.paths import Paths


def main() -> None:
    import_lean_shutil()
    from termdeck.keeper.keeper import Keeper

    leave_caller()
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    paths = Paths()
    if (lock := take_lock(paths.keeper_lock)) is not None:
        Keeper(paths, lock).run()


if __name__ == "__main__":
    main()
