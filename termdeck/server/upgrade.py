"""Restart when termdeck's installed files change: old and new modules must never mix."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

import termdeck
from termdeck.core.control import installation
from termdeck.core.errors import TermdeckError

_SURVEY_SECONDS = 2.0


class Upgrading(TermdeckError):
    def __init__(self) -> None:
        super().__init__("termdeck was upgraded, so the server is restarting; try again")


def _changed_at(path: str) -> int | None:
    try:
        return os.stat(path).st_ctime_ns
    except OSError:
        return None


def _installed_at() -> int:
    now = _changed_at(termdeck.__file__)
    if now is None:
        raise TermdeckError(
            f"termdeck's files are gone from {installation()}; finish installing it, or if it "
            "has moved, run `termdeck server restart` (programs keep running)"
        )
    return now


class UpgradeWatch:
    """An installer rewrites every file, so one of them tells, and is looked at each time.

    A `git pull` in a clone rewrites only some. For that, the modules in use are surveyed.
    """

    def __init__(self, restart: Callable[[], object]) -> None:
        self._restart = restart
        self._installed = _changed_at(termdeck.__file__)
        self._modules: dict[str, int | None] = {}
        self._surveyed_at = 0.0
        self._stale = self._retired = False

    def retire(self) -> None:
        """The server is to stop, and what it imports on the way must not make that a restart."""
        self._retired = True

    def check(self) -> None:
        if self._retired:
            return
        now = _installed_at()
        if time.monotonic() - self._surveyed_at > _SURVEY_SECONDS:
            self._survey()
        if now != self._installed or self._stale:
            self._restart()
            raise Upgrading

    def guard_imports(self) -> None:
        self._survey()
        sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Python asks this before it imports anything. It finds nothing itself."""
        if self._retired and name.startswith("termdeck."):
            _installed_at()  # With its files gone, the import must fail with that cause.
        self.check()
        return None

    def _survey(self) -> None:
        self._surveyed_at = time.monotonic()
        for name, module in sys.modules.copy().items():
            if name.startswith("termdeck.") and (file := getattr(module, "__file__", None)):
                changed_at = _changed_at(file)
                self._stale |= self._modules.setdefault(file, changed_at) != changed_at
