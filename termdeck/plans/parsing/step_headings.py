"""Find the headings that are an outline's steps: `Step 1`, `Phase 2` or `3.`.

A document may hold several such series, such as numbered findings and then numbered changes, or
numbered chapters with phases in one of them. Only one kind of series is the work.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from termdeck.core.dataclass import dataclass
from termdeck.plans.model import PlanProblem
from termdeck.plans.parsing.outline import Outline, Section
from termdeck.plans.parsing.wording import NEVER_STEPS, purpose_of, share_of_orders

_WORDS = (
    "step|phase|stage|milestone|part|sprint|slice|commit|pr|change|fix|fase|paso|passo|etapa|"
    "[ée]tape|schritt|шаг|этап|фаза|阶段|步骤|ステップ|フェーズ"
)
_LEAD = r"(?:\[[ xX]\] |[^\w`]){0,8}"
_GAP = r"[*_ ]*[-:.)—–：、]*(?:\*\* )?"
_WIDEST_GAP = 10
NAMED = re.compile(
    rf"{_LEAD}(?P<word>{_WORDS}) ?#?(?P<number>\d{{1,4}}(?:\.\d{{1,3}}){{0,3}}[a-z]?(?![a-z\d])|"
    r"(?<= )(?:[a-z]\d?|[ivx]{2,4}|one|two|three|four|five|six|seven|eight|nine|ten)"
    rf"(?= ?[:.)—–]| -|$)|[一二三四五六七八九十]+){_GAP}(?P<title>.*)",
    re.I,
)
_AFTER_NUMBER = (
    rf"(?:\.\d{{1,2}}){{0,2}}[a-z]?)(?:\\?[.):](?!\d)|\ufe0f?\u20e3|、|(?= ))"
    rf"{_GAP}(?P<title>.*[^\W\d].*)"
)
NUMBERED = re.compile(rf"{_LEAD}(?P<word>)(?P<number>\d{{1,2}}{_AFTER_NUMBER}", re.I)
NUMBERED_HIGH = re.compile(rf"{_LEAD}(?P<word>)(?P<number>\d{{1,4}}{_AFTER_NUMBER}", re.I)
"""Like `NUMBERED`, but it also takes numbers above 99, which only a long plan reaches."""


@dataclass(frozen=True)
class StepHeading:
    section: Section
    word: str
    """Such as `phase`; "" for a bare number."""
    number: str
    title: str

    @property
    def place(self) -> list[int]:
        return [int(part) for part in re.findall(r"\d+", self.number)]


def step_headings(outline: Outline, warnings: list[PlanProblem]) -> list[StepHeading]:
    every = _counted(_matching(outline, NAMED), usual=999)
    named = _outermost(_outside_asides(every))
    named = named or _outermost(one for one in every if not _above(one) & {*NEVER_STEPS, "tests"})
    named = _without_mentions(named)
    inside = {one.section for one in named}
    numbered = [one for one in numbered_headings(outline) if inside.isdisjoint(one.section.path())]
    unread: list[PlanProblem] = []
    series = _series_of_work(_outside_asides(numbered), unread)
    if named and not _only_divides(named, series):
        chosen = named
        passed = [one for one in series if _reads_as_work(one)]
        told = f"these numbered headings are read as context; the steps are the `{named[0].word}`s"
        warnings += (PlanProblem(one[0].section.heading.start + 1, told) for one in passed)
    else:
        warnings += unread
        chosen = [one for run in series for one in run if not _is_aside(one, warnings)]
    return chosen


def numbered_headings(outline: Outline) -> list[StepHeading]:
    return _counted(_matching(outline, NUMBERED_HIGH), usual=99)


def _counted(headings: Iterable[StepHeading], usual: int) -> list[StepHeading]:
    """Drop headings whose number is above `usual`, unless the count leads up to it.

    Such a number is more often a year or a status code.
    """
    kept, highest = [], 0
    for one in headings:
        number = max(one.place[:1], default=0)
        if number <= max(usual, highest + _WIDEST_GAP):
            kept.append(one)
            highest = max(highest, number)
    return kept


def _matching(outline: Outline, pattern: re.Pattern[str]) -> list[StepHeading]:
    found = ((one, pattern.fullmatch(one.heading.text[:1000])) for one in outline.sections)
    return [
        StepHeading(section, match["word"].lower(), match["number"].lower(), match["title"])
        for section, match in found
        if match and not (outline.is_title(section) and _titles_more(section))
    ]


def _titles_more(section: Section) -> bool:
    return bool(section.children or section.items)


def _outermost(headings: Iterable[StepHeading]) -> list[StepHeading]:
    kept: list[StepHeading] = []
    for one in headings:
        if not (kept and kept[-1].section in one.section.path()):
            kept.append(one)
    return kept


def _without_mentions(named: Sequence[StepHeading]) -> list[StepHeading]:
    """Drop a lone heading such as `Phase 1 rules`, if another chapter has the real `Phase 1`."""
    runs = [list(run) for _, run in groupby(named, lambda one: one.section.parent)]
    firsts = {(run[0].word, run[0].number) for run in runs if len(run) > 2}
    lone = {run[0] for run in runs if len(run) == 1 and not _reads_as_work(run)}
    return [one for one in named if not (one in lone and (one.word, one.number) in firsts)]


def _above(heading: StepHeading) -> set[str]:
    return {heading.section.parent.purpose} if heading.section.parent else set()


def _outside_asides(headings: Iterable[StepHeading]) -> list[StepHeading]:
    """Drop the headings under one such as `Testing`, unless they continue the steps' numbering."""
    kept: list[StepHeading] = []
    for one in headings:
        last = kept[-1] if kept else one
        following = [number + 1 for number in last.place[:1]]
        counts_on = one.word == last.word and one.place == following and last is not one
        if _above(one) <= {"", "work"} or (counts_on and not _above(one) & {"files", "risks"}):
            kept.append(one)
    return kept


