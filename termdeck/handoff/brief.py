"""Write the first prompt of an agent that takes over, within a size. No model is asked."""

from collections.abc import Sequence
from dataclasses import field

from termdeck.core.conversation import ToolCall
from termdeck.core.dataclass import dataclass
from termdeck.core.secrets import masked
from termdeck.core.text import one_line, visible

OPENING = "Take over:"

_LEAST_SHARE = 200
"""A text that is cut shorter than this says nothing, so others are left out to make room."""
_TITLE_LENGTH = 80
_JOINT = "\n\n"


@dataclass
class WorkSoFar:
    """Each list has the oldest first."""

    agent: str
    limited: bool = False
    prompts: list[str] = field(default_factory=list)
    replies: list[str] = field(default_factory=list)
    output: str = ""
    """The end of what an agent with no log printed."""
    changed: list[str] = field(default_factory=list)
    uncommitted: list[str] = field(default_factory=list)
    """The other files that differ from the last commit."""
    check: ToolCall | None = None
    transcript_file: str = ""


def brief_of(work: WorkSoFar, size: int) -> str:
    """At most `size` characters. The user's prompts get whatever the rest leaves."""
    why = ", which met a usage limit" if work.limited else ""
    # A conversation is listed under its opening words, so those name the task.
    first = _safe(work.prompts[0]).strip().removeprefix(OPENING) if work.prompts else ""
    task = one_line(first.partition("\n")[0], _TITLE_LENGTH) or "another agent's work"
    opening = (
        f"{OPENING} {task}\n\n"
        f"You follow another coding agent, {one_line(work.agent, 40)}{why}. It worked in this "
        "folder, and may have stopped in the middle of a step. Look at the state of the files, and "
        "go on with the user's latest request. If that is done already, say so and stop."
    )
    rest = [
        _section("Its last replies", _fitted(work.replies, size // 5)),
        _section("The end of its output", _quoted(_tail(_safe(work.output), size // 8))),
        _section("Files that it changed", _files(work.changed, size // 10)),
        _section("Other files with uncommitted changes", _files(work.uncommitted, size // 20)),
        _section("The last check that it ran", _check(work.check, size // 10)),
        _section(
            "The whole transcript",
            work.transcript_file and f"If you need more, search or read {work.transcript_file}",
        ),
    ]
    heading = "What the user asked, in order"
    room = size - len(_joined(opening, _section(heading, " "), *rest))
    return _joined(opening, _section(heading, _fitted(work.prompts, room)), *rest)[:size]


def _fitted(texts: Sequence[str], room: int) -> str:
    """Number the texts and fit them into `room` characters.

    The first and the latest are never left out, and a long one loses its middle.
    """
    numbered = [f"[{number}] {text.strip()}" for number, text in enumerate(texts, 1)]
    least = [min(len(text), _LEAST_SHARE) + len(_JOINT) for text in numbered]
    left_out, needed = 0, sum(least)
    while needed > room and left_out < len(numbered) - 2:
        left_out += 1
        needed -= least[left_out]
    if left_out:
        note = f"({left_out} more are only in the transcript.)"
        numbered = [numbered[0], note, *numbered[left_out + 1 :]]
    numbered = [_safe(text) for text in numbered]
    room -= len(_JOINT) * len(numbered)
    share = 0
    for place, length in enumerate(sorted(map(len, numbered))):
        share = room // (len(numbered) - place)
        if length > share:
            break
        room -= length
    return _JOINT.join(_cut(text, share) for text in numbered)


def _cut(text: str, room: int) -> str:
    if len(text) <= room:
        return text
    gap = " […] "
    end = max(0, room - len(gap)) // 3
    return f"{text[: 2 * end]}{gap}{text[len(text) - end :]}"


def _tail(text: str, room: int) -> str:
    text = text.strip()
    return text if len(text) <= room else f"…{text[len(text) - room :]}"


def _files(paths: Sequence[str], room: int) -> str:
    lines: list[str] = []
    for path in paths:
        line = f"- {one_line(masked(path), 300)}"
        if (room := room - len(line) - 1) < 0:
            lines.append(f"- and {len(paths) - len(lines)} more")
            break
        lines.append(line)
    return "\n".join(lines)


def _check(call: ToolCall | None, room: int) -> str:
    if call is None:
        return ""
    command = _cut(_safe(call.subject), room // 3)
    output = _tail(_safe(call.result), room - len(command))
    shown = _quoted(f"$ {command}\n{output}")
    return f"{shown}\nIts status: {call.status}."


def _safe(text: str) -> str:
    """Masked before it is cut, since a part of a secret would no longer look like one."""
    return visible(masked(text))


def _quoted(text: str) -> str:
    return f"````\n{text.strip()}\n````" if text else ""


def _section(heading: str, body: str) -> str:
    return f"## {heading}\n\n{body}" if body else ""


def _joined(*parts: str) -> str:
    return _JOINT.join(filter(None, parts))
