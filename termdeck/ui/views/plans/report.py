"""A run's report: its doubts, then each step's report, time and cost."""

from collections.abc import Hashable, Iterator
from itertools import chain, islice

from termdeck.core.run import Run, StepRun
from termdeck.core.text import plural
from termdeck.plans.report.contents import Json, facts_of, report_head, step_report
from termdeck.plans.report.doubts import GRAVE
from termdeck.plans.runs import RunChanged
from termdeck.ui.client import Client
from termdeck.ui.text.blocks import indented
from termdeck.ui.text.markdown import markdown_lines
from termdeck.ui.text.spans import Line, wrap
from termdeck.ui.views.page import Page, title_bar
from termdeck.ui.views.plans import badges

_WIDEST = 120
_ALIGNED_FROM = 60
_LONGEST_REPORT = 200
_ALL_REPORTS = 100_000
"""The steps' reports share this many characters. A step's evidence shows its whole report."""
_MARGIN = ("text", "  ")
_RULE = ("border", "  │ ")


class ReportView(Page):
    def __init__(self, client: Client, run: Run) -> None:
        super().__init__(client, "", self._rows)
        self._run = run
        self._laid_out: dict[Hashable, list[Line]] = {}
        self.listen(RunChanged, self._changed)

    def _rows(self, width: int) -> list[Line]:
        """Only steps that have changed are laid out again, or a long run would hold the loop."""
        run, width, before = self._run, min(width, _WIDEST), self._laid_out
        self._laid_out = {}
        for step in run.steps:
            key = (width, step.id, step.title, step.label, step.activity, len(step.attempts))
            if step.lane is not None:
                self._laid_out[step.id] = [*_step(run, step, width)]
            else:
                self._laid_out[key] = before.get(key) or [*_step(run, step, width)]
        return [[], *_head(run, width), *chain.from_iterable(self._laid_out.values())]

    def _changed(self, event: RunChanged) -> None:
        if event.run is self._run:
            self.refresh()
            self.client.redraw()

    def title_line(self, width: int, place: str) -> Line:
        badge = badges.run_badge(self._run)
        title = [("muted", f"Runs › {self._run.title} › "), ("heading", "Report")]
        return title_bar(
            title, [("muted", place), (badge.role, f" {badge.shape} {badge.word}")], width
        )


def report_rows(run: Run, width: int) -> Iterator[Line]:
    """Lazy, so that a preview costs the same for any number of steps."""
    yield from _head(run, width)
    for step in run.steps:
        yield from _step(run, step, width)


def _head(run: Run, width: int) -> Iterator[Line]:
    head = report_head(run)
    first, *figures = head["totals"]
    yield from wrap([("strong", first), *(("muted", f" · {one}") for one in figures)], width)
    if head["stopped_by"]:
        yield from wrap([("warning", head["stopped_by"])], width)
    if head["pull_request"]:
        yield from wrap([("muted", "Pull request "), ("text", head["pull_request"])], width)
    yield []
    yield from _doubts(head["doubts"], width)
    if head["changes"]:
        yield from ([], [("heading", "CHANGED DURING THE RUN")])
        for change in head["changes"]:
            yield from indented(wrap([("text", change)], width - 2), ("muted", "• "))
    yield from ([], [("heading", "STEPS")])


def _step(run: Run, state: StepRun, width: int) -> Iterator[Line]:
    step, badge = step_report(run, state, _ALL_REPORTS // len(run.steps)), badges.step_badge(state)
    title = wrap([("muted", f"{step['id']}  "), ("strong", step["title"])], width - 2)
    yield from indented(title, (badge.role, f"{badge.shape} "))
    facts = [(badge.role, step["state"]), *(("muted", f" · {one}") for one in facts_of(step))]
    yield from indented(wrap(facts, width - 2), _MARGIN)
    if step["why"]:
        yield from indented(wrap([("text", step["why"])], width - 2), _MARGIN)
    for line in step["output"]:
        yield from indented(wrap([("muted", line)], width - 2), _MARGIN)
    if step["report"]:
        said = islice(markdown_lines(step["report"], max(2, width - 4)), _LONGEST_REPORT)
        yield from indented(said, _RULE, _RULE)
    yield []


def _doubts(doubts: list[Json], width: int) -> Iterator[Line]:
    if not doubts:
        yield [("ok", "NO DOUBTS")]
        return
    yield [("heading", plural(len(doubts), "doubt").upper())]
    kinds, ids = (max(len(one[key]) for one in doubts) for key in ("kind", "step"))
    for doubt in doubts:
        role = "error" if doubt["kind"] in GRAVE else "warning"
        lead = [(role, f"{doubt['kind']:{kinds}}  "), ("muted", f"{doubt['step']:{ids}}  ")]
        indent = kinds + ids + 4 if width >= _ALIGNED_FROM else 2
        lines = [*wrap([("text", doubt["text"])], width - indent)]
        if doubt["options"]:
            lines += wrap([("muted", "allowed by "), ("code", doubt["options"])], width - indent)
        yield [*lead, *lines.pop(0)] if width >= _ALIGNED_FROM else lead
        yield from ([("text", " " * indent), *line] for line in lines)
