"""Runs of plans, as RalphTerm's clients ask for them."""

import asyncio
from dataclasses import replace
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.run import Run
from termdeck.plans.folder import RunFolder
from termdeck.plans.runs import Runs
from termdeck.plans.status import details, overview
from termdeck.plans.summary import summary
from termdeck.server.http.caller import HttpCaller
from termdeck.server.http.openapi import array, record
from termdeck.server.http.refusal import Refusal
from termdeck.server.http.route import Json, Route
from termdeck.server.http.run_records import (
    RecordedRun,
    RecordedRuns,
    artifacts,
    described,
    events_of,
)
from termdeck.server.http.run_schema import RUN_SCHEMA, STATUSES


async def _list(caller: HttpCaller) -> list[Json]:
    runs, recorded = caller.deck.part(Runs), await caller.deck.part(RecordedRuns).all()
    rows = [described(one, runs.get(one["id"])) for one in await caller.run("plan list", all=True)]
    rows += (recorded_run.described() for recorded_run in recorded)
    return sorted(rows, key=lambda row: row["created_at"], reverse=True)


async def _found(caller: HttpCaller) -> Run | RecordedRun:
    deck, word = caller.deck, caller.arguments["run"]
    for recorded_run in await deck.part(RecordedRuns).all():
        if recorded_run.id == word:
            return recorded_run
    try:
        id = (
            word if deck.part(Runs).get(word) else (await caller.run("plan status", run=word))["id"]
        )
    except TermdeckError as error:
        raise Refusal(404, str(error)) from error
    return await deck.part(Runs).fetch(id)


def _folder(caller: HttpCaller, run: Run | RecordedRun) -> RunFolder:
    return RunFolder.of(caller.deck.paths, run.id)


def for_known_run(route: Route) -> Route:
    async def answer(caller: HttpCaller) -> object:
        if isinstance(await _found(caller), RecordedRun):
            raise Refusal(409, "this run is only a record, and has no steps")
        return await route.answer(caller)

    return replace(route, answer=answer)


async def _one(caller: HttpCaller) -> Json:
    run = await _found(caller)
    return described(overview(run), run) if isinstance(run, Run) else run.described()


async def _events(caller: HttpCaller) -> list[Json]:
    if isinstance(run := await _found(caller), RecordedRun):
        return run.events()
    return await asyncio.to_thread(events_of, run, _folder(caller, run))


async def _summary(caller: HttpCaller) -> str:
    run = await _found(caller)
    return summary(run, _folder(caller, run)) if isinstance(run, Run) else run.summary()


async def _details(caller: HttpCaller) -> Json:
    if isinstance(run := await _found(caller), RecordedRun):
        return run.preview | run.described()
    return described(details(run, caller.deck.paths), run)


async def _files(caller: HttpCaller) -> dict[str, Path]:
    return await asyncio.to_thread(artifacts, _folder(caller, await _found(caller)))


async def _diff(caller: HttpCaller) -> Path | str:
    return (await _files(caller)).get("diff.patch", "")


async def _progress(caller: HttpCaller) -> list[str]:
    return list(await _files(caller))


async def _artifact(caller: HttpCaller) -> Path:
    if found := (await _files(caller)).get(caller.arguments["artifact"]):
        return found
    raise Refusal(404, "this run has no such artifact; its /progress lists them")


async def _cancel(caller: HttpCaller) -> None:
    if isinstance(run := await _found(caller), Run):
        await caller.run("plan cancel", run=run.id)
    elif run.status == "succeeded":
        raise Refusal(409, f"run {run.id} has succeeded, so there is nothing to cancel")
    else:
        run.status = "failed"
        await caller.deck.part(RecordedRuns).save()


_ONE = "/v1/runs/{run}"
_EVENT = record(type="string", status=STATUSES, timestamp="string")
ROUTES = (
    Route("GET", "/v1/runs", "List the runs, newest first.", _list, schema=array(RUN_SCHEMA)),
    Route("GET", _ONE, "Describe a run.", _one, schema=RUN_SCHEMA),
    Route("GET", f"{_ONE}/events", "List a run's events.", _events, schema=array(_EVENT)),
    Route("GET", f"{_ONE}/summary", "Sum a run up, in markdown.", _summary, text=True),
    Route("GET", f"{_ONE}/summary.json", "Give its evidence.", _details, schema=RUN_SCHEMA),
    Route("GET", f"{_ONE}/diff", "Show what a run has changed.", _diff, text=True),
    Route(
        "GET",
        f"{_ONE}/progress",
        "Name a run's files.",
        _progress,
        schema=array({"type": "string"}),
    ),
    Route("GET", f"{_ONE}/progress/{{artifact}}", "Read one of those.", _artifact, text=True),
    Route("POST", f"{_ONE}/cancel", "End a run's workers.", _cancel, status=202),
)
