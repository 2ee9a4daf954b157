"""Read a run's plan again, and tell the user's edits from a worker's. Every call blocks."""

import hashlib
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.files import replace_file
from termdeck.core.run import Attempt, Run
from termdeck.plans.folder import RunFolder
from termdeck.plans.model import Plan
from termdeck.plans.parsing.plan import read_plan
from termdeck.plans.parsing.source import SIZE_LIMIT
from termdeck.plans.parsing.ticking import only_ticks_differ
from termdeck.plans.sites.plan_file import plan_path_in
from termdeck.workspace.commits import current_branch


@dataclass(frozen=True)
class EditedPlan:
    path: Path
    content: bytes
    plan: Plan
    digest: str
    doubt: str
    """Why the edits may not be the user's, or may not be meant for this run; or ""."""
    exposed: Plan | None
    """The plan as it was when an attempt ended. Edits that it has already may be the worker's."""


def digest_of(plan_file: str, plan_config: str) -> str:
    contents = (_read(Path(name)) or b"" for name in (plan_file, plan_config) if name)
    return hashlib.sha256(b"\0".join(contents)).hexdigest()


def note_exposure(run: Run, attempt: Attempt, folder: RunFolder) -> None:
    """Keep a plan that was written during an attempt, since a later save would hide that."""
    path = Path(run.plan_file)
    if run.plan_file and _changed_at(path) >= attempt.started_at and (content := _read(path)):
        replace_file(folder.exposed_plan, content)


def edited_plan(
    run: Run, plan: Plan, folder: RunFolder, config: str, dialect: str
) -> EditedPlan | None:
    """Read the edited plan, or return None. `config` and `dialect` come from the command."""
    original, plan_config = Path(run.plan_file), config or run.plan_config
    digest, copy = digest_of(run.plan_file, plan_config), _read(folder.plan) or b""
    if (content := _read(original)) is None:
        edited = False
    elif run.plan_digest:
        edited = digest != run.plan_digest
    else:
        edited = not only_ticks_differ(content, copy)
    path = _edited_in_worktree(run, copy)
    if path and edited and not only_ticks_differ(content or b"", _read(path) or b""):
        cure = f"keep your edits in the first, and copy {folder.plan} over the second"
        raise TermdeckError(f"both {original} and {path} have been edited; {cure}")
    if not (edited or path or config or dialect):
        return None
    path = path or (original if edited else folder.plan)

    def read(file: Path) -> Plan:
        overrides = Path(plan_config) if plan_config else None
        found = read_plan(file, overrides, dialect or run.options.dialect or plan.dialect)
        # A plan with no title is named after its file, and the run's copies have other names.
        return replace(found, title=plan.title) if found.title == file.stem else found

    exposed = None
    if folder.exposed_plan.exists():
        with suppress(TermdeckError):
            exposed = read(folder.exposed_plan)
    content, doubt = _read(path) or b"", _doubt(run, path, folder, "" if config else plan_config)
    return EditedPlan(path, content, read(path), digest, doubt, exposed)


def _edited_in_worktree(run: Run, copy: bytes) -> Path | None:
    """The plan in the run's worktree, if it was edited there after the run had stopped."""
    if run.options.in_place or run.ended_at is None or not plan_path_in(run):
        return None
    path = Path(run.folder, plan_path_in(run))
    later = _changed_at(path) > run.ended_at and not path.is_symlink()
    return path if later and _read(path) not in (None, copy) else None


def _doubt(run: Run, path: Path, folder: RunFolder, plan_config: str) -> str:
    if path == Path(run.plan_file) and run.started_on and plan_path_in(run):
        branch = current_branch(Path(run.project))
        if branch != run.started_on:
            return f"your checkout is no longer on {run.started_on}, where the run began"
    attempts = [attempt for step in run.steps for attempt in step.attempts]
    suspects = [(Path(plan_config), attempts)] if plan_config else []
    if path != folder.plan:
        # `note_exposure` has seen to the attempts that were put away.
        suspects.append((path, [step.attempts[-1] for step in run.steps if step.lane is not None]))
    for file, during in suspects:
        at = _changed_at(file)
        if any(one.started_at <= at <= (one.ended_at or run.ended_at or at) for one in during):
            return f"{file.name} was changed while a worker was running"
    return ""


def _changed_at(path: Path) -> float:
    """The inode's time, which no program can set back."""
    try:
        return os.stat(path).st_ctime
    except OSError:
        return 0


def _read(path: Path) -> bytes | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return file.read(SIZE_LIMIT + 1)
