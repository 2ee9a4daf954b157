"""Run the keeper. Everything it will ever need is imported by now, so an upgrade cannot hurt it."""

import signal

from termdeck.core.daemon import leave_caller
from termdeck.core.locks import take_lock
from termdeck.core.paths import Paths
from termdeck.keeper.keeper import Keeper


def main() -> None:
    leave_caller()
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    paths = Paths()
    if (lock := take_lock(paths.keeper_lock)) is not None:
        Keeper(paths, lock).run()


if __name__ == "__main__":
    main()
