"""What Claude Code passes on from others, damaged: an MCP server's form, and its status line."""

import json
import math
import random
from contextlib import suppress
from dataclasses import astuple

import pytest

from termdeck.agents.channel import read_hook
from termdeck.agents.claude.status_line import last_reading
from termdeck.core.answer import Answer
from termdeck.core.errors import UsageError
from tests.harness.fuzzing import seeds
from tests.harness.spoiling import with_odd_values

pytestmark = pytest.mark.fuzz

FIELDS = {
    "name": {"type": "string", "title": "Name", "minLength": 1, "default": "a"},
    "age": {"type": "integer", "minimum": 0, "maximum": 150},
    "sure": {"type": "boolean"},
    "size": {"enum": ["s", "l"], "enumNames": ["Small", "Large"]},
    "tags": {"type": "array", "maxItems": 2, "items": {"anyOf": [{"const": "a", "title": "A"}]}},
}
WINDOW = {"used_percentage": 62, "resets_at": 1.9e9}
STATUS = {
    "cost": {"total_cost_usd": 1.5},
    "context_window": {
        "context_window_size": 200_000,
        "used_percentage": 3,
        "current_usage": {"input_tokens": 900},
    },
    "rate_limits": {"five_hour": WINDOW, "seven_day": WINDOW},
}


def test_any_form_gives_questions_that_can_be_answered():
    for seed in seeds(100):
        chance = random.Random(seed)
        schema = with_odd_values({"properties": FIELDS, "required": ["name"]}, chance)
        payload = {"hook_event_name": "Elicitation", "message": "Who?", "requested_schema": schema}
        offer, answers = read_hook(payload, {}), []
        for request in offer.requests:
            assert {type(one) for one in (request.text, request.detail, *request.choices)} == {str}
            places = (chance.randrange(len(request.choices)),) if request.choices else ()
            answers.append(Answer("answer", chance.choice(["7", "7", "nan", "9" * 5000]), places))
        with suppress(UsageError):
            assert json.dumps(offer.output(answers)), seed


def test_any_status_gives_figures_that_can_be_shown(tmp_path):
    (folder := tmp_path / "status").mkdir()
    for seed in seeds(100):
        chance = random.Random(seed)
        for end in ("first", "last"):
            (folder / f"one.{end}").write_text(json.dumps(with_odd_values(STATUS, chance)))
        if reading := last_reading(tmp_path, "one"):
            parts = (reading.bill, reading.context, *reading.windows)
            figures = [one for part in parts for one in astuple(part) if not isinstance(one, str)]
            assert all(math.isfinite(one) and one >= 0 for one in figures), (seed, reading)
