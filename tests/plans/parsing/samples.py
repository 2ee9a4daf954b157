"""The sample plans, and ways to write one differently without changing what it says."""

import re
from pathlib import Path

from termdeck.plans.parsing.order import stages

FOLDER = Path(__file__).parents[2] / "data" / "plans"
SAMPLES = {path.name[:2]: path for path in sorted(FOLDER.glob("*.md"))}
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
LINE_ENDS = ("\n", "\r\n", "\r")


def _bullets(mark):
    return lambda text: re.sub(r"(?m)^( *)[-*] ", rf"\1{mark} ", text)


RESPELLINGS = {
    "as written": lambda text: text,
    "upper case": str.upper,
    "lower case": str.lower,
    "plus bullets": _bullets("+"),
    "round bullets": _bullets("•"),
    "brackets after numbers": lambda text: re.sub(r"(?m)^(\d)\. ", r"\1) ", text),
    "tab indents": lambda text: re.sub(r"(?m)^ {2,4}", "\t", text),
    "tabs after markers": lambda text: re.sub(r"(?m)^( *(?:[-*]|\d\.|#+)) ", "\\1\t", text),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "blank lines first": lambda text: "\n\n" + text,
    "no last line end": str.rstrip,
    "terminal colours": lambda text: re.sub(r"(?m)^.+", "\x1b[1m\\g<0>\x1b[0m", text),
    "a margin": lambda text: re.sub(r"(?m)^", "    ", text),
}


def order(plan):
    """Such as `a {b c} d`."""
    rounds = ([step.id for step in stage] for stage in stages(plan.steps))
    return " ".join(ids[0] if len(ids) == 1 else "{" + " ".join(ids) + "}" for ids in rounds)
