"""Why a step counts as done, or does not."""

import time
from collections.abc import Iterator
from itertools import islice

from termdeck.core.run import Attempt, CheckResult, Evidence, Review, Run, StepRun
from termdeck.core.text import age, listed, one_line
from termdeck.plans.denials import denials_of
from termdeck.plans.driver.roles import checks_for
from termdeck.plans.model import Plan
from termdeck.ui.text.blocks import indented, verbatim
from termdeck.ui.text.markdown import markdown_lines
from termdeck.ui.text.spans import Line, wrap
from termdeck.ui.views.plans.badges import UNVERIFIED, spend, step_badge

_LONGEST_TEXT = 400
_FILES_SHOWN = 40
_MARGIN = ("text", "  ")
_RULE = ("border", "  │ ")


def evidence_lines(run: Run, plan: Plan, step: StepRun, width: int) -> Iterator[Line]:
    """Lazy. The latest attempt comes first, then the earlier ones, then the step's text."""
    planned, badge = plan.by_id[step.id], step_badge(step)
    state = [(badge.role, f"{badge.shape} {badge.word}"), ("strong", f"  {step.title}")]
    yield from wrap(state, width)
    if badge is UNVERIFIED:
        yield from _field("Why", step.verdict or "no check or reviewer passed it", width, "warning")
    elif step.verified and step.verdict:
        yield from _field("Why", step.verdict, width)
    elif step.ticked:
        yield from _sentence("muted", "It was ticked or merged before this run.", width)
    elif step.activity not in ("", badge.word) and not (step.verified or _repeats_failure(step)):
        yield from _sentence("muted", step.activity, width)
    for denial in denials_of(step):
        yield from _field("Denied", denial.what, width, "warning")
        yield from indented(_field("allowed by", denial.cure, width - 2, "code"), _MARGIN)
    for attempt in reversed(step.attempts):
        yield []
        yield from _attempt(attempt, width)
    if not step.attempts and not step.ticked:
        yield []
        if planned.gate and not (step.approved or step.activity):
            yield from _sentence("warning", "It starts only once you approve it.", width)
        if planned.after:
            yield from _field("After", ", ".join(planned.after[:_FILES_SHOWN]), width)
        checks = checks_for(planned, plan, run.options)
        for check in checks:
            yield from _field("Check", check, width, "code")
        if not checks:
            fate = "it will be unverified" if run.options.no_review else "a reviewer decides"
            yield from _field("Check", f"none, so {fate}", width)
    if planned.detail:
        yield from ([], [("heading", "The step")])
        yield from _markdown(planned.detail, width)


def _repeats_failure(step: StepRun) -> bool:
    failure = step.attempts[-1].failure if step.attempts else ""
    return step.activity == one_line(failure.partition("\n")[0])


def _sentence(role: str, text: str, width: int) -> Iterator[Line]:
    return wrap([(role, one_line(text, 1000))], width)


def _field(name: str, text: str, width: int, role: str = "text") -> Iterator[Line]:
    return indented(_sentence(role, text, width - len(name) - 1), ("muted", f"{name} "))


def _markdown(text: str, width: int) -> Iterator[Line]:
    return indented(islice(markdown_lines(text, max(2, width - 2)), _LONGEST_TEXT), _MARGIN)


def _quoted(text: str, width: int) -> Iterator[Line]:
    lines = verbatim(text.strip("\n"), "muted", width - 4)
    return indented(islice(lines, _LONGEST_TEXT), _RULE, _RULE)


def _attempt(attempt: Attempt, width: int) -> Iterator[Line]:
    outcome, evidence = attempt.outcome, attempt.evidence
    facts = [
        one_line(attempt.agent, 30),
        age((attempt.ended_at or time.time()) - attempt.started_at),
        spend(attempt),
        outcome.ending if outcome else "",
        "" if attempt.counted else "not counted",
    ]
    told = " · ".join(filter(None, facts))
    yield from wrap([("heading", f"Attempt {attempt.number}"), ("muted", f"  {told}")], width)
    verdicts: list[CheckResult | Review] = [*evidence.checks, *evidence.reviews] if evidence else []
    if attempt.failure and all(verdict.passed for verdict in verdicts):
        summary, _, rest = attempt.failure.partition("\n")
        yield from indented(_sentence("error", summary, width - 2), _MARGIN)
        yield from _quoted(rest, width)
    if evidence:
        yield from indented(_evidence(evidence, width - 2), _MARGIN)
    if outcome:
        for text in outcome.decisions:
            yield from indented(_field("Decided", text, width - 2), _MARGIN)
        if outcome.report:
            yield [_MARGIN, ("muted", "The worker says")]
            yield from indented(_markdown(outcome.report, width - 2), _MARGIN)


def _evidence(evidence: Evidence, width: int) -> Iterator[Line]:
    for check in evidence.checks:
        yield from _check(check, width)
    for doubt in evidence.doubts or ():
        yield from indented(_sentence("text", doubt.text, width - 2), ("warning", "? "))
    for review in evidence.reviews:
        word = {True: "passed it", False: "refused it", None: "gave no verdict"}[review.passed]
        told = f"the reviewer ({one_line(review.reviewer, 30)}) {word}"
        yield from indented(_sentence("text", told, width - 2), _mark(bool(review.passed)))
        if not review.passed:
            yield from _quoted(review.text, width)
    if evidence.plan_edited:
        yield from _sentence("warning", "The worker edited the plan; that was undone.", width)
    for name, role, paths in (
        ("Conflicts in", "error", evidence.conflicts),
        ("Not committed, since it changed your own lines in", "warning", evidence.entangled),
        ("Changed tests or build files", "warning", evidence.sensitive),
        ("Ignored by git, so not committed", "warning", evidence.ignored),
        ("Rewritten by a check, and checked again", "muted", evidence.amended or []),
        ("Changed", "muted", evidence.changed),
    ):
        if paths:
            names = one_line(listed(paths, _FILES_SHOWN), 4000)
            yield from wrap([(role, f"{name} "), ("text", names)], width)


def _mark(passed: bool) -> tuple[str, str]:
    return ("ok", "✓ ") if passed else ("error", "✗ ")


def _check(check: CheckResult, width: int) -> Iterator[Line]:
    notes = [f"exit {check.exit_code}"] if check.exit_code else []
    notes += ["after merging"] if check.merged_onto else []
    line = [("code", one_line(check.command, 1000)), ("muted", f"  {', '.join(notes)}".rstrip())]
    yield from indented(wrap(line, width - 2), _mark(check.passed))
    if not check.passed:
        yield from _quoted(check.output, width)
