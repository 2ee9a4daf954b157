import os

import pytest

from termdeck import __version__
from termdeck.config.sections.ralph import PROVIDERS, RalphSettings
from termdeck.core.errors import TermdeckError
from termdeck.ralph.providers.endpoint import ModelChoice, choose_endpoint
from tests.ralph.scripted import call, done

NO_ADDRESS = {f"{name.upper()}_BASE_URL": "" for name in PROVIDERS}


@pytest.mark.parametrize(
    ("words", "env", "status", "said"),
    [
        ("--openai --deepseek go", {}, 64, "exclude each other"),
        ("--resume --new-session", {}, 64, "exclude each other"),
        ("two words", {}, 64, "extra argument"),
        ("--fork go", {}, 64, "--resume"),
        ("--max-turns 0 go", {}, 64, "--max-turns"),
        ("--output xml go", {}, 64, "--output"),
        ("--nonsense", {}, 64, "--nonsense"),
        ("", {}, 64, "give a prompt"),
        ("--interactive go", {}, 64, "needs a terminal"),
        ("--workspace nowhere go", {}, 64, "no folder nowhere"),
        ("--context nothing go", {}, 64, "nothing does not exist"),
        ("--base-url localhost:1 go", {}, 64, "no address"),
        ("--session-id ../a go", {}, 64, "UUID"),
        ("go", {"RALPH_MAX_TURNS": "many"}, 64, "RALPH_MAX_TURNS"),
        ("go", {"RALPH_DEFAULT_PROVIDER": "other"}, 64, "RALPH_DEFAULT_PROVIDER"),
        ("sessions", {}, 64, "sessions --help"),
        ("sessions clean --older-than -1", {}, 64, "--older-than"),
        ("checkpoint nonsense", {}, 64, "unknown command"),
        ("--resume", {}, 1, "no conversation"),
        ("--resume 0123abcd", {}, 1, "no conversation `0123abcd`"),
        ("--deepseek go", {"DEEPSEEK_BASE_URL": ""}, 1, "DEEPSEEK_API_KEY is not set"),
        ("--anthropic go", {"ANTHROPIC_BASE_URL": ""}, 1, "ANTHROPIC_API_KEY is not set"),
        ("--openai go", {"OPENAI_BASE_URL": ""}, 1, "OPENAI_API_KEY is not set"),
        ("go", {"RALPH_DEFAULT_PROVIDER": "", **NO_ADDRESS}, 1, "set one of DEEPSEEK_API_KEY"),
    ],
)
def test_refusals_are_one_line_and_leave_nothing(ralph, monkeypatch, words, env, status, said):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    [line] = ralph(*words.split(), status=status).err.splitlines()
    assert said in line and ralph.json("sessions", "list") == []


def test_json_names_the_conversation_and_ends_even_if_nothing_begins(ralph, model, monkeypatch):
    ralph.write(".ralph.toml", "whitelisted_commands.test = ['sh']")
    model.script(done())
    first, *_, last = ralph("--output", "json", "go").lines
    assert "Left out" in first["result"] and first["session_id"] == last["session_id"]
    monkeypatch.setenv("OPENAI_BASE_URL", "")
    first, last = ralph("--output", "json", "go", status=1).lines
    assert last["phase"] == "failed" and "OPENAI_API_KEY" in last["result"]


def test_version_and_help(ralph):
    assert ralph("-v").out == ralph("--version").out == f"ralph {__version__}\n"
    assert "--resume [ID]" in ralph("--help").out


@pytest.mark.parametrize(
    ("choice", "env", "expected"),
    [
        (ModelChoice(), {"DEEPSEEK_API_KEY": "k", "OPENAI_API_KEY": "o"}, ("deepseek-flash", "k")),
        (ModelChoice(), {"DEEPSEEK_BASE_URL": "http://localhost"}, ("deepseek-flash", "")),
        (ModelChoice(model="m"), {"ANTHROPIC_API_KEY": " k\n"}, ("m", "k")),
        (ModelChoice("", "m", "http://localhost/v1"), {"DEEPSEEK_API_KEY": "k"}, ("m", "")),
    ],
)
def test_the_key_chooses_the_provider(choice, env, expected):
    endpoint = choose_endpoint(choice, RalphSettings(), env)
    assert (endpoint.model, endpoint.key) == expected


def test_a_retired_model_names_its_successor():
    with pytest.raises(TermdeckError, match="retired; use deepseek-flash"):
        choose_endpoint(
            ModelChoice(model="deepseek-chat"), RalphSettings(), {"DEEPSEEK_API_KEY": "k"}
        )


def test_options_go_over_variables(ralph, model, monkeypatch):
    ralph.write("sub/here", "")
    ralph.write("notes", "Mind the gap")
    monkeypatch.setenv("RALPH_WORKSPACE", "sub")
    monkeypatch.setenv("RALPH_MAX_TURNS", "1")
    model.script(call("list_dir"), call("list_dir"), done())
    ralph("--base-url", f"{model.url}/own", "--model", "mine", "--context", "notes", "go", status=3)
    ralph("--max-turns", 2, "--resume")
    last = model.requests[-1]
    assert (last.path, last.body["model"]) == ("/own/chat/completions", "mine")
    assert model.results() == ["here", "here"] and "Mind the gap" in last.text


def test_bytes_that_are_not_utf_8_do_no_harm(ralph, model):
    odd = os.fsdecode(b"caf\xe9")
    ralph.write(f"{odd}/{odd}", "")
    model.script(call("list_dir"), done())
    ralph("--workspace", odd, odd)
    assert model.results() == ["caf?"]


def test_sessions_are_listed_shown_and_cleaned(ralph, model):
    model.script(call("list_dir"), done("First"), call("declare_failed", reason="Second"))
    ralph("one")
    ralph("two", status=1)
    new, old = ralph.json("sessions", "list")
    assert [(one["title"], one["status"], one["turns"]) for one in (new, old)] == [
        ("two", "failed", 1),
        ("one", "done", 2),
    ]
    assert old["id"][:8] in ralph("sessions", "list").out
    shown = ralph("sessions", "show", old["id"][:8]).out
    assert "[user] one\n[tool] list_dir  (ok)\n[assistant] First" in shown and old["log"] in shown
    assert os.stat(old["log"]).st_mode & 0o077 == 0
    os.utime(old["log"], (0, old["updated_at"] - 31 * 86400))
    assert "Removed 0" in ralph("sessions", "clean", "--older-than", 40).out
    assert "Removed 1" in ralph("sessions", "clean").out
    assert [one["id"] for one in ralph.json("sessions", "list")] == [new["id"]]


def test_an_address_gets_a_key_only_when_it_is_named_with_the_provider(ralph, model, monkeypatch):
    def sends_key(*words):
        monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: made-up-key")
        model.script(done())
        ralph(*words, "go")
        headers = model.requests[-1].headers
        assert ("x-gateway" in headers) == ("made-up-key" in headers["authorization"])
        return "made-up-key" in str(headers)

    assert sends_key()
    assert not sends_key("--base-url", f"{model.url}/one", "--resume")
    assert not sends_key("--resume")
    assert sends_key("--openai", "--resume")
    assert sends_key("--resume")
    assert not sends_key("--base-url", f"{model.url}/two", "--resume")
    assert not sends_key("--base-url", f"{model.url}/one", "--new-session")
