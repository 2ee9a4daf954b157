"""What the words of a heading, a label or a list item say about what stands there."""

import re
from collections.abc import Iterable
from typing import Literal

Purpose = Literal["", "files", "risks", "criteria", "manual", "tests", "notes", "work"]
"""`manual` is criteria that a person checks. `tests` may be criteria or work, by the dialect."""

CRITERIA = ("criteria", "manual")
NEVER_STEPS = ("files", "risks", *CRITERIA)

_AND_MORE = r"(?: (?:and )?(?:notes|mitigations?|questions|scope|goals|non goals|constraints))*"
_PURPOSES: tuple[tuple[Purpose, str], ...] = (
    (
        "files",
        r"(?:(?:key|critical|relevant|affected|new|modified|changed|touched|related|target|"
        r"important|reference|existing) )*files(?: (?:to|not|that|i|we|likely|changed|created|"
        r"modified|touched|affected|involved|summary|overview|for implementation)\b.*)?"
        r"|(?:file|directory|folder|project) (?:list|map|structure|layout|inventory)"
        r"|(?:summary of )?file changes summary|summary of file(?:s| changes)",
    ),
    (
        "risks",
        r"(?:(?:key|known|potential|main|open|technical|accepted) )?(?:risks|pitfalls|gotchas)"
        r"(?: and .*| mitigations?| open questions| trade ?offs| considerations)?"
        r"|risk(?: (?:assessment|analysis|mitigation|register|areas))?|mitigations",
    ),
    ("manual", r"manual (?:verification|checks?|validation|qa)(?: steps| checklist)?"),
    (
        "criteria",
        r"(?:\w+ )?(?:acceptance|success|exit|completion|done) criteria(?: \w+)?|acceptance"
        r"|definition of done|done (?:when|means)|success metrics|independent test|how to verify"
        r"|expected (?:results?|outcomes?)|validation and acceptance|verify"
        r"|(?:automated |final |end to end )?verification(?: plan| steps| checklist)?",
    ),
    (
        "tests",
        r"(?:manual )?test(?:s|ing)?(?: (?:plan|strategy|checklist|cases(?: and scenarios)?))?"
        r"|(?:test(?:ing|s)? (?:and )?)?(?:validation|verification)(?: plan| checklist)?",
    ),
    (
        "notes",
        r"(?:(?:key|technical|design|implementation|important|executive|high level|project|"
        r"architecture|architectural|additional|open|known|expected|explicit|other|future) )*"
        r"(?:assumptions(?: and defaults)?|background|constraints|context|links|non goals|notes|"
        r"out of scope|overview|references|summary|tl dr|introduction|purpose|goals?|objectives?|"
        r"motivation|rationale|why(?: .*)?|problems?(?: statement)?|root causes?(?: analysis)?|"
        r"findings|analysis|current (?:state|behaviou?r|situation|architecture)(?: analysis)?|"
        r"(?:in )?scope|requirements|prerequisites|architecture|design|decisions?|decision log|"
        r"considerations|trade ?offs|alternatives(?: considered)?|options(?: considered)?|"
        r"consequences|drawbacks|pros|cons|benefits|impact|questions|edge cases|limitations|"
        r"rollback(?: plan| strategy)?|timeline|estimates?|glossary|appendix|conclusion|"
        r"table of contents|what (?:we re|we are|s|is) not \w+|"
        r"what must not change|what (?:i|we) (?:will not|won t) \w+|tech stack|related \w+)"
        rf"{_AND_MORE}|future (?:work|improvements|enhancements)",
    ),
    (
        "work",
        r"(?:(?:proposed|detailed|key|planned|required|code|recommended|concrete|development|"
        r"execution|action|implementation|step by step) )*(?:implementation|changes|steps|plan|"
        r"tasks|task list|work|phases|milestones|roadmap|to ?dos?|fix(?:es)?|solution|progress)"
        r"|implementation (?:strategy|order|details|checklist|approach)|plan of work|what changes"
        r"|changes (?:required|needed|by file|to make)|action items"
        r"|(?:build|execution) order|file by file changes",
    ),
)
_PATTERNS = tuple((purpose, re.compile(pattern)) for purpose, pattern in _PURPOSES)
_LONGEST_NAME = 80

_ORDERS = frozenset(
    """add adjust apply audit build bump change check clean commit configure connect convert copy
    cover create define delete deploy disable do document draft drop enable expose extend extract
    finish fix generate handle hook implement import initialise initialize inject install integrate
    introduce make merge migrate modify move port prepare publish refactor refresh register release
    remove rename render reorganise reorganize replace rewrite run scaffold set setup ship show
    simplify split step swap switch task test translate update upgrade validate verify wire wrap
    write""".split()
)


def name_of(text: str) -> str:
    """Its words alone, in lower case."""
    return " ".join(re.findall(r"[^\W\d_]+", text.lower()))


def purpose_of(text: str) -> Purpose:
    """What a heading introduces. Its whole name must match, since `Risk dashboard` is work."""
    if len(text) > _LONGEST_NAME:
        return ""
    name = name_of(re.sub(r"\(.*\)", "", text).replace("&", " and "))
    return next((purpose for purpose, pattern in _PATTERNS if pattern.fullmatch(name)), "")


def share_of_orders(texts: Iterable[str]) -> float:
    """How many of them, from 0 to 1, open with an English verb that orders work."""
    orders = [name_of(text[:_LONGEST_NAME]).partition(" ")[0] in _ORDERS for text in texts]
    return sum(orders) / len(orders) if orders else 0
