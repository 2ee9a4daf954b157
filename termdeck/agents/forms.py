"""An MCP server's form (an elicitation) as one question for each field, and the values back."""

import math
from collections.abc import Sequence

from termdeck.agents.logs.fields import Json, mapping, mappings, string, strings
from termdeck.agents.request import LEAVE_EMPTY, Request
from termdeck.core.answer import Answer
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import UsageError
from termdeck.core.signal import USUALLY_TAKES, SignalKind, Takes

MOST_FIELDS = 100
"""Fields are limited, since each becomes a question that repeats the form's message."""


@dataclass(frozen=True)
class _Field:
    name: str
    schema: Json
    required: bool

    @property
    def title(self) -> str:
        return string(self.schema.get("title")) or self.name

    @property
    def options(self) -> list[tuple[str, object]]:
        """Each label with its value. The protocol has three ways to write them."""
        if self.schema.get("type") == "boolean":
            return [("Yes", True), ("No", False)]
        schema = mapping(self.schema.get("items")) or self.schema
        if titled := mappings(schema.get("oneOf") or schema.get("anyOf")):
            return [(str(one.get("title", one.get("const"))), one.get("const")) for one in titled]
        values, names = strings(schema.get("enum")), strings(schema.get("enumNames"))
        return list(zip(names if len(names) == len(values) else values, values, strict=True))

    def value(self, answer: Answer) -> object:
        """None when it is left empty."""
        options, kind = self.options, self.schema.get("type")
        values = [options[place][1] for place in answer.choices if place < len(options)]
        if answer.choices and not values:
            return None
        if kind == "array":
            self._check(len(values), "minItems", "maxItems", " choices")
            return values
        if values:
            return values[0]
        if kind in ("number", "integer"):
            return self._number(answer.text, whole=kind == "integer")
        self._check(len(answer.text), "minLength", "maxLength", " characters")
        return answer.text

    def _number(self, text: str, whole: bool) -> float:
        try:
            number = int(text) if whole else float(text)
        except ValueError:
            number = math.nan
        if isinstance(number, float) and not math.isfinite(number):
            raise UsageError(f"{self.title} takes a {'whole number' if whole else 'number'}")
        self._check(number, "minimum", "maximum")
        return number

    def _check(self, size: float, least: str, most: str, unit: str = "") -> None:
        if isinstance(bound := self.schema.get(least), int | float) and size < bound:
            raise UsageError(f"{self.title} takes at least {bound}{unit}")
        if isinstance(bound := self.schema.get(most), int | float) and size > bound:
            raise UsageError(f"{self.title} takes at most {bound}{unit}")


class McpForm:
    def __init__(self, server: str, message: str, schema: Json) -> None:
        self._server, self._message = server, message
        required = strings(schema.get("required"))
        self._fields = [
            _Field(name, mapping(field), name in required)
            for name, field in mapping(schema.get("properties")).items()
        ]

    def requests(self, source: str) -> list[Request]:
        """A form with no fields only asks for consent."""
        asker = f"The MCP server {self._server} asks this."
        if not self._fields:
            kind, takes = SignalKind.APPROVAL, USUALLY_TAKES[SignalKind.APPROVAL]
            return [
                Request(
                    kind, self._message, source=source, complete=True, detail=asker, takes=takes
                )
            ]
        return [
            self._question(field, f"{asker} Field {number} of {len(self._fields)}.", source)
            for number, field in enumerate(self._fields, 1)
        ]

    def _question(self, field: _Field, place: str, source: str) -> Request:
        labels = [label for label, _ in field.options]
        takes = [Takes.DENIAL]
        if not labels:
            takes.append(Takes.WORDS)
        elif field.schema.get("type") == "array":
            takes.append(Takes.SEVERAL)
        hints = [
            f"{key}: {field.schema[key]}" for key in ("format", "default") if key in field.schema
        ]
        return Request(
            SignalKind.QUESTION,
            f"{self._message}\n{field.title}",
            source=source,
            complete=True,
            detail="\n".join(
                filter(None, [string(field.schema.get("description")), *hints, place])
            ),
            choices=tuple(labels if field.required else [*labels, LEAVE_EMPTY]),
            takes=tuple(takes),
        )

    def content(self, answers: Sequence[Answer]) -> Json:
        """The values of the fields answered so far. Raises UsageError for one that does not fit."""
        pairs = zip(self._fields, answers, strict=False)
        values = {field.name: field.value(answer) for field, answer in pairs}
        return {name: value for name, value in values.items() if value is not None}
