"""From a file, a text or a one-line goal to a `Plan`. Each raises `PlanError` to refuse."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from termdeck.config.files import naming
from termdeck.core.text import one_line
from termdeck.plans.model import Dialect, Plan, PlanProblem, Step
from termdeck.plans.parsing.blocks import MarkdownBlock
from termdeck.plans.parsing.cursor import read_todos
from termdeck.plans.parsing.dialects import FINDERS, LAST_RESORTS, arranged, recognise
from termdeck.plans.parsing.doubt import why_no_plan
from termdeck.plans.parsing.marks import (
    read_marks,
    words_of,
)
from termdeck.plans.parsing.narrative import Narrative, unclosed
from termdeck.plans.parsing.order import PlacedStep, ordered
from termdeck.plans.parsing.outline import Outline
from termdeck.plans.parsing.overrides import Overrides, overrides_for, read_overrides
from termdeck.plans.parsing.prd import read_stories
from termdeck.plans.parsing.records import RecordedPlan, placed_records
from termdeck.plans.parsing.source import (
    PlanError,
    check_step_count,
    fingerprint,
    lines_of,
    read_source,
    refusal,
)
from termdeck.plans.parsing.steps import StepReader, commands_in
from termdeck.plans.parsing.written import WrittenStep

_NO_STEPS = (
    "the plan has no steps; list them under a heading, as `- [ ]` boxes, "
    "or as `### Step 1: TITLE` sections"
)
_SETTLE = (
    "if it is one, add `--dialect heading-groups` to run its list items, "
    "`--dialect checklist` for its boxes, or `--dialect outline` for its headings"
)


def read_plan(path: Path, overrides: Path | None = None, dialect: str = "") -> Plan:
    """`overrides` is a plan config. A `dialect` settles how the file is read. It blocks."""
    changes = read_overrides(overrides) if overrides else {}
    try:
        with naming(overrides):
            plan = parse_plan(read_source(path), changes, dialect)
    except PlanError as error:
        raise PlanError(*error.problems, name=str(path)) from error
    return plan if plan.title else replace(plan, title=one_line(path.stem))


def goal_plan(goal: str) -> Plan:
    """One step. The goal may carry `accept:` checks and a gate, as any step may."""
    text = "\n".join(lines_of(goal)).strip()
    if not one_line(words := words_of(text.partition("\n")[0])):
        raise refusal("the goal is empty; say what should be done")
    warnings: list[PlanProblem] = []
    marks = read_marks([MarkdownBlock("paragraph", -1, 0, text.replace("\n", " "))], warnings)
    title = one_line(words)
    detail = "" if title == words and "\n" not in text else text
    step = Step("s1.1", "s1.1", title, detail, checks=marks.checks, files=marks.files)
    return Plan(title, "goal", (replace(step, gate=marks.gate),), warnings=tuple(warnings))


def parse_plan(text: str, overrides: Overrides | None = None, named: str = "") -> Plan:
    lines_of(text)  # It refuses what is too large, whatever the format.
    recorded = read_stories(text) if named in ("", "prd") else None
    recorded = recorded or (read_todos(text) if named in ("", "cursor") else None)
    if recorded:
        return _recorded_plan(recorded, overrides)
    outline = Outline(text)
    dialect = next((one for one in FINDERS if one == named), None) or recognise(outline)
    if named and named != dialect:
        raise refusal(f"this is no `{one_line(named)}` plan; it reads as `{dialect}`")
    outline = arranged(outline, dialect)
    entries, warnings = _entries(outline, dialect, bool(named))
    narrative = Narrative(outline, entries, dialect)
    reader = StepReader(outline, narrative, entries, fingerprint(text), warnings)
    placed = [reader.read(entry) for entry in entries]
    if reader.problems:
        raise PlanError(*reader.problems)
    return _assembled(outline.title, dialect, placed, narrative, overrides, warnings)


def _entries(
    outline: Outline, dialect: Dialect, settled: bool
) -> tuple[list[WrittenStep], list[PlanProblem]]:
    hidden = list(unclosed(outline))
    warnings = list(hidden)
    entries = list(FINDERS[dialect](outline, warnings))
    if not entries and settled and dialect in LAST_RESORTS:
        entries, warnings = list(LAST_RESORTS[dialect](outline)), hidden
    if not entries:
        told = f"no step is written as `{dialect}` has them" if settled else _NO_STEPS
        if not settled and any(one.items for one in outline.sections if not one.lists_checks):
            told = f"this may be no plan: it has no steps, only lists that are not run; {_SETTLE}"
        if any('"userStories"' in line for line in outline.lines):
            told = "this is not JSON; remove the fence or the comment around its stories"
        raise PlanError(PlanProblem(0, told), *warnings)
    check_step_count(len(entries))
    if not settled and (cause := why_no_plan(outline, dialect, entries)):
        raise refusal(f"this may be no plan: {cause}; {_SETTLE}")
    return entries, warnings


def _recorded_plan(recorded: RecordedPlan, overrides: Overrides | None) -> Plan:
    if not recorded.records:
        raise PlanError(PlanProblem(0, "the plan has no steps to run"), *recorded.warnings)
    outline, warnings = Outline(recorded.body), list(recorded.warnings)
    narrative = Narrative(outline, [], recorded.dialect)
    placed = list(placed_records(recorded, warnings))
    final, marks = placed[-1].step, read_marks(narrative.judged.get(0, ()), warnings)
    final = replace(final, checks=final.checks + marks.checks, files=final.files + marks.files)
    placed[-1] = replace(placed[-1], step=final)
    title = recorded.title or outline.title
    plan = _assembled(title, recorded.dialect, placed, narrative, overrides, warnings)
    return replace(plan, context="\n\n".join(filter(None, (recorded.summary, plan.context))))


def _assembled(
    title: str,
    dialect: Dialect,
    placed: Sequence[PlacedStep],
    narrative: Narrative,
    overrides: Overrides | None,
    warnings: list[PlanProblem],
) -> Plan:
    if overrides:
        placed = _overridden(placed, overrides, warnings)
    steps, checks = ordered(placed), tuple(commands_in(narrative.listing_checks, warnings))
    told, criteria = tuple(sorted({*warnings, *narrative.warnings})), tuple(narrative.criteria)
    return Plan(one_line(title), dialect, steps, checks, narrative.of_plan, told, criteria)


def _overridden(
    placed: Sequence[PlacedStep], overrides: Overrides, warnings: list[PlanProblem]
) -> list[PlacedStep]:
    changes = overrides_for([one.step for one in placed], overrides)
    changed = []
    for one, override in zip(placed, changes, strict=True):
        given = override.given()
        parallel = bool(given.pop("parallel", one.parallel))
        changed.append(PlacedStep(replace(one.step, **given), parallel, one.edges))  # type: ignore[arg-type]
    for place, (one, override) in enumerate(zip(changed, changes, strict=True)):
        neighbours = changed[max(0, place - 1) : place] + changed[place + 1 : place + 2]
        if override.parallel is not None and one.edges and one.edges.after is not None:
            warnings.append(PlanProblem(one.step.line, "its `after` decides, not `parallel`"))
        elif override.parallel and not any(map(one.runs_beside, neighbours)):
            told = f"{one.step.coordinate} still runs alone; make a step next to it parallel too"
            warnings.append(PlanProblem(one.step.line, told))
    return changed
