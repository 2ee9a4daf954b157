"""The report for other people to read, as the text of a pull request."""

import re
from collections.abc import Iterator

from termdeck.core.run import Run
from termdeck.plans.report.contents import Json, facts_of, report_head, step_report

_MOST_CHARACTERS = 60_000
"""GitHub refuses a pull request whose text has over 65,536 characters."""
_CUT = "\n\n*The report is cut short here.*"
_CODE_OR_MARK = re.compile(r"(?<!`)`[^`]+`(?!`)|(?P<mark>[\\`*_\[\]<>|~&])|(?P<link>[@#])")


def report_markdown(run: Run) -> str:
    """The report without this machine's folders. Workers' reports are cut first to make it fit."""
    room = _MOST_CHARACTERS // 2 // len(run.steps)
    report = report_head(run) | {"steps": [step_report(run, step, room) for step in run.steps]}
    text = "\n".join(_lines(report))
    for folder in (run.folder, run.project):
        text = re.sub(rf"(?<![\w/.]){re.escape(folder)}(?![\w-])", ".", text)
    if len(text) >= _MOST_CHARACTERS:
        text = text[: text.rindex("\n", 0, _MOST_CHARACTERS - 100)] + _CUT
    return text + "\n"


def _lines(report: Json) -> Iterator[str]:
    yield _plain(" · ".join(report["totals"]))
    yield from ("", "## Doubts", "")
    for doubt in report["doubts"]:
        yield f"- **{doubt['kind'].capitalize()}**, `{doubt['step']}`: {_plain(doubt['text'])}"
    if not report["doubts"]:
        yield "None."
    if report["changes"]:
        yield from ("", "## Changed during the run", "")
        yield from (f"- {_plain(change)}" for change in report["changes"])
    yield from ("", "## Steps")
    for step in report["steps"]:
        yield from ("", f"### {_plain(step['id'])}: {_plain(step['title'])}", "")
        yield " · ".join([f"**{step['state'].capitalize()}**", *map(_plain, facts_of(step))])
        if step["why"]:
            yield from ("", _plain(step["why"][0].upper() + step["why"][1:]))
        if said := step["report"]:
            yield from ("", *_fenced(said))


def _plain(text: str) -> str:
    """Escape all but code spans, so that the text mentions no person and closes no issue."""

    def escaped(found: re.Match[str]) -> str:
        if found["link"]:
            return f"{found[0]}&#8203;"
        return f"\\{found[0]}" if found["mark"] else found[0]

    return _CODE_OR_MARK.sub(escaped, text)


def _fenced(text: str) -> list[str]:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return [f"{fence}text", text, fence]