def _series_of_work(
    numbered: Sequence[StepHeading], warnings: list[PlanProblem]
) -> list[list[StepHeading]]:
    """The series that are work. A series is the numbered headings that share one parent."""
    # In `3. Implementation`, over `3.1` and `3.2`, the chapter is not a step, and its parts are.
    chapters = {one.section for one in numbered if purpose_of(one.title) == "work"}
    within = [one for one in numbered if one.section.parent in chapters]
    outermost = _outermost(within or numbered)
    if not (len(outermost) > 1 or any(one.number == "1" for one in outermost)):
        return []
    if len(outermost[0].place) > 1 and outermost[0].place > outermost[-1].place:
        return []  # Versions in a changelog count down.
    series = [list(run) for _, run in groupby(outermost, lambda one: one.section.parent)]
    if not any(map(_reads_as_work, series)):
        return series
    kept: list[list[StepHeading]] = []
    declared = any(_above(run[0]) == {"work"} for run in series)
    for run in series:
        goes_on = kept and run[0].place > kept[-1][-1].place
        if goes_on or _reads_as_work(run) or not declared:
            kept.append(run)
        else:
            told = "these numbered headings are read as context; call each `Step N` if it is one"
            warnings.append(PlanProblem(run[0].section.heading.start + 1, told))
    return kept


def _reads_as_work(series: Sequence[StepHeading]) -> bool:
    return _above(series[0]) == {"work"} or share_of_orders(one.title for one in series) >= 0.5


def _only_divides(named: Sequence[StepHeading], series: Sequence[list[StepHeading]]) -> bool:
    """Whether every `Step N` is the detail of a numbered heading that is work itself."""
    work = {
        one.section
        for run in series
        if _reads_as_work(run)
        for one in run
        if purpose_of(one.title) != "work"
    }
    return all(not work.isdisjoint(one.section.path()) for one in named)


def _is_aside(heading: StepHeading, warnings: list[PlanProblem]) -> bool:
    """Whether it is no step.

    `2. Context` is a chapter, except under `Changes`, where it is work.
    """
    purpose, title = purpose_of(heading.title), heading.title.lower()
    checking = purpose in ("criteria", "manual") and "verif" in title
    aside = (purpose in NEVER_STEPS and not checking) or (
        purpose == "notes" and _above(heading) != {"work"}
    )
    if aside:
        told = "this numbered heading is not read as a step; call it `Step N` if it is one"
        warnings.append(PlanProblem(heading.section.heading.start + 1, told))
    return aside
