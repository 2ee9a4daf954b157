"""Make this Python import from a worktree what it would import from the user's checkout.

Python runs this at its start, after the `.pth` files by which editable installs add their folders
and finders. It runs in the project's own interpreter, so it uses only the standard library, and
nothing that Python 3.7 lacks.
"""

from __future__ import annotations

import json
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

_INSTALLED = frozenset({"site-packages", "dist-packages", "node_modules"})


class WorktreeFinder:
    """Asks the other finders, and moves what they find in the checkout."""

    def __init__(self, roots: Sequence[str], folder: str) -> None:
        self._roots, self._folder = roots, folder
        # An interpreter that lives in the checkout keeps its own library.
        prefixes = map(os.path.realpath, (sys.prefix, sys.base_prefix))
        inner = [one for one in prefixes if any(one.startswith(root + os.sep) for root in roots)]
        self._kept = tuple(one + os.sep for one in (folder, *inner))

    def moved(self, path: str) -> str:
        real = os.path.realpath(path) + os.sep
        if os.path.isabs(path) and not real.startswith(self._kept):
            for root in self._roots:
                rest = real[len(root) :]
                if real.startswith(root + os.sep) and _INSTALLED.isdisjoint(rest.split(os.sep)):
                    return os.path.normpath(self._folder + rest)
        return path

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                return self._moved_spec(spec)
        return self._built_in_checkout(name, path)

    def _moved_spec(self, spec: ModuleSpec) -> ModuleSpec | None:
        folders = spec.submodule_search_locations
        if spec.origin and spec.has_location:
            origin = self.moved(spec.origin)
            if origin == spec.origin or (not os.path.exists(origin) and _is_ignored(spec.origin)):
                return spec
            if not os.path.exists(origin):
                raise ModuleNotFoundError(f"No module named {spec.name!r}", name=spec.name)
            return spec_from_file_location(spec.name, origin)
        if folders and [*map(self.moved, folders)] != [*folders]:
            spec.submodule_search_locations = [*map(self.moved, folders)]
        return spec

    def _built_in_checkout(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        """An install leaves files beside the code, such as `_version.py` or a compiled module."""
        inside = [one for one in path or () if one.startswith(self._folder + os.sep)]
        spec = PathFinder.find_spec(
            name, [self._roots[0] + one[len(self._folder) :] for one in inside]
        )
        return spec if spec and spec.origin and _is_ignored(spec.origin) else None


def _is_ignored(path: str) -> bool:
    import subprocess

    folder, name = os.path.split(os.path.realpath(path))
    asked = ["git", "-C", folder, "check-ignore", "-q", "--", name]
    return subprocess.run(asked, stderr=subprocess.DEVNULL, check=False).returncode == 0


def _redirect() -> None:
    if "TERMDECK_REDIRECT" in os.environ:
        wanted = json.loads(os.environ["TERMDECK_REDIRECT"])
        finder = WorktreeFinder(wanted["from"], wanted["to"])
        # setuptools may build a tree of links in the checkout. The finder follows those.
        sys.path[:] = [one if "__editable__" in one else finder.moved(one) for one in sys.path]
        sys.meta_path.insert(0, finder)


def _run_the_hidden_one() -> None:
    """Python runs only the first `sitecustomize`, and the system or the user may have another."""
    others = [one for one in sys.path if not one.endswith(os.path.join("redirect", "python_path"))]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


_redirect()
_run_the_hidden_one()
