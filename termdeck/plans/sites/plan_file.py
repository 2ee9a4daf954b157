"""The plan's file during a run. The driver's own copy is the true one. Every call blocks."""

import os
from collections.abc import Iterable
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.files import replace_file
from termdeck.core.run import Run
from termdeck.plans.folder import EDITED_PLAN, RunFolder
from termdeck.plans.model import Step
from termdeck.plans.parsing.ticking import tick

_LENT_COPY = "plan.lent.md"


def plan_path_in(run: Run) -> str:
    """The plan's path relative to the workspace; empty if the plan is not in there."""
    inside = run.plan_file and Path(run.plan_file).is_relative_to(run.project)
    return os.path.relpath(run.plan_file, run.project) if inside else ""


class PlanFile:
    def __init__(self, run: Run, folder: RunFolder) -> None:
        self._copy = folder.plan
        self._original = Path(run.plan_file) if run.plan_file else None
        self.relative = plan_path_in(run)

    def adopt(self, folder: Path) -> None:
        """Copy the workspace's plan over the driver's, which keeps the user's own edits."""
        if self.relative and (content := _read(self._in(folder))) is not None:
            _write(self._copy, content)

    def place(self, folder: Path, done: Iterable[Step] = ()) -> None:
        """Write it into a workspace, with these steps ticked as well."""
        if self.relative:
            _write(self._in(folder), tick(self._copy.read_bytes(), *done))

    def remember(self, folder: Path, keep: Path) -> None:
        """Save the plan in `keep` as a worker finds it, so that `restore` can tell its edits."""
        if self.relative:
            _write(keep / _LENT_COPY, _read(self._in(folder)) or b"")

    def restore(self, folder: Path, keep: Path) -> bool:
        """Undo a worker's edit, which is saved in `keep`. Returns whether there was one."""
        lent = _read(keep / _LENT_COPY)
        if lent is not None and (found := _read(self._in(folder)) or b"") != lent:
            _write(keep / EDITED_PLAN, found)
            _write(self._in(folder), lent)
        (keep / _LENT_COPY).unlink(missing_ok=True)
        return (keep / EDITED_PLAN).exists()

    def record(self, done: Iterable[Step]) -> None:
        """Tick the driver's copy, and a plan that lies outside the workspace."""
        if self._original is None:
            return
        steps = list(done)
        _write(self._copy, tick(self._copy.read_bytes(), *steps))
        writable = not self.relative and os.access(self._original.parent, os.W_OK)
        if writable and (content := _read(self._original)) is not None:
            _write(self._original, tick(content, *steps))

    def _in(self, folder: Path) -> Path:
        """The plan's path in `folder`.

        It refuses a link, by which a contained worker could reach out.
        """
        path, top = folder / self.relative, os.path.realpath(folder)
        if not Path(os.path.realpath(path)).is_relative_to(top):
            raise TermdeckError(f"the plan {path} now leads out of the workspace; remove the link")
        return path


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _write(path: Path, content: bytes) -> None:
    if _read(path) != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, content)
