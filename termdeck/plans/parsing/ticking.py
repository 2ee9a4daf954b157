"""Tick a step's boxes in a plan file, and change no other byte."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from termdeck.core.decoding import NotText, decode, encode_like
from termdeck.core.text import one_line
from termdeck.plans.model import Step
from termdeck.plans.parsing.blocks import BOX
from termdeck.plans.parsing.dialects import FINDERS, WrittenStep, recognise
from termdeck.plans.parsing.outline import Outline
from termdeck.plans.parsing.source import LINE_END, UNSEEN, PlanError, fingerprint


def tick(data: bytes, *steps: Step) -> bytes:
    """A step that has no open box, or is no longer in the file, changes nothing."""
    if not (boxed := [step for step in steps if step.boxes]):
        return data
    try:
        text = decode(data)
        if fingerprint(text) == boxed[0].fingerprint:
            boxes = {line for step in boxed for line in step.boxes}
        else:
            boxes = set(_moved_boxes(text, boxed))
    except (NotText, PlanError):
        return data
    pieces = LINE_END.split(text, maxsplit=max(boxes, default=1))
    for line in boxes:
        pieces[2 * (line - 1)] = _ticked(pieces[2 * (line - 1)])
    return encode_like(data, "".join(pieces))


def only_ticks_differ(data: bytes, ticked: bytes) -> bool:
    """Whether `ticked` is `data`, with at most some more of its boxes ticked."""
    try:
        old, new = (LINE_END.split(decode(one)) for one in (data, ticked))
    except NotText:
        return False
    if len(old) != len(new) or encode_like(data, "".join(new)) != ticked:
        return False
    return all(
        was == now or (BOX.search(was) and _ticked(was) == now)
        for was, now in zip(old, new, strict=True)
    )


def _ticked(line: str) -> str:
    opening = UNSEEN.sub(lambda unseen: " " * len(unseen[0]), line).index("[")
    if (box := BOX.match(line, opening)) and box["tick"]:
        return line
    inside = opening + 1
    return f"{line[:inside]}x{line[inside + (line[inside] != ']') :]}"


def _moved_boxes(text: str, steps: Sequence[Step]) -> Iterator[int]:
    """Find the steps' open boxes in a plan that was edited, which may have changed its dialect."""
    outline = Outline(text)
    for dialect in dict.fromkeys((recognise(outline), *FINDERS)):
        by_id, by_section = defaultdict(list), defaultdict(list)
        for entry in FINDERS[dialect](outline, []) if steps else ():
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
