import json
import random
from datetime import datetime
from pathlib import Path

import pytest

from termdeck.agents.headless import dialects
from termdeck.agents.headless.dialects import OutputReader, dialect_named
from termdeck.agents.headless.resets import reset_in
from termdeck.agents.headless.trouble import trouble_in
from termdeck.core.job import Trouble
from tests.harness.fuzzing import seeds
from tests.harness.spoiling import with_odd_values

RECORDED = Path(__file__).parents[2] / "data" / "headless"
WROTE, FEE = "Wrote notes.txt.", "Fee is in."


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
        ("copilot-denied.jsonl", FEE, 0, 0, 1, ""),
        ("gemini-denied.jsonl", FEE, 3840, 0, 1, ""),
        ("pi-denied.jsonl", FEE, 3840, 0, 1, ""),
        ("qwen-denied.jsonl", FEE, 3840, 0, 1, ""),
        ("opencode-400.jsonl", "", 0, 0, 0, "400"),
    ],
)
def test_recorded_output_read_as_it_is_written(tmp_path, name, text, tokens, cost, denied, error):
    data, growing = b"a stray warning\n[]\n" + (RECORDED / name).read_bytes(), tmp_path / "out"
    reading, shown = OutputReader(growing, dialect_named(name.partition("-")[0])), []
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
        ("API Error: Request rejected (429) · The usage limit has been reached", Trouble.LIMIT),
        ("You exceeded your quota, check your plan and billing. Please retry in 3s", Trouble.LIMIT),
        ("You've hit your usage limit. Buy more credits or try again at 1:05 AM.", Trouble.LIMIT),
        ("APIError 529 Overloaded", Trouble.OUTAGE),
        ("API Error: 503 Service Unavailable. This is a server-side issue", Trouble.OUTAGE),
        ("API Error: Connection dropped (ECONNRESET). Check the gateway", Trouble.OUTAGE),
        ("We\u2019re currently experiencing high demand, which may cause errors.", Trouble.OUTAGE),
        ("stream disconnected before completion: error sending request", Trouble.OUTAGE),
        ("Reconnecting... waiting for network (Connection failed)", Trouble.OUTAGE),
        ("Cannot connect to API: ECONNREFUSED: Unable to connect.", Trouble.OUTAGE),
        ("Credit balance is too low", Trouble.CREDIT),
        ("Quota exceeded. Check your plan and billing details.", Trouble.CREDIT),
        ("unexpected status 402 Payment Required: Insufficient Balance", Trouble.CREDIT),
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


@pytest.mark.parametrize("said", ["ConnectionError: connection refused", "got status 500"])
def test_a_commands_failed_connection_may_be_that_of_its_tests(said):
    assert (trouble_in(said), trouble_in(said, own_error=False)) == (Trouble.OUTAGE, None)


@pytest.mark.parametrize(
    ("message", "zone", "moment"),
    [
        ("You've hit your 5-hour limit · resets 6:56am (UTC)", "Asia/Tokyo", "2030-12-30 06:57"),
        ("You've hit your limit · resets 3pm (Asia/Tokyo)", "", "2030-12-30 06:01"),
        ("weekly limit · resets Jan 2, 1am (UTC)", "", "2031-01-02 01:01"),
        ("Try again at 1:10 AM.", "UTC", "2030-12-31 01:11"),
        ("Try again at 4:59 AM.", "UTC", "2030-12-30 05:00"),
        ("or try again at Jan 3rd, 2031 10:11 PM.", "UTC", "2031-01-03 22:12"),
        ("Try again in 2 days 3 hours 5 minutes.", "", "2031-01-01 08:05"),
        ("[retrying in 1h 59m attempt #1]", "", "2030-12-30 06:59"),
        ("Please try again in 1m30s", "", "2030-12-30 05:01:30"),
        ("try again in a moment, or try again at 77:00", "", "1970-01-01 00:00"),
    ],
)
def test_a_stated_reset(message, zone, moment):
    now, wanted = (
        datetime.fromisoformat(f"{one}+00:00").timestamp() for one in ("2030-12-30 05:00", moment)
    )
    assert reset_in(message, now, zone) == wanted


DIALECTS = ("claude", "codex", "opencode", "ralph", "copilot", "gemini", "pi", "qwen", "")


@pytest.mark.fuzz
def test_damaged_output_gives_a_sound_result_however_it_arrives(tmp_path):
    ralph = {"phase": "tool", "tool": "shell", "args": {"cmd": "ls"}, "status": "denied"}
    events = {"ralph": [ralph, {"phase": "done", "result": "ok", "usage": {"input_tokens": 1}}]}
    for path in sorted(RECORDED.iterdir()):
        recorded = events.setdefault(path.name.partition("-")[0], [])
        recorded += map(json.loads, path.read_text().splitlines())
    for seed in seeds(100):
        chance, file = random.Random(seed), tmp_path / "out"
        name = chance.choice(DIALECTS)
        own = events.get(name, [])
        said = chance.choices(own * 9 + events[chance.choice(sorted(events))], k=16)
        lines = [json.dumps(with_odd_values(one, chance)).encode() for one in said]
        lines.insert(chance.randrange(9), chance.randbytes(20))
        data = b"\n".join(lines)[: chance.choice([None, -chance.randrange(1, 99)])]
        dialect = dialect_named(name)
        piecemeal, whole, shown = OutputReader(file, dialect), OutputReader(file, dialect), []
        for end in [*sorted(chance.sample(range(len(data)), 3)), len(data)]:
            file.write_bytes(data[:end])
            shown += piecemeal.advance(ended=end == len(data))

        assert (shown, piecemeal.result) == (whole.advance(ended=True), whole.result), seed
        result = whole.result
        texts = [result.text, result.error, result.conversation, *result.denied, *shown]
        assert {type(text) for text in texts} == {str} and type(result.finished) is bool, seed
        assert type(result.tokens) is int and 0 <= result.tokens < 2**63, seed
        assert 0 <= result.cost_usd < 2**63, seed


@pytest.mark.fuzz
def test_any_words_name_a_reset_that_is_near_or_none():
    leads = ["try again", "resets", "retrying", "Try again at", "resets in", "retry after"]
    words = [*"0 9 31 99 9999999 12:00 25:61 0am 3pm ٣ ²".split(), "Feb 30,", "Jan 2nd", "s", "h"]
    words += ["ſep 1", "mſ", "at", "(UTC)", "(Asia)", "(a/../b)", f"({'x' * 300})", "1h", "5 days"]
    for seed in seeds(300):
        chance, now = random.Random(seed), 1.9e9
        message = " ".join([chance.choice(leads), *chance.choices(words, k=chance.randint(1, 4))])
        moment = reset_in(message, now, chance.choice(["", "UTC", "\0", "/etc", "Asia"]))
        assert moment == 0 or now - 3600 <= moment <= now + 400 * 86400, message


def test_endless_output_is_read_in_bounded_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(dialects, "LINE_LIMIT", 100)
    monkeypatch.setattr(dialects, "TEXT_LIMIT", 120)
    (file := tmp_path / "out").write_bytes(b"early\n" * 50 + b"x" * 1000 + b"\nlast")
    reading = OutputReader(file, None)
    assert reading.advance(ended=True)[-2:] == ["x" * 100, "last"]
    assert len(reading.result.text) == 120 and reading.result.text.endswith("x\nlast\n")
