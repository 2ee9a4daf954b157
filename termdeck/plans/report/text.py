"""The report as `plan report` prints it."""

import textwrap
from collections.abc import Iterator

from termdeck.core.text import plural
from termdeck.plans.report.contents import Json, facts_of


def report_lines(report: Json, width: int) -> Iterator[str]:
    def wrapped(text: str, first: str = "", rest: str = "") -> list[str]:
        return textwrap.wrap(
            text,
            width,
            initial_indent=first,
            subsequent_indent=rest or " " * len(first),
            break_long_words=False,
            break_on_hyphens=False,
        )

    yield f"run {report['id']} {report['status']}: {report['title']}"
    yield from wrapped(" · ".join(report["totals"]))
    if report["stopped_by"]:
        yield from wrapped(report["stopped_by"])
    doubts = report["doubts"]
    yield from ("", plural(len(doubts), "doubt").upper() if doubts else "NO DOUBTS")
    kinds, ids = (max((len(one[key]) for one in doubts), default=0) for key in ("kind", "step"))
    for doubt in doubts:
        lead = f"  {doubt['kind']:{kinds}}  {doubt['step']:{ids}}  "
        yield from wrapped(doubt["text"], lead)
        if doubt["cure"]:
            yield f"{'':{len(lead)}}$ {doubt['cure']}"
        elif doubt["options"]:
            yield f"{'':{len(lead)}}next time, give {doubt['options']}"
    if report["changes"]:
        yield from ("", "CHANGED DURING THE RUN")
        for change in report["changes"]:
            yield from wrapped(change, "  ", "    ")
    yield from ("", "STEPS")
    for step in report["steps"]:
        yield from wrapped(step["title"], f"  {step['id']}  ")
        yield from wrapped(" · ".join([step["state"], *facts_of(step)]), "    ")
        yield from wrapped(step["why"], "    ")
        for line in step["output"]:
            yield from wrapped(line, "      ")
        for line in step["report"].splitlines():
            yield from wrapped(line, "    │ ", "    │ ") or ["    │"]
        yield ""
