"""Stored runs. A step is a row of its own, so saving one costs the same in any plan."""

import dataclasses
import types
import typing
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import peewee

from termdeck.core.dataclass import dataclass
from termdeck.core.run import Decision, Run, RunStatus, StepRun
from termdeck.core.secrets import masked, masked_json
from termdeck.store.database import Database, explained, writing
from termdeck.store.fields import JsonField

Json = dict[str, Any]

_WORDS = frozenset(
    {"title", "reason", "agent_command", "review_command", "checks", "activity", "agent", "name"}
    | {"briefing", "report", "problem", "denied", "decisions", "reviewer", "text", "failure"}
    | {"before", "turned", "grounds", "failing", "changes"}
)
_STILL_NEEDED = frozenset({"notes", "default_checks", "allow"})


class RunRow(peewee.Model):
    id = peewee.TextField(primary_key=True)
    project = JsonField()
    created_at = peewee.FloatField()
    open = peewee.BooleanField()
    tokens = peewee.IntegerField()
    cost_usd = peewee.FloatField()
    content = JsonField()

    class Meta:
        table_name = "run"


class PlanRow(peewee.Model):
    run = peewee.TextField(primary_key=True)
    content = JsonField()

    class Meta:
        table_name = "run_plan"


class StepRow(peewee.Model):
    run = peewee.TextField()
    position = peewee.IntegerField()
    content = JsonField()

    class Meta:
        table_name = "run_step"
        primary_key = peewee.CompositeKey("run", "position")


class DecisionRow(peewee.Model):
    id = peewee.AutoField()
    project = JsonField()
    run = peewee.TextField()
    step = peewee.TextField()
    text = JsonField()
    created_at = peewee.FloatField()

    class Meta:
        table_name = "decision"


@dataclass(frozen=True)
class RunChange:
    """A copy of what has changed, to be written in one transaction by another thread."""

    run: Json
    open: bool
    """The run is under way, so a new server has to resume it."""
    steps: Mapping[int, Json]
    decisions: Sequence[Decision] = ()
    plan: Json | None = None
    """With a plan, `steps` must be all of them."""

    @classmethod
    def of(cls, run: Run, steps: Mapping[int, StepRun], open: bool) -> "RunChange":
        copies = {position: asdict(step) for position, step in steps.items()}
        return cls(asdict(replace(run, steps=[])), open, copies)


def save_run(database: Database, change: RunChange) -> None:
    run = recorded_run(change.run)
    steps = {position: recorded_step(step) for position, step in change.steps.items()}
    fields = {name: run[name] for name in ("id", "project", "created_at", "tokens", "cost_usd")}
    fields |= {"open": change.open, "content": run}
    with writing(database):
        upsert = RunRow.insert(fields).on_conflict(conflict_target=[RunRow.id], update=fields)
        upsert.execute(database)
        if change.plan:
            row = PlanRow.insert(run=run["id"], content=change.plan)
            row.on_conflict_replace().execute(database)
            StepRow.delete().where(StepRow.run == run["id"]).execute(database)
        if run["status"] == RunStatus.COMPLETED and not run["plan_file"]:
            goal = masked_json(load_plan(database, run["id"]))
            PlanRow.update(content=goal).where(PlanRow.run == run["id"]).execute(database)
        for position, step in steps.items():
            row = StepRow.insert(run=run["id"], position=position, content=step)
            row.on_conflict_replace().execute(database)
        for decision in change.decisions:
            DecisionRow.insert(asdict(replace(decision, text=masked(decision.text)))).execute(
                database
            )


def recorded_run(run: Json) -> Json:
    """The run with its secrets masked.

    Notes, and commands from the settings, stay unmasked until it is complete, since it needs them.
    """
    done = run["status"] == RunStatus.COMPLETED
    return dict(_with_masked(run, _WORDS | _STILL_NEEDED if done else _WORDS))


def recorded_step(step: Json) -> Json:
    return dict(_with_masked(step, _WORDS))


def _with_masked(value: Any, names: frozenset[str]) -> Any:
    """Mask only the fields with these names, since a masked path or id would break the run."""
    if isinstance(value, list):
        return [_with_masked(one, names) for one in value]
    if not isinstance(value, dict):
        return value
    return {
        name: masked_json(one) if name in names else _with_masked(one, names)
        for name, one in value.items()
    }


def delete_run(database: Database, id: str) -> None:
    """Delete it with its plan and steps. Its decisions stay, as the project's history."""
    with writing(database):
        RunRow.delete().where(RunRow.id == id).execute(database)


def run_ids(
    database: Database,
    workspaces: Sequence[str] | None = None,
    prefix: str = "",
    only_open: bool = False,
    limit: int | None = None,
) -> list[str]:
    """Newest first."""
    query = RunRow.select(RunRow.id).order_by(RunRow.created_at.desc()).limit(limit)
    if workspaces is not None:
        query = query.where(RunRow.project.in_(list(workspaces)))
    if prefix:
        query = query.where(RunRow.id.startswith(prefix))
    if only_open:
        query = query.where(RunRow.open)
    with explained(database):
        return [row.id for row in query.execute(database)]


def load_run(database: Database, id: str) -> Run:
    steps = StepRow.select().where(StepRow.run == id).order_by(StepRow.position)
    with explained(database), database.atomic():
        (row,) = RunRow.select().where(RunRow.id == id).execute(database)
        content = row.content | {"steps": [step.content for step in steps.execute(database)]}
    run: Run = _built(Run, content)
    return run


def load_plan(database: Database, run: str) -> Json:
    with explained(database):
        (row,) = PlanRow.select().where(PlanRow.run == run).execute(database)
    return dict(row.content)


def load_decisions(
    database: Database, workspaces: Sequence[str], limit: int | None = None
) -> list[Decision]:
    """The latest `limit` decisions, oldest first."""
    query = DecisionRow.select().where(DecisionRow.project.in_(list(workspaces)))
    with explained(database):
        rows = list(query.order_by(DecisionRow.id.desc()).limit(limit).execute(database))
    return [Decision(r.project, r.run, r.step, r.text, r.created_at) for r in reversed(rows)]


def _built(kind: Any, value: Any) -> Any:
    """The inverse of `asdict`. A field that was added since keeps its default."""
    if value is None:
        return None
    if isinstance(kind, types.UnionType):
        return _built(typing.get_args(kind)[0], value)
    if typing.get_origin(kind) is list:
        return [_built(typing.get_args(kind)[0], item) for item in value]
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        known = (field for field in dataclasses.fields(kind) if field.name in value)
        return kind(**{field.name: _built(field.type, value[field.name]) for field in known})
    return kind(value)
