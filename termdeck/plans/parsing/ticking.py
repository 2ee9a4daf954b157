"""Mark steps as done in a plan's file, and change no other byte."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from termdeck.core.decoding import NotText, decode, encode_like
from termdeck.core.text import one_line
from termdeck.plans.model import Step
from termdeck.plans.parsing.blocks import BOX
from termdeck.plans.parsing.cursor import read_todos
from termdeck.plans.parsing.dialects import FINDERS, arranged, recognise
from termdeck.plans.parsing.kiro import kiro_steps
from termdeck.plans.parsing.outline import Outline
from termdeck.plans.parsing.prd import read_stories
from termdeck.plans.parsing.records import StepRecord, record_of, with_ticks
from termdeck.plans.parsing.source import HEADING_TICK, LINE_END, UNSEEN, PlanError, fingerprint
from termdeck.plans.parsing.written import WrittenStep


def tick(data: bytes, *steps: Step) -> bytes:
    """A step that has no open box, or is no longer in the file, changes nothing."""
    if not (boxed := [step for step in steps if step.boxes]):
        return data
    try:
        text = decode(data)
        if boxed[0].ticked_as in ("cursor", "prd"):
            records = _records(text)
            text = with_ticks(text, filter(None, (record_of(step, records) for step in boxed)))
        else:
            text = _with_boxes_ticked(text, boxed)
    except (NotText, PlanError):
        return data
    return encode_like(data, text)


def only_ticks_differ(data: bytes, ticked: bytes) -> bool:
    """Whether `ticked` is `data`, with at most some more of its steps ticked."""
    try:
        before, after = decode(data), decode(ticked)
    except NotText:
        return False
    if encode_like(data, after) != ticked:
        return False
    old, new = LINE_END.split(before), LINE_END.split(after)
    pairs = zip(old, new, strict=True)
    if len(old) == len(new) and all(was == now or _is_ticked(was, now) for was, now in pairs):
        return True
    try:
        records = zip(_records(before), _records(after), strict=False)
        return with_ticks(before, (was for was, now in records if now.done)) == after
    except PlanError:
        return False


def _is_ticked(was: str, now: str) -> bool:
    return bool(was.strip()) and _ticked(was) == now


def _records(text: str) -> list[StepRecord]:
    recorded = read_stories(text) or read_todos(text)
    return recorded.records if recorded else []


def _with_boxes_ticked(text: str, steps: Sequence[Step]) -> str:
    if fingerprint(text) == steps[0].fingerprint:
        lines = {line for step in steps for line in step.boxes}
    else:
        lines = set(_moved_boxes(text, steps))
    text = _with_lines_ticked(text, lines)
    if any(step.ticked_as == "kiro" for step in steps):
        return _with_lines_ticked(text, set(_finished_parents(text, lines)))
    return text


def _with_lines_ticked(text: str, lines: set[int]) -> str:
    pieces = LINE_END.split(text, maxsplit=max(lines, default=1))
    for line in lines:
        pieces[2 * (line - 1)] = _ticked(pieces[2 * (line - 1)])
    return "".join(pieces)


def _ticked(line: str) -> str:
    """Tick the box that the line opens with. A line with none is a heading."""
    seen = UNSEEN.sub(lambda unseen: " " * len(unseen[0]), line)
    opening = seen.find("[")
    boxed = opening >= 0 and BOX.match(UNSEEN.sub("", line[opening:]))
    if not boxed or re.search(r"[^\W\d]", seen[:opening]):
        words = seen.rstrip()
        bare = words.rstrip("#")
        end = len(bare.rstrip() if bare[-1:].isspace() else words)
        done = seen[:end].endswith(HEADING_TICK)
        return line if done else f"{line[:end]}{HEADING_TICK}{line[end:]}"
    if (box := BOX.match(line, opening)) and box["tick"]:
        return line
    inside = opening + 1
    return f"{line[:inside]}x{line[inside + (line[inside] != ']') :]}"


def _finished_parents(text: str, ticked: set[int]) -> Iterator[int]:
    """The open boxes of the tasks whose last open parts were on the `ticked` lines."""
    entries = list(kiro_steps(Outline(text), []))
    unfinished = {task.start for entry in entries if entry.open_boxes for task in entry.parents}
    parts = (one for one in entries if any(box.start + 1 in ticked for box in one.boxes))
    for task in (task for part in parts for task in part.parents):
        if task.start not in unfinished:
            yield from (box.start + 1 for box in task.walk() if box.ticked is False)


def _moved_boxes(text: str, steps: Sequence[Step]) -> Iterator[int]:
    """Find the steps' open boxes in a plan that was edited, which may have changed its dialect."""
    outline = Outline(text)
    for dialect in dict.fromkeys((recognise(outline), *FINDERS)):
        by_id, by_section = defaultdict(list), defaultdict(list)
        for entry in FINDERS[dialect](arranged(outline, dialect), []) if steps else ():
            by_id[entry.id].append(entry)
            by_section[one_line(entry.section.heading.text)].append(entry)
        found = [(one, _same_step(one, by_id[one.id], by_section[one.section])) for one in steps]
        yield from (line for _, entry in found if entry for line in entry.open_boxes)
        steps = [step for step, entry in found if not entry]


def _same_step(
    step: Step, numbered: list[WrittenStep], here: list[WrittenStep]
) -> WrittenStep | None:
    """Find `step` in the edited plan. In doubt it is None, since a wrong tick would skip work."""
    if len(both := [entry for entry in numbered if entry.title == step.title]) == 1:
        return both[0]
    twins = [entry for entry in here if entry.title == step.title]
    if len(twins) > step.twin:
        return twins[step.twin]
    annotated = [entry for entry in here if entry.title.startswith(f"{step.title} (")]
    for candidates in (numbered, annotated):
        if len(candidates) == 1:
            return candidates[0]
    return None
