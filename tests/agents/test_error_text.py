import json
import textwrap

import pytest

from termdeck.agents.error_text import readable_error, readable_screen_error
from termdeck.agents.headless.dialects import OutputReader, dialect_named
from termdeck.agents.headless.trouble import trouble_in
from termdeck.agents.logs.formats import log_format
from termdeck.core.job import Trouble


def response(**error):
    return json.dumps({"type": "error", "error": error}, separators=(",", ":"))


GOOGLES = json.dumps(
    {"error": {"code": 400, "message": "The key is not valid.", "status": "INVALID_ARGUMENT"}},
    indent=2,
)


@pytest.mark.parametrize(
    ("raw", "shown"),
    [
        (f"[API Error: {response(type='api_error', message='No.')}]", "[API Error: No.]"),
        (f"400 {response(message='a {b} “c”')} (try again)", "400 a {b} “c” (try again)"),
        (
            response(code=400, message=GOOGLES),
            "The key is not valid. (status 400, INVALID_ARGUMENT)",
        ),
        (f"Error: [{GOOGLES}]", "Error: The key is not valid. (status 400, INVALID_ARGUMENT)"),
        ('404 {"error": "no such model"}', "404 no such model"),
        ('400 {"detail": "Unsupported model"}', "400 Unsupported model"),
    ],
)
def test_a_response_gives_way_to_its_message(raw, shown):
    assert readable_error(raw) == shown


@pytest.mark.parametrize(
    "text",
    ["", "Timed out", 'Bad input {"a": {"message": "x"}}', '{"error": {"mess', '{"a":' * 9999],
)
def test_any_other_text_stays(text):
    assert readable_error(text) == readable_screen_error(text, 80) == text


@pytest.mark.parametrize(
    ("error", "trouble"),
    [
        ({"type": "rate_limit_error"}, Trouble.LIMIT),
        ({"code": 429}, Trouble.LIMIT),
        ({"type": "authentication_error"}, Trouble.LOGIN),
        ({"code": "insufficient_quota"}, Trouble.CREDIT),
        ({"code": "context_length_exceeded"}, Trouble.CONTEXT),
        ({"type": "overloaded_error"}, Trouble.OUTAGE),
    ],
)
def test_what_only_its_kind_tells_is_still_told(error, trouble):
    assert trouble_in(readable_error(response(message="Sorry.", **error))) is trouble


@pytest.mark.parametrize("columns", [30, 40, 60, 80, 120])
def test_a_wrapped_response_is_put_together(columns):
    said = "Scripted failure in a sentence that is long enough to need more than one row"
    raw = f"[API Error: {response(type='api_error', code='api_error', message=said)}]"
    rows = "\n  ".join(textwrap.wrap(raw, columns - 2))
    assert readable_screen_error(rows, columns) == f"[API Error: {said}]"


def test_a_log_has_the_message(tmp_path):
    chats = tmp_path / ".gemini/tmp/project/chats"
    chats.mkdir(parents=True)
    records = [
        {"sessionId": "12345678", "projectHash": "x"},
        {"id": "1", "type": "user", "content": "hello"},
        {"id": "2", "type": "error", "content": f"[API Error: {response(message='No.')}]"},
    ]
    lines = "".join(f"{json.dumps(record)}\n" for record in records)
    (chats / "session-1-12345678.jsonl").write_text(lines)
    summary = log_format("gemini").summary("12345678", {"HOME": str(tmp_path)})
    assert summary.last_error == "[API Error: No.]"


def test_a_worker_fails_with_the_message(tmp_path):
    event = {"id": 1, "error": {"code": 400, "message": response(message="No.")}}
    (tmp_path / "output").write_text(json.dumps(event) + "\n")
    reader = OutputReader(tmp_path / "output", dialect_named("gemini"))
    assert reader.advance() == [reader.result.error] == ["API Error 400: No."]
