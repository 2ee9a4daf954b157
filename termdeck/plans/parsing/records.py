"""Steps that a file keeps as data, with a field that says which are done."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import field
from heapq import heappop, heappush

from termdeck.core.dataclass import dataclass
from termdeck.core.text import one_line
from termdeck.plans.model import Dialect, PlanProblem, Step
from termdeck.plans.parsing.blocks import MarkdownBlock
from termdeck.plans.parsing.marks import read_marks, safe_id, words_of
from termdeck.plans.parsing.order import PlacedStep
from termdeck.plans.parsing.source import PlanError


@dataclass(frozen=True)
class StepRecord:
    line: int
    name: str
    """Its id as written, or ""."""
    text: str
    done: bool
    tick: tuple[int, int, str]
    """The span of the file's text to replace when it is done, and what with."""
    detail: str = ""
    criteria: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()

    @property
    def words(self) -> str:
        return words_of(self.text.strip().partition("\n")[0])

    @property
    def title(self) -> str:
        return one_line(self.words)


@dataclass
class RecordedPlan:
    dialect: Dialect
    title: str
    summary: str
    records: list[StepRecord]
    body: str = ""
    """The markdown around the records, on its own lines of the file."""
    warnings: list[PlanProblem] = field(default_factory=list)


def line_at(text: str, index: int) -> int:
    return (text.count("\n", 0, index) or text.count("\r", 0, index)) + 1


def placed_records(plan: RecordedPlan, warnings: list[PlanProblem]) -> Iterator[PlacedStep]:
    """The records as steps that run one by one, as in the programs that write these files."""
    lines: dict[str, int] = {}
    for number, record in enumerate(_needs_first(plan.records, warnings), 1):
        coordinate = f"s1.{number}"
        name = safe_id(record.name) or coordinate
        if first := lines.get(name.lower()):
            told = f"the id `{name}` is already used on line {first}; give each step its own"
            raise PlanError(PlanProblem(record.line, told))
        if not record.title:
            raise PlanError(PlanProblem(record.line, "this step is empty; say what to do"))
        lines[name.lower()] = record.line
        said = "\n".join((record.text, record.detail, *record.criteria)).split("\n")
        blocks = [MarkdownBlock("paragraph", record.line - 1, record.line, one) for one in said]
        marks = read_marks(blocks, warnings)
        whole = record.title == record.words and "\n" not in record.text.strip()
        step = Step(
            id=name,
            coordinate=coordinate,
            title=record.title,
            detail="\n\n".join(filter(None, ("" if whole else record.text.strip(), record.detail))),
            done=record.done,
            checks=marks.checks,
            files=marks.files,
            gate=marks.gate,
            line=record.line,
            boxes=() if record.done else (record.line,),
            criteria=record.criteria,
            ticked_as=plan.dialect,
        )
        yield PlacedStep(step, False, None)


def _needs_first(records: Sequence[StepRecord], warnings: list[PlanProblem]) -> list[StepRecord]:
    """The records in their own order, except that each comes after those that it needs."""
    places = {record.name.lower(): place for place, record in enumerate(records)}
    missing = [0] * len(records)
    followers: list[list[int]] = [[] for _ in records]
    for place, record in enumerate(records):
        for name in dict.fromkeys(record.needs):
            if (needed := places.get(name.lower())) is None:
                told = f"it depends on `{one_line(name)}`, which is not among the steps"
                warnings.append(PlanProblem(record.line, told))
            else:
                missing[place] += 1
                followers[needed].append(place)
    ready = [place for place, count in enumerate(missing) if not count]
    in_order = []
    while ready:
        in_order.append(records[place := heappop(ready)])
        for follower in followers[place]:
            missing[follower] -= 1
            if not missing[follower]:
                heappush(ready, follower)
    for record in (record for record, count in zip(records, missing, strict=True) if count):
        told = f"the dependencies of `{one_line(record.name)}` form a cycle; take one out"
        raise PlanError(PlanProblem(record.line, told))
    return in_order


def record_of(step: Step, records: Sequence[StepRecord]) -> StepRecord | None:
    """Find `step` in a file that may have been edited. In doubt it is None."""
    named = [one for one in records if safe_id(one.name) == step.id]
    titled = named or [one for one in records if not safe_id(one.name) and one.title == step.title]
    placed = titled if len(titled) == 1 else [one for one in titled if one.line == step.line]
    return placed[0] if len(placed) == 1 else None


def with_ticks(text: str, records: Iterable[StepRecord]) -> str:
    for start, end, written in sorted({one.tick for one in records if not one.done}, reverse=True):
        text = f"{text[:start]}{written}{text[end:]}"
    return text
