"""Which API a model is asked through, and how large its context may grow."""

import json

import pytest

from termdeck.config.sections.ralph import Provider, RalphSettings
from termdeck.ralph.providers.endpoint import ModelChoice, choose_endpoint
from termdeck.ralph.providers.window import context_window
from tests.ralph.scripted import SUMMARY, Turn, call, done

OWN = ("--model", "gpt-6-astra")
KEYS = {f"{name}_API_KEY": "key" for name in ("OPENAI", "ANTHROPIC", "DEEPSEEK")}


def endpoint(provider, model="", url="", **own):
    settings = RalphSettings(providers={provider: Provider(**own)})
    return choose_endpoint(ModelChoice(provider, model, url, url, model), settings, KEYS)


def kinds(request):
    return [item.get("type", item.get("role")) for item in request.body["input"]]


@pytest.mark.parametrize(
    ("chosen", "api"),
    [
        (endpoint("openai"), "responses"),
        (endpoint("openai", openai_api="chat"), "chat"),
        (endpoint("openai", "gpt-5.5", "http://localhost/v1"), "either"),
        (endpoint("openai", "", "http://localhost/v1"), "chat"),
        (endpoint("openai", "gpt-oss-20b", "http://localhost/v1"), "chat"),
        (endpoint("deepseek"), "chat"),
    ],
)
def test_the_api_follows_the_address_and_the_model(chosen, api):
    assert chosen.openai_api == api


def test_reasoning_is_on_and_goes_back_with_each_call_even_after_a_resume(ralph, model):
    both = [("list_dir", {}), ("read_file", {"path": "gone"})]
    model.script(Turn("Looking.", both, tokens=100), done())
    lines = ralph(*OWN, "--output", "json", "--max-turns", 1, "go", status=3).lines
    assert [lines[-1]["usage"][name] for name in ("input", "output", "cache_read")] == [50, 10, 50]
    assert lines[-1]["model"] == "gpt-6-astra"
    assert "Thinking" in ralph("--resume", "--verbose").out
    first, second = model.requests
    assert (first.path, first.body["reasoning"]["effort"]) == ("/responses", "medium")
    assert first.body["include"] == ["reasoning.encrypted_content"]
    calls = ["function_call"] * 2 + ["function_call_output"] * 2
    assert kinds(second)[2:8] == ["reasoning", "message", *calls]
    assert second.body["input"][3]["phase"] == "commentary"


@pytest.mark.parametrize(
    ("complaint", "reasoning"),
    [
        ("You must be verified to generate reasoning summaries", {"effort": "medium"}),
        ("'medium' is not supported. Supported values are: 'high'", {"summary": "auto"}),
        ("Unsupported parameter: 'reasoning.effort'", None),
    ],
)
def test_what_a_model_refuses_is_left_out(ralph, model, complaint, reasoning):
    model.script(Turn(complaint, status=400), call("list_dir"), done())
    ralph(*OWN, "go")
    assert model.requests[-1].body.get("reasoning") == reasoning


def test_reasoning_that_cannot_be_decrypted_is_dropped_and_new_reasoning_is_kept(ralph, model):
    refused = Turn("It could not be verified", status=400, code="invalid_encrypted_content")
    model.script(call("list_dir"), refused, call("list_dir"), done())
    ralph(*OWN, "go")
    assert [kinds(one).count("reasoning") for one in model.requests] == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("turns", "status", "said"),
    [
        ([Turn("Oops", code="server_error"), done()], 0, "HTTP 500: Oops; retry 1"),
        ([Turn("Half", broken=True), done()], 0, "broke off"),
        ([Turn("No", code="invalid_prompt")], 1, "HTTP 400: No"),
        ([Turn("Over", status=429, code="insufficient_quota")], 1, "has no credit"),
        ([Turn("Slow", status=429, retry_after="3600")], 1, "try again in 3600 seconds"),
        ([Turn(calls=[("list_dir", "{")]), done()], 0, "one retry"),
    ],
)
def test_how_a_response_fails(ralph, model, mocker, turns, status, said):
    mocker.patch("termdeck.ralph.providers.model.time")
    model.script(*turns)
    assert said in ralph(*OWN, "--worker", "go", status=status).out
    assert model.turns == []


def test_a_gateway_with_no_responses_api_is_spoken_to_by_chat(ralph, model):
    model.has_responses = False
    model.script(done())
    assert "the chat API is used" in ralph(*OWN, "go").out


def test_a_conversation_of_the_first_release_goes_on_through_any_api(ralph, model, paths):
    start = {"workspace": str(ralph.folder), "provider": "openai", "model": "gpt-6-sol"}
    asked = {"id": "call_old", "name": "list_dir", "arguments": "{}"}
    reply = {"text": "Old.", "calls": [asked], "reasoning": "", "signed": [], "cut_off": False}
    records = [
        {"type": "start", **start, "base_url": "", "key_for": ""},
        {"type": "prompt", "text": "Begun long ago"},
        {"type": "reply", **reply, "usage": {"input": 200_000, "output": 1}},
        {"type": "result", "call": "call_old", "text": "a", "status": "ok", "diff": ""},
        {"type": "end", "outcome": "exhausted", "text": "The budget of 200,000 tokens is spent"},
    ]
    log = paths.data / "ralph/11111111-1111-4111-8111-111111111111.jsonl"
    log.parent.mkdir(parents=True)
    log.write_text("".join(json.dumps(record) + "\n" for record in records))
    model.script(*[done()] * 3)
    ralph("--resume", "11111111")
    assert kinds(model.requests[0])[:4] == [
        *("user", "assistant", "function_call", "function_call_output")
    ]
    ralph("--resume", "11111111", "--anthropic", "more")
    assert "sealed" not in model.requests[1].text
    ralph("--resume", "11111111", *OWN, "--openai", "more")
    assert "signature" not in model.requests[2].text


def test_the_window_is_the_users_the_servers_or_the_tables(model):
    assert context_window(endpoint("anthropic", "claude-haiku-4-5")) == 200_000
    for provider in ("openai", "anthropic", "deepseek"):
        assert context_window(endpoint(provider)) >= 1_000_000
    assert context_window(endpoint("openai", context_window=5000)) == 5000
    assert context_window(endpoint("openai", "openai/gpt-4o", model.url)) == 128_000
    assert context_window(endpoint("openai", "own", model.url)) == 64_000
    model.models = [{"id": "other", "context_length": 9}, {"id": "gpt-4o", "max_model_len": 8192}]
    assert context_window(endpoint("openai", "gpt-4o", model.url)) == 8192
    model.models = [{"id": "model.gguf", "meta": {"n_ctx": 16384}}]
    assert context_window(endpoint("openai", "", model.url)) == 16384


@pytest.mark.parametrize(("name", "summaries"), [("gpt-6-astra", 0), ("gpt-4o", 1)])
def test_a_long_history_is_summarised_only_where_the_window_needs_it(ralph, model, name, summaries):
    model.script(*[call("list_dir")] * 3, Turn(calls=[("list_dir", {})], tokens=150_000), done())
    ralph("--model", name, "go")
    assert len(model.summaries) == summaries


def test_a_history_that_is_refused_as_too_long_is_summarised(ralph, model):
    refused = Turn("Too much input", status=400, code="context_length_exceeded")
    model.script(call("list_dir", "Early"), refused, done())
    ralph(*OWN, "The task")
    last = model.requests[-1].text
    assert SUMMARY in last and "The task" in last and "Early" not in last
