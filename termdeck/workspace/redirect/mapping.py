"""From a path in the user's checkout to the same path in a worktree."""

import os
import re
from pathlib import Path

from termdeck.core.dataclass import dataclass

_INSTALLED_NAMES = ("node_modules", "site-packages", "dist-packages")
_INSTALLED_MARKS = ("pyvenv.cfg", "conda-meta")


def holds_packages(folder: Path) -> bool:
    """Whether a package manager fills this folder with other people's code."""
    marked = any(os.path.exists(folder / mark) for mark in _INSTALLED_MARKS)
    return marked or folder.name in _INSTALLED_NAMES


@dataclass(frozen=True)
class Redirection:
    checkout: Path
    folder: Path

    def counterpart(self, path: str) -> Path | None:
        """None for a path that is not in the checkout, however it is spelled."""
        if not os.path.isabs(path):
            return None
        # The last part may be a link that leads out, as a virtual environment's `python` does.
        parent, name = os.path.split(os.path.normpath(path))
        for found in (Path(os.path.realpath(parent), name), Path(os.path.realpath(path))):
            if found.is_relative_to(self.checkout) and not found.is_relative_to(self.folder):
                return self.folder / found.relative_to(self.checkout)
        return None

    def original(self, counterpart: Path) -> Path:
        return self.checkout / counterpart.relative_to(self.folder)

    def is_installed(self, counterpart: Path) -> bool:
        """Whether the checkout has installed packages there, and not the project's own code."""
        path = self.original(counterpart)
        inside = (one for one in (path, *path.parents) if self.checkout in one.parents)
        return any(map(holds_packages, inside))

    def in_text(self, text: str) -> str:
        """What only the checkout has, such as an ignored key file, is still found there."""

        def moved(match: re.Match[str]) -> str:
            there = self.counterpart(match[0])
            if there is None or (os.path.lexists(match[0]) and not os.path.lexists(there)):
                return match[0]
            return f"{self.folder}{match[1]}"

        whole = re.escape(str(self.checkout))
        return re.sub(
            rf"(?:(?<![\w.])|(?<=-[IL])){whole}((?:/[^\s:;,'\"]*)?)(?![\w.@+-])", moved, text
        )
