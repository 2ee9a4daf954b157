"""Tick a step's boxes in a plan file, and change no other byte."""

from termdeck.core.text import one_line
from termdeck.plans.model import Step
from termdeck.plans.parsing.blocks import BOX
from termdeck.plans.parsing.dialects import FINDERS, Entry, recognise
from termdeck.plans.parsing.outline import Outline
from termdeck.plans.parsing.source import LINE_END, UNSEEN, Encoding, PlanError, fingerprint


def tick(data: bytes, step: Step) -> bytes:
    """`data` comes back as it is when the step has no open box, or is no longer in the file."""
    if not step.boxes:
        return data
    encoding = Encoding.of(data)
    try:
        text = encoding.decode(data)
        boxes = step.boxes if fingerprint(text) == step.fingerprint else _moved_boxes(text, step)
    except PlanError:
        return data
    pieces = LINE_END.split(text, maxsplit=max(boxes, default=1))
    for line in boxes:
        pieces[2 * (line - 1)] = _ticked(pieces[2 * (line - 1)])
    return "".join(pieces).encode(*encoding)


def _ticked(line: str) -> str:
    opening = UNSEEN.sub(lambda unseen: " " * len(unseen[0]), line).index("[")
    if (box := BOX.match(line, opening)) and box["tick"]:
        return line
    inside = opening + 1
    return f"{line[:inside]}x{line[inside + (line[inside] != ']') :]}"


def _moved_boxes(text: str, step: Step) -> tuple[int, ...]:
    """An edit may even have changed the dialect, so the others are tried too."""
    outline = Outline(text)
    for dialect in dict.fromkeys((recognise(outline), *FINDERS)):
        if entry := _same_step(list(FINDERS[dialect](outline, [])), step):
            return entry.open_boxes
    return ()


def _same_step(entries: list[Entry], step: Step) -> Entry | None:
    """No tick is better than a wrong one, so a guess must be the only candidate."""
    numbered = [entry for entry in entries if entry.id == step.id]
    if len(both := [entry for entry in numbered if entry.title == step.title]) == 1:
        return both[0]
    here = [entry for entry in entries if one_line(entry.section.heading.text) == step.section]
    twins = [entry for entry in here if entry.title == step.title]
    if len(twins) > step.twin:
        return twins[step.twin]
    annotated = [entry for entry in here if entry.title.startswith(f"{step.title} (")]
    for candidates in (numbered, annotated):
        if len(candidates) == 1:
            return candidates[0]
    return None
