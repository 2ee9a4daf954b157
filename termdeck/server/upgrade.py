"""Restart when termdeck's installed files change: old and new modules must never mix."""

import os
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

import termdeck
from termdeck.core.errors import TermdeckError


class Upgrading(TermdeckError):
    def __init__(self) -> None:
        super().__init__("termdeck was upgraded, so the server is restarting; try again")


def _changed_at(path: str) -> float | None:
    try:
        return os.stat(path).st_ctime
    except OSError:
        return None


class UpgradeWatch:
    def __init__(self, restart: Callable[[], object]) -> None:
        self._restart = restart
        self._installed = _changed_at(termdeck.__file__)

    def check(self) -> None:
        """An installer rewrites every file, so one of them tells."""
        now = _changed_at(termdeck.__file__)
        if now is None:
            raise TermdeckError("termdeck's files are gone; finish installing it, and try again")
        if now != self._installed:
            self._restart()
            raise Upgrading

    def guard_imports(self) -> None:
        sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Python asks this before it imports anything. It finds nothing itself."""
        self.check()
        return None
