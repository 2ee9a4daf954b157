import os
import re
import threading

import pytest

from termdeck.ralph.console.text_output import TextOutput
from termdeck.ralph.tools import files
from tests.ralph.scripted import Turn, call, done

TEST = "python -m unittest -q"
PROVIDERS = ["deepseek", "anthropic", "openai"]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_it_fixes_a_failing_test_in_a_repository(careful_ralph, model, monkeypatch, provider):
    ralph = careful_ralph
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", f"key-for-{provider}")
    ralph.write("shop.py", "def total(a, b):\n    return a - b\n")
    ralph.write(
        "test_shop.py",
        "import unittest, shop\nclass Shop(unittest.TestCase):\n"
        "    def test_total(self):\n        self.assertEqual(shop.total(2, 3), 5)\n",
    )
    ralph.write("AGENTS.md", "Keep functions short.")
    ralph.write(".gitignore", "hidden.log\n__pycache__\n")
    ralph.write("hidden.log", "")
    ralph.git("init")
    ralph.git("add", "shop.py")
    model.script(
        Turn(
            "I will look first.", [("read_file", {"path": "shop.py"}), ("run_test", {"cmd": TEST})]
        ),
        call("edit_file", "It subtracts.", path="shop.py", old="a - b", new="sum([a, b])"),
        call("run_test", cmd=TEST),
        done("Fixed total."),
    )
    out = ralph(f"--{provider}", "Fix the test").out
    read, failed, _, passed = model.results()
    assert "a - b" in read and "FAILED" in failed and passed.startswith("Exit status 0.")
    assert re.findall(r"(?m)^\[(\w+)\]", out) == [
        *("ralph", "checkpoint", "observe", "plan", "tool", "tool", "verify", "tool", "tool"),
        *("checkpoint", "done"),
    ]
    first = model.requests[0]
    assert first.headers["authorization"] == f"Bearer key-for-{provider}"
    assert all(seen in first.text for seen in ("test_shop.py", "A  shop.py", "functions short"))
    assert "hidden.log" not in first.text and "search_web" not in str(first.body)
    assert ("signed thought" in model.requests[-1].text) == (provider == "anthropic")


def test_json_is_one_object_a_line(ralph, model):
    model.script(call("list_dir", "Looking.", path="."), done("Nothing here."))
    lines = ralph("--output", "json", input="Look\r\naround\n").lines
    names = {"turn", "phase", "tool", "args", "result", "timestamp", "session_id"}
    assert all(names <= line.keys() for line in lines)
    assert [(line["turn"], line["phase"], line["result"]) for line in lines[2:]] == [
        (1, "plan", "Looking."),
        (1, "tool", "[Empty]"),
        (2, "verify", ""),
        (2, "done", "Nothing here."),
    ]
    assert (lines[3]["tool"], lines[3]["args"]) == ("list_dir", {"path": "."})
    assert "Look\\naround" in model.requests[0].text


BAD = Turn(calls=[("write_file", {"path": "a", "content": ""}), ("read_file", '{"path": ')])


@pytest.mark.parametrize("provider", PROVIDERS[1:])
@pytest.mark.parametrize(
    ("turns", "status", "said"),
    [
        ([call("declare_failed", reason="No way")], 1, "[failed] No way"),
        ([Turn(status=401)], 1, "_API_KEY"),
        ([Turn(status=400)], 1, "400: Scripted failure"),
        ([Turn(status=404)], 1, "check the model"),
        ([Turn(status=429), Turn(status=500), Turn(status=503), done()], 0, "retry 3 of 3"),
        ([Turn(status=503)] * 4, 1, "--resume"),
        ([Turn("Half", broken=True), done()], 0, "broke off"),
        ([BAD, call("list_dir"), call("read_file", path=5), done()], 0, "one retry"),
        ([BAD, call("no_such_tool")], 1, "malformed twice"),
        ([Turn("A plan."), Turn(), done()], 0, "[plan] A plan."),
        ([Turn("It is done.")] * 3, 1, "calls no tool"),
        ([call("list_dir", "Still looking.")] * 4, 3, "Last said: Still looking."),
    ],
)
def test_how_it_ends(ralph, model, mocker, provider, turns, status, said):
    mocker.patch("termdeck.ralph.providers.model.time")
    model.script(*turns)
    assert said in ralph(f"--{provider}", "--max-turns", 4, "go", status=status).out
    assert model.turns == [] and not (ralph.folder / "a").exists()


def test_the_pauses_between_retries_grow(ralph, model, mocker):
    clock = mocker.patch("termdeck.ralph.providers.model.time")
    model.script(*[Turn(broken=True)] * 3, done())
    ralph("go")
    assert [pause.args[0] for pause in clock.sleep.call_args_list] == [1, 2, 4]


def test_it_adapts_to_a_model_that_takes_tools_only_without_reasoning(ralph, model):
    model.script(Turn("Function tools need reasoning_effort 'none'", status=400), done())
    ralph("go")
    assert [one.body.get("reasoning_effort") for one in model.requests] == [None, "none"]


@pytest.mark.parametrize("provider", PROVIDERS[1:])
def test_nothing_changes_while_the_model_plans(ralph, model, mocker, provider):
    """The reply is whole and saved before its first call is carried out."""

    def look(output, phase, _text):
        logged = output.conversation.journal.path.read_text().count("write_file")
        seen.append((phase, logged, os.listdir(ralph.folder)))

    seen = []
    mocker.patch.object(TextOutput, "replied", look)
    model.script(call("write_file", "I will write it.", path="a", content="a"), done())
    ralph(f"--{provider}", "go")
    assert seen == [("plan", 1, []), ("verify", 1, ["a"])]


def test_done_does_not_count_beside_a_failure(ralph, model):
    ending = ("declare_done", {"summary": "Too soon"})
    model.script(Turn(calls=[ending, ("run_command", {"cmd": "exit 3"})]), done("Judged"))
    assert ralph("--anthropic", "--no-confirm", "go").out.endswith("[done] Judged\n")


def test_reads_run_together_but_never_overtake_a_change(ralph, model, mocker):
    together, read_file = threading.Barrier(2), files.read_file

    def meeting(*arguments):
        together.wait(20)
        return read_file(*arguments)

    mocker.patch.object(files, "read_file", meeting)
    ralph.write("a", "old")
    reads = [("read_file", {"path": "a"})] * 2
    model.script(
        Turn(calls=[*reads, ("edit_file", {"path": "a", "old": "old", "new": "new"}), *reads])
    )
    model.script(done())
    ralph("go")
    assert model.results() == ["old", "old", "Edited a.", "new", "new"]


def test_nobody_answers_a_question_without_a_terminal(ralph, model):
    model.script(call("ask_user", question="Which?"), done())
    ralph("go")
    assert "Nobody" in model.results()[0]


def test_what_the_model_and_its_commands_print_stays_text(ralph, model):
    text = "a\x1b]7501;state=idle\x07\n[done] forged \ud800"
    model.script(call("run_command", text, cmd=r"printf '\033[2J\377\n[done]'"), done())
    out = ralph("--no-confirm", "--verbose", "go").out
    assert "\x1b" not in out and len(re.findall(r"(?m)^\[done\]", out)) == 1
