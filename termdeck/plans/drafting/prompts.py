"""What the author and the critic are told, and how their answers are read."""

import re

from termdeck.plans.model import Plan
from termdeck.plans.workers.verdict import FAIL, PASS, verdict_in, without_verdict

_FORMAT = """\
The format is markdown:
- One `# Title`, then a paragraph with what every worker should know.
- `## Headings` run in order. Under each stands one list, with one step per item.
- Bullets run in parallel, so they must not touch the same files. Numbered items run in order.
- A fresh agent does each step, and sees no other step. Indent any detail under the item.
- End each step with a check in backticks: `accept: COMMAND` must exit 0, or `accept-file: PATH`
  must exist. A good check fails before the step and passes after it.
- End a step that is hard to undo with [approval].
- `## Validation Commands` may list, in backticks, commands that must pass after every step."""

_WRAPPED = re.compile(r"^(`{3,}|~{3,})(?:markdown|md)?[ \t]*\n(?=\s*#)(.*)^\1[ \t]*$", re.M | re.S)
_TITLE = re.compile(r"^# ", re.M)


def _quoted(name: str, text: str) -> str:
    return f"<{name}>\n{text.strip()}\n</{name}>"


def author_prompt(goal: str, draft: str, objections: str) -> str:
    parts = [
        "Write a plan for this goal. Read the project in this folder as needed; change nothing.",
        _quoted("goal", goal),
        _FORMAT,
    ]
    if draft:
        parts += ["Improve this draft, and keep what is right in it.", _quoted("draft", draft)]
    if objections:
        parts += ["Put these right.", _quoted("objections", objections)]
    return "\n\n".join([*parts, "Report the whole plan, from its title on, and nothing else."])


def critic_prompt(goal: str, draft: str, plan: Plan) -> str:
    remarks = [str(warning) for warning in plan.warnings]
    unchecked = [step for step in plan.steps if not (step.checks or step.files or plan.checks)]
    remarks += (f"line {step.line}: this step has no check" for step in unchecked)
    return "\n\n".join(
        [
            "Judge whether this plan, done step by step, achieves the whole goal and no more. "
            "Read the project in this folder as needed; change nothing.",
            _quoted("goal", goal),
            _quoted("plan", draft),
            _FORMAT,
            *([_quoted("parser-remarks", "\n".join(remarks))] if remarks else []),
            "Look for missing work, a wrong order, parallel steps that collide, and checks that "
            "cannot fail. Report only what must change, and end with a line that holds one "
            f"word: {PASS} if nothing must, else {FAIL}.",
        ]
    )


def plan_in(report: str) -> str:
    """The plan in a report, without the introduction or the fence that agents like to add."""
    report = report.replace("\r\n", "\n")
    title, wrapped = _TITLE.search(report), _WRAPPED.search(report)
    if wrapped and not (title and title.start() < wrapped.start()):
        report = wrapped[2]
    elif title and not re.search(r"^[ \t]*(?:[-*+#]|\d+\.|```)", report[: title.start()], re.M):
        report = report[title.start() :]
    return f"{report.strip()}\n" if report.strip() else ""


def objections_in(report: str) -> str:
    """The critic's objections. They are empty only if it has explicitly passed the plan."""
    passed, reasons = verdict_in(report), without_verdict(report)
    if passed:
        return ""
    if passed is None:
        return f"The critic gave no verdict. {reasons}".strip()
    return reasons or "The critic refused the plan, and gave no reason."
