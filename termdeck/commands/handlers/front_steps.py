from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from termdeck.checkpoints.diffs import Diffs
from termdeck.commands.context import Context
from termdeck.commands.handlers.checkpoint_reverts import last_turn, propose, working_sessions
from termdeck.commands.handlers.checkpoints import chosen_history
from termdeck.commands.revert_words import proposal_lines, proposal_title, unclear_question

_FIRST_LINES = 200


def checkpoint_coverage(context: Context, **where: str | None) -> dict[str, object]:
    with chosen_history(context, **where) as history:
        return {"workspace": str(history.root), "skipped": history.skip_reason()}


def checkpoint_news(context: Context, **where: str | None) -> list[dict[str, str]]:
    with chosen_history(context, **where) as history:
        diff = Diffs(history).since_seen()
        patches = [{"patch": patch} for patch in diff.patches()]
        Diffs(history).mark_seen(diff)
        return patches


def checkpoint_working(context: Context, checkpoint: str | None, **where: str | None) -> list[str]:
    with chosen_history(context, **where) as history:
        if checkpoint is not None:
            history.resolve(checkpoint)  # A mistyped name is refused before any waiting.
        return working_sessions(context, history)


def checkpoint_preview(
    context: Context,
    checkpoint: str | None,
    diff: str | None,
    session: str | None,
    workspace: str | None,
    **asked: Any,
) -> dict[str, object]:
    with chosen_history(context, session, workspace) as history:
        checkpoint = last_turn(history, session) if checkpoint is None else checkpoint
        proposal = propose(context, history, checkpoint, **asked)
        whole = proposal.preview.diff
        unclear = {str(history.root / one.path): one for one in proposal.preview.unclear}
        patches = (replace(whole, changes=(unclear[diff],)) if diff in unclear else whole).patches()
        return {
            "checkpoint": checkpoint,
            "token": proposal.token if proposal else None,
            "title": proposal_title(proposal),
            "lines": ["".join(text for _, text in line) for line in proposal_lines(proposal)],
            "questions": {path: unclear_question(proposal, one) for path, one in unclear.items()},
            "patches": list(patches if diff else _first(patches)),
        }


def _first(patches: Iterable[str]) -> Iterator[str]:
    lines = 0
    for patch in patches:
        yield patch
        if (lines := lines + patch.count("\n")) > _FIRST_LINES:
            return


def worktree_show(context: Context, worktree: str | None) -> dict[str, object]:
    from termdeck.commands.handlers.worktrees import describe, named

    return describe(named(context, worktree))


def project_proposal(context: Context, cwd: str | None) -> dict[str, object]:
    from termdeck.agents.catalogue import load_profiles
    from termdeck.workspace.projects.registry import main_database, register_project
    from termdeck.workspace.projects.suggestions import proposal

    agents = list(load_profiles(context.settings))
    with main_database(context.paths) as database:
        project = register_project(database, Path(context.cwd, cwd or ""))
    return {"name": project.name, "agents": agents, **asdict(proposal(project))}
