"""What a step says about itself: its checks, its gate and its `ralph-task` fence."""

import json
import re
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from termdeck.core.dataclass import dataclass
from termdeck.core.text import nearest, one_line
from termdeck.plans.model import PlanProblem
from termdeck.plans.parsing.blocks import MarkdownBlock
from termdeck.plans.parsing.wording import NEVER_STEPS

_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.{1,4000}?)(?<!`)\1(?!`)")
_ACCEPT = re.compile(r"\s*accept(?P<file>[-_ ]file)?\s*:(?P<what>.*)", re.I)
_HTTP_HEADER = re.compile(r"(?:application|text|image|audio|video|\*)/[\w*+.-]+(?:[,;].*)?", re.I)
_LOOSE_ACCEPT = re.compile(r"\baccept(?:-file)?:", re.I)
_GATE = re.compile(r"\[approval\]", re.I)
_LAST_GATE = re.compile(r"\[approval\][\s.*_✅]*$", re.I)
_KEYS = ("id", "after")
_UNUSED_KEYS = ("team", "binding", "requires", "providers", "differentFrom", "inputs", "outputs")


@dataclass(frozen=True)
class Marks:
    checks: tuple[str, ...]
    files: tuple[str, ...]
    gate: bool


@dataclass(frozen=True)
class TaskFence:
    id: str
    after: tuple[str, ...] | None
    """None keeps the file's order."""
    line: int


def _acceptance(span: re.Match[str]) -> re.Match[str] | None:
    found = _ACCEPT.match(span[2])
    what = found["what"].strip() if found else ""
    return found if found and what and (found["file"] or not _HTTP_HEADER.fullmatch(what)) else None


def _without_checks(text: str) -> str:
    return _CODE_SPAN.sub(lambda span: "" if _acceptance(span) else span[0], text)


def words_of(text: str) -> str:
    """A step's opening words, without its checks and its gate."""
    words = " ".join(_LAST_GATE.sub("", _without_checks(text)).split())
    bold = re.fullmatch(r"\*\*([^*]+)\*\*", words)
    return bold[1] if bold else words


def _prose(blocks: Iterable[MarkdownBlock]) -> Iterator[MarkdownBlock]:
    return (one for top in blocks for one in top.walk() if one.kind in ("paragraph", "heading"))


def fences_of(blocks: Iterable[MarkdownBlock]) -> list[MarkdownBlock]:
    return [one for top in blocks for one in top.walk() if one.info == "ralph-task"]


def is_marked(block: MarkdownBlock) -> bool:
    return bool(fences_of([block])) or read_marks([block], []) != Marks((), (), False)


def may_be_step(item: MarkdownBlock) -> bool:
    """File lists, risks and criteria are no steps, unless a check or a gate says so."""
    return item.purpose not in NEVER_STEPS or is_marked(item)


def read_marks(blocks: Iterable[MarkdownBlock], warnings: list[PlanProblem]) -> Marks:
    checks: list[str] = []
    files: list[str] = []
    gate = False
    for block in _prose(blocks):
        line = block.start + 1
        for found in filter(None, map(_acceptance, _CODE_SPAN.finditer(block.text))):
            what = found["what"].strip()
            (files if found["file"] else checks).append(what)
            if found["file"] and (what.startswith(("/", "~")) or ".." in PurePosixPath(what).parts):
                warnings.append(PlanProblem(line, f"`{one_line(what)}` is outside the workspace"))
        outside_code = _CODE_SPAN.sub("`", _without_checks(block.text))
        if _LAST_GATE.search(outside_code):
            gate = True
        elif _GATE.search(outside_code):
            warnings.append(PlanProblem(line, "[approval] is a gate only at the end of a step"))
        if _LOOSE_ACCEPT.search(outside_code):
            warnings.append(
                PlanProblem(line, "this is no check; put `accept: COMMAND` in backticks")
            )
    return Marks(tuple(dict.fromkeys(checks)), tuple(dict.fromkeys(files)), gate)


def listed_commands(blocks: Iterable[MarkdownBlock], warnings: list[PlanProblem]) -> Iterator[str]:
    """The commands under `Validation Commands`: one for each bullet, or each line of a fence."""
    for block in (one for top in blocks for one in top.walk()):
        if block.kind == "code":
            script = textwrap.dedent(block.text).replace("\\\n", " ")
            lines = (line.strip().removeprefix("$ ") for line in script.split("\n"))
            yield from (line for line in lines if line and not line.startswith("#"))
        elif block.lead and block.lead.text:
            spans = [span[2].strip() for span in _CODE_SPAN.finditer(block.lead.text)]
            if len(spans) > 1:
                told = f"only `{one_line(spans[0])}` is run; give each command its own bullet"
                warnings.append(PlanProblem(block.start + 1, told))
            if spans or not block.lead.text.endswith(":"):
                yield spans[0] if spans else block.lead.text
        elif block.kind == "paragraph" and (span := _CODE_SPAN.fullmatch(block.text)):
            yield span[2].strip()


def safe_id(name: str) -> str:
    """An id that can be part of a file's or a branch's name."""
    short = name[:80].encode(errors="replace")[:240].decode(errors="ignore")
    plain = re.sub(r"[^\w.-]+|\.{2,}", "-", short).strip(".-")
    return re.sub(r"\.(?=lock$)", "-", plain, flags=re.I)


def read_task_fence(fence: MarkdownBlock, warnings: list[PlanProblem]) -> TaskFence:
    """Raises ValueError, with what is wrong."""
    try:
        written = json.loads(fence.text, object_pairs_hook=_once_each)
    except (json.JSONDecodeError, RecursionError) as error:
        why = getattr(error, "msg", "it is nested too deeply")
        raise ValueError(f'is not JSON ({why}); write {{"id": "NAME", "after": []}}') from error
    if not isinstance(written, dict):
        raise ValueError('must be one object, such as {"id": "NAME"}')
    known = (*_KEYS, *_UNUSED_KEYS)
    for key in sorted(written.keys() - {key.lower() for key in known}):
        closest = nearest(key, known)
        cure = f"the nearest is `{closest}`" if closest else f"it takes {', '.join(_KEYS)}"
        raise ValueError(f"has no key `{one_line(key)}`; {cure}")
    if unused := [key for key in _UNUSED_KEYS if key.lower() in written]:
        warnings.append(PlanProblem(fence.start + 1, f"termdeck ignores `{'`, `'.join(unused)}`"))
    name, after = written.get("id"), written.get("after", [])
    if not isinstance(name, str) or not safe_id(name):
        raise ValueError('needs an id, such as {"id": "schema"}')
    if not isinstance(after, list) or not all(isinstance(one, str) for one in after):
        raise ValueError("needs a list of ids for `after`; leave it out to keep the file's order")
    waits = tuple(after) if "after" in written else None
    return TaskFence(safe_id(name), waits, fence.start + 1)


def _once_each(pairs: list[tuple[str, object]]) -> dict[str, object]:
    written: dict[str, object] = {}
    for key, value in pairs:
        if key.lower() in written:
            raise ValueError(f"has `{one_line(key)}` twice; keep one")
        written[key.lower()] = value
    return written
