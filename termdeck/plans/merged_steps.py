"""Know the steps that an earlier run has done and that were merged. Every call blocks.

Not every step can be ticked, so its commit also names it in a trailer. The record then goes
wherever the work goes: through a rebase, a pull request or a clone, and away with a reset.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from termdeck.plans.model import Plan, Step
from termdeck.plans.repair.revision import waiting_past
from termdeck.plans.step_identity import step_key
from termdeck.workspace.commits import commit_of
from termdeck.workspace.git import Git, split_records

COMMITS_SEARCHED = 10_000

_TRAILER = "Termdeck-Step"
_KEY = re.compile(rf"^[ *]*{_TRAILER}: ([0-9a-f]{{16}})\s*$", re.MULTILINE)
_REVERTED = re.compile(r"^This reverts commit ([0-9a-f]{40,64})(, reversing)?", re.MULTILINE)


def trailers(plan: Plan, steps: Iterable[Step], in_place: bool) -> list[str]:
    """The trailers that name these steps in their commit.

    A step that is ticked in place needs none, and a goal is meant anew each time that it is given.
    """
    named = (step for step in steps if plan.dialect != "goal" and not (in_place and step.boxes))
    return [f"{_TRAILER}: {step_key(plan, step)}" for step in named]


def without_merged(plan: Plan, file: Path, project: Path) -> tuple[Plan, list[str]]:
    """Mark as done the steps that the history names. Returns the plan, and those steps' ids."""
    if not ((project / ".git").exists() and commit_of(project, "HEAD")):
        return plan, []
    # A box is the user's to tick and untick, unless no merge can bring this file its ticks.
    git = Git(project)
    ignored = bool(git.run("check-ignore", "--", str(file), accept=(0, 1, 128)))
    open_steps = [step for step in plan.steps if not step.done and (ignored or not step.boxes)]
    keys = _merged_keys(git) if open_steps else ()
    merged = dict.fromkeys(step.id for step in open_steps if step_key(plan, step) in keys)
    steps = tuple(replace(step, done=True) if step.id in merged else step for step in plan.steps)
    return (waiting_past(replace(plan, steps=steps), ()) if merged else plan), list(merged)


def _merged_keys(git: Git) -> set[str]:
    log = ("log", "-z", "--no-show-signature", "--topo-order", "--format=%H%n%B")
    keys: set[str] = set()
    reverted: set[str] = set()
    # Newest first, so a revert is seen before its commit, and one that was reverted is passed over.
    for record in split_records(git.run(*log, f"--max-count={COMMITS_SEARCHED}", "HEAD", "--")):
        commit, _, message = record.partition("\n")
        if commit in reverted:
            continue
        keys.update(_KEY.findall(message))
        for undone, is_merge in _REVERTED.findall(message):
            reverted.add(undone)
            if is_merge:
                brought = git.line("rev-list", f"{undone}^..{undone}", "--", accept=(0, 128))
                reverted.update(brought.split())
    return keys
