"""Runs in RalphTerm's words. A dry run, or one with no plan, is only a record that is kept here."""

import asyncio
import json
import secrets
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from termdeck.core.dataclass import dataclass
from termdeck.core.run import Phase, Run
from termdeck.core.secrets import masked_json
from termdeck.deck.deck import Deck
from termdeck.plans.folder import RunFolder
from termdeck.store.documents import load_document, save_document

_DOCUMENT = "api-runs"
_KEPT = 50
_STATUS_OF = {"completed": "succeeded", "failed": "failed", "canceled": "failed"}
_EVENTS = {
    "attempt-started": "task_started",
    "step-completed": "task_succeeded",
    "step-failed": "task_failed",
    "run-completed": "run_succeeded",
    "run-canceled": "run_cancelled",
}


def stamp(seconds: float) -> str:
    return f"unix-ms:{int(seconds * 1000)}"


@dataclass
class RecordedRun:
    id: str
    created_at: float
    plan_path: str | None
    status: str
    preview: dict[str, Any]

    def described(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "created_at": stamp(self.created_at),
            "plan_path": self.plan_path,
            "phase": "planning" if self.status == "created" else "complete",
            "status": self.status,
        }

    def events(self) -> list[dict[str, Any]]:
        when = stamp(self.created_at)
        statuses = dict.fromkeys(["created", self.status])
        return [{"type": f"run_{one}", "status": one, "timestamp": when} for one in statuses]

    def summary(self) -> str:
        steps = (f"- {step['id']}: {step['title']}\n" for step in self.preview.get("steps", ()))
        return "# Nothing was run\n\n" + "".join(steps)


class RecordedRuns:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._loaded = deck.events.spawn(self._load())

    async def all(self) -> list[RecordedRun]:
        return await asyncio.shield(self._loaded)

    async def add(self, plan_path: str | None, preview: dict[str, Any]) -> RecordedRun:
        status = "succeeded" if preview else "created"
        runs = await self.all()
        run = RecordedRun(
            secrets.token_hex(4), time.time(), plan_path, status, masked_json(preview)
        )
        runs[:] = [*runs, run][-_KEPT:]
        await self.save()
        return run

    async def save(self) -> None:
        await self._deck.store.run(save_document, _DOCUMENT, list(map(asdict, await self.all())))

    async def _load(self) -> list[RecordedRun]:
        return [
            RecordedRun(**one) for one in await self._deck.store.run(load_document, _DOCUMENT) or ()
        ]


def described(overview: dict[str, Any], run: Run | None) -> dict[str, Any]:
    """`overview` is a row of `plan list`. A `run` that is under way tells the phase."""
    status = _STATUS_OF.get(overview["status"], "running")
    if status == "succeeded" and overview["shortfall"]:
        status = "failed"
    doing = {step.attempts[-1].phase for step in run.steps if step.lane is not None} if run else ()
    if status != "running":
        phase = "complete"
    elif Phase.REVIEWING in doing:
        phase = Phase.REVIEWING
    elif Phase.VALIDATING in doing:
        phase = Phase.VALIDATING
    else:
        phase = Phase.EXECUTING if run and any(step.attempts for step in run.steps) else "planning"
    return overview | {
        "created_at": stamp(overview["created_at"]),
        "plan_path": overview["plan"],
        "phase": phase,
        "status": status,
        "state": overview["status"],
    }


def events_of(run: Run, folder: RunFolder) -> list[dict[str, Any]]:
    """It blocks."""
    steps = {step.id: (number, step) for number, step in enumerate(run.steps, 1)}
    events = [{"type": "run_created", "status": "created", "timestamp": stamp(run.created_at)}]
    for line in folder.events.read_bytes().splitlines() if folder.events.exists() else ():
        try:
            logged = json.loads(line)
        except ValueError:  # It is still being written, or a crash cut it short.
            continue
        event = {
            "type": _EVENTS.get(logged["type"], logged["type"].replace("-", "_")),
            "status": _STATUS_OF.get(logged["status"], "running"),
            "timestamp": stamp(logged["timestamp"]),
            "message": logged["message"],
        }
        if event["status"] == "succeeded" and logged.get("shortfall"):
            event["status"] = "failed"
            event["type"] = event["type"].replace("run_succeeded", "run_failed")
        if logged.get("step") in steps:
            number, step = steps[logged["step"]]
            event |= {"task_number": number, "task_title": step.title, "attempt": logged["attempt"]}
            output = folder.path / "steps" / step.id / str(logged["attempt"]) / "output.txt"
            if output.exists():
                event["artifact_path"] = _name(folder, output)
        events.append(event)
    return events


def artifacts(folder: RunFolder) -> dict[str, Path]:
    """It blocks. Workers write in this folder, so a link that leads elsewhere is left out."""
    root = folder.path.resolve()
    return {
        _name(folder, path): path
        for path in sorted(folder.path.rglob("*"))
        if path.is_file() and path.resolve().is_relative_to(root)
    }


def _name(folder: RunFolder, path: Path) -> str:
    """One segment of a URL."""
    return "-".join(path.relative_to(folder.path).parts)
