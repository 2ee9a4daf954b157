"""Ralph's `prd.json`: user stories, each with acceptance criteria, a priority and `passes`."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from termdeck.plans.model import PlanProblem
from termdeck.plans.parsing.records import RecordedPlan, StepRecord, line_at
from termdeck.plans.parsing.source import PlanError, check_step_count, refusal

_OPENING = re.compile(r'[\s\ufeff]*(?=\{\s*["}/\']|\[\s*\{)')
_BETWEEN = re.compile(r"[ \t\r\n,:]*")
_LISTS = ("userstories", "stories", "features", "tasks", "items")
_FLAGS = ("passes", "passed", "complete", "completed", "done")
_DONE = ("true", "done", "complete", "completed", "passed", "passing")
_TITLES = ("title", "name", "description", "story", "task")
_CRITERIA = ("acceptancecriteria", "acceptance", "criteria")
_NEEDS = ("dependson", "dependencies", "blockedby")
_DECODER = json.JSONDecoder()


class _JsonValue(NamedTuple):
    value: Any
    start: int
    end: int
    key: str = ""
    """As it is written, if it is an object's member."""


def read_stories(text: str) -> RecordedPlan | None:
    """None if the text is not JSON at all."""
    if not (opening := _OPENING.match(text)):
        return None
    text = re.sub(r"[\ufeff\x1a\xa0]", " ", text)
    try:
        whole = _JsonValue(json.loads(text), opening.end(), len(text))
    except (ValueError, RecursionError) as error:
        why = getattr(error, "msg", "it is nested too deeply, or a number is too long")
        line = line_at(text, error.pos) if isinstance(error, json.JSONDecodeError) else 0
        raise PlanError(PlanProblem(line, f"this is not JSON ({why}); mend it")) from error
    top = _members(text, whole)
    lists = (top[name] for name in _LISTS if name in top) if top else (whole,)
    listed = next((one for one in lists if one.value and isinstance(one.value, list)), None)
    if listed is None:
        raise refusal("this JSON has no steps; list them under `userStories`")
    check_step_count(len(listed.value))
    stories = [(one, _members(text, one)) for one in _inside(text, listed)]
    ranks = [_rank(fields) for _, fields in stories]
    if any(rank is not None for rank in ranks):
        last = float("inf")
        stories.sort(key=lambda story: last if (rank := _rank(story[1])) is None else rank)
    titles = [top[name] for name in ("project", "projectname", "title", "name") if name in top]
    title = next((one.value for one in titles if isinstance(one.value, str)), "")
    unsaid = {"branchname", "description", *_LISTS}
    about = [_words(top["description"].value)] if "description" in top else []
    about += (_labelled(one) for name, one in top.items() if not (name in unsaid or one in titles))
    records = [_record(text, story, fields) for story, fields in stories]
    return RecordedPlan("prd", _words(title), "\n\n".join(filter(None, about)), records)


def _record(text: str, story: _JsonValue, fields: dict[str, _JsonValue]) -> StepRecord:
    line = line_at(text, story.start)
    heading = next((one for one in _TITLES if one in fields and fields[one].value), "")
    if not heading:
        raise PlanError(PlanProblem(line, "this story has no `title`; say there what to do"))
    flag = next((one for one in (*_FLAGS, "status") if one in fields), "")
    if flag:
        state = fields[flag]
        as_text = '"done"' if flag == "status" else '"true"'
        tick = (state.start, state.end, as_text if isinstance(state.value, str) else "true")
    else:
        tick = (story.start + 1, story.start + 1, '"passes": true,')
    said = {heading, flag, "id", "priority", "status", *_CRITERIA, *_NEEDS}
    about = [_words(fields["description"].value)] if "description" in fields.keys() - said else []
    about += (_labelled(one) for name, one in fields.items() if name not in {*said, "description"})
    return StepRecord(
        line,
        _words(fields["id"].value) if "id" in fields else "",
        _words(fields[heading].value),
        bool(flag) and _words(fields[flag].value).lower() in (*_DONE, "1"),
        tick,
        "\n\n".join(filter(None, about)),
        _listed(fields, _CRITERIA),
        _listed(fields, _NEEDS),
    )


def _rank(fields: dict[str, _JsonValue]) -> float | None:
    """A priority such as `2` or `P2`. Words such as `high` leave the file's order."""
    written = _words(fields["priority"].value) if "priority" in fields else ""
    found = re.fullmatch(r"[pP]?(-?\d{1,9}(?:\.\d+)?)", written)
    return float(found[1]) if found else None


def _listed(fields: dict[str, _JsonValue], names: tuple[str, ...]) -> tuple[str, ...]:
    values = (fields[name].value for name in names if name in fields)
    every = (one for value in values for one in (value if isinstance(value, list) else [value]))
    return tuple(filter(None, map(_words, every)))


def _labelled(member: _JsonValue) -> str:
    label, value = _words(member.key), member.value
    if isinstance(value, list) and value:
        return "\n".join([f"{label}:", *(f"- {_words(one)}" for one in value)])
    return f"{label}: {_words(value)}" if value else ""


def _words(value: object) -> str:
    text = "" if value is None else value
    text = text if isinstance(text, str) else json.dumps(text, ensure_ascii=False)
    return text.encode(errors="replace").decode().replace("\0", "").strip()


def _inside(text: str, container: _JsonValue) -> Iterator[_JsonValue]:
    """The values of a valid array, or an object's keys and values in turn, with their places."""
    at = container.start + 1
    while text[at := _BETWEEN.match(text, at).end()] not in "]}":  # type: ignore[union-attr]
        value, end = _DECODER.raw_decode(text, at)
        yield _JsonValue(value, at, end)
        at = end


def _members(text: str, container: _JsonValue) -> dict[str, _JsonValue]:
    """By key, in lower case and without `_` or `-`. What is no object has none."""
    found = list(_inside(text, container)) if isinstance(container.value, dict) else []
    return {
        re.sub(r"[-_ ]", "", key.value.lower()): value._replace(key=key.value)
        for key, value in zip(found[::2], found[1::2], strict=True)
    }
