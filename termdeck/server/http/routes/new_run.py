"""Starting a run. The request takes every argument of `plan run`, and RalphTerm's names too."""

import asyncio
import os
from dataclasses import replace

from termdeck.commands.declaration import Command, flag, option
from termdeck.core.errors import UsageError
from termdeck.core.text import one_line
from termdeck.plans.runs import Runs
from termdeck.plans.status import overview
from termdeck.server.http.caller import HttpCaller
from termdeck.server.http.route import Json, Route
from termdeck.server.http.run_records import RecordedRuns, described
from termdeck.server.http.run_schema import RUN_SCHEMA

_RALPHTERM = (
    option("repo_path", "", "The project's folder.", "path"),
    option("plan_path", "", "As `file`, but the run works in place by default.", "path"),
    option("workspace_id", "", "Any name: work on a new branch, in a worktree, not in place."),
    option("review_agent", "", "As `reviewer`."),
    flag("require_review", "True refuses to start without a reviewer. False is `no_review`."),
    option("max_review_retries", "", "One less than `attempts`.", "int"),
    option("agent_timeout_ms", "", "As `max_time`, in milliseconds.", "int"),
)
_SAME = {
    "plan_path": "file",
    "review_agent": "reviewer",
    "max_review_retries": "attempts",
    "agent_timeout_ms": "max_time",
}


def new_run_route(plan_run: Command) -> Route:
    return Route(
        "POST",
        "/v1/runs",
        "Start a run.",
        _create,
        (*plan_run.params, *_RALPHTERM),
        failure=400,
        schema=RUN_SCHEMA,
        null_if_absent=("in_place", "require_review"),
    )


async def _create(caller: HttpCaller) -> Json:
    recorded, asked = caller.deck.part(RecordedRuns), _as_plan_run(caller.arguments)
    plan = asked["file"] or ""
    if not plan and asked["goal"] is None:
        if asked["agent"] or asked["agent_command"] or asked["dry_run"]:
            raise UsageError("there is nothing to run; give `plan_path`, `file` or `goal`")
        return (await recorded.add(None, {})).described()
    beside_plan = os.path.dirname(plan) if plan.startswith(("/", "~")) else "."
    folder = caller.path(caller.arguments["repo_path"] or beside_plan)
    if not await asyncio.to_thread(os.path.isdir, folder):
        raise UsageError(f"{one_line(folder)} is no folder; check `repo_path` and `plan_path`")
    result = await replace(caller, folder=folder).run("plan run", **asked)
    if asked["dry_run"]:
        return (await recorded.add(plan or None, result)).described()
    run = await caller.deck.part(Runs).fetch(result["id"])
    return described(overview(run), run) | {"warnings": result["warnings"]}


def _as_plan_run(given: Json) -> Json:
    for theirs, ours in _SAME.items():
        if given[theirs] is not None and given[ours] is not None:
            raise UsageError(f"give `{theirs}` or `{ours}`, not both")
    if given["workspace_id"] and given["in_place"]:
        raise UsageError("give `workspace_id` or `in_place`, not both")
    asked = {name: given[name] for name in given.keys() - {one.name for one in _RALPHTERM}}
    asked["file"] = given["plan_path"] or given["file"]
    asked["reviewer"] = given["review_agent"] or given["reviewer"]
    if (retries := given["max_review_retries"]) is not None:
        if not 0 <= retries < 100:
            raise UsageError("`max_review_retries` takes a number from 0 to 99")
        asked["attempts"] = retries + 1
    if (milliseconds := given["agent_timeout_ms"]) is not None:
        if milliseconds <= 0:
            raise UsageError("`agent_timeout_ms` takes a number above 0")
        asked["max_time"] = milliseconds / 1000
    if given["in_place"] is None:
        asked["in_place"] = bool(given["plan_path"] and not given["workspace_id"])
    if not (asked["reviewer"] or asked["review_command"]):
        if given["require_review"]:
            raise UsageError("`require_review` needs `review_agent` or `review_command`")
        asked["no_review"] |= given["require_review"] is False
    return asked
