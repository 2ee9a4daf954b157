from pathlib import Path

import pytest

from termdeck.agents.headless.dialects import Reading, dialect_named
from termdeck.agents.headless.trouble import trouble_in
from termdeck.core.run import Trouble

RECORDED = Path(__file__).parents[2] / "data" / "headless"
WROTE = "Wrote notes.txt."


@pytest.mark.parametrize(
    ("name", "text", "tokens", "cost", "denied", "error"),
    [
        ("claude-ok.json", WROTE, 2560, 0.0128, 0, ""),
        ("claude-ok.stream.jsonl", WROTE, 2560, 0.0128, 0, ""),
        ("claude-denied.json", WROTE, 2560, 0.0128, 1, ""),
        ("claude-429.json", "", 0, 0, 0, "429"),
        ("codex-ok.jsonl", WROTE, 2560, 0, 0, ""),
        ("codex-denied.jsonl", WROTE, 2560, 0, 1, ""),
        ("codex-429.jsonl", "", 0, 0, 0, "429"),
        ("opencode-ok.jsonl", WROTE, 2560, 0.0096, 0, ""),
        ("opencode-denied.jsonl", "", 1280, 0.0048, 1, ""),
        ("opencode-400.jsonl", "", 0, 0, 0, "400"),
    ],
)
def test_recorded_output_read_as_it_is_written(tmp_path, name, text, tokens, cost, denied, error):
    data, growing = b"a stray warning\n[]\n" + (RECORDED / name).read_bytes(), tmp_path / "out"
    reading, shown = Reading(growing, dialect_named(name.partition("-")[0])), []
    for end in range(0, len(data) + 300, 300):
        growing.write_bytes(data[:end].rstrip())
        shown += reading.advance(ended=end >= len(data))

    result = reading.result
    assert (result.text, result.tokens, len(result.denied)) == (text, tokens, denied)
    assert result.cost_usd == pytest.approx(cost) and result.conversation
    assert error in result.error and bool(error) == bool(result.error)
    assert trouble_in(result.error) is (Trouble.LIMIT if error == "429" else None)
    assert shown[0] == "a stray warning" and not any('":' in line for line in shown)


@pytest.mark.parametrize(
    ("message", "trouble"),
    [
        ("You've hit your usage limit. Try again at 5pm.", Trouble.LIMIT),
        ("APIError 529 Overloaded", Trouble.LIMIT),
        ("Invalid API key · Please run /login", Trouble.LOGIN),
        ("unexpected status 401 Unauthorized", Trouble.LOGIN),
        ("Missing environment variable: `OPENAI_API_KEY`.", Trouble.LOGIN),
        ("Codex ran out of room in the model's context window.", Trouble.CONTEXT),
        ("SyntaxError in rate_limiter.py, line 429", None),
        ("cannot import src/login.py", None),
        ("401 tests failed", None),
    ],
)
def test_trouble(message, trouble):
    assert trouble_in(message) is trouble
