"""ralph as an agent of the deck."""

import json
import os
import shlex

import pytest

from tests.harness.agents import install_fake
from tests.harness.product import PROGRAM
from tests.harness.waiting import until
from tests.plans.driver.running import Plans, numbered, states, step
from tests.prompts import conversing
from tests.ralph.scripted import Turn, call, done

pytestmark = pytest.mark.slow


def waiting(termdeck, text):
    def found():
        return next((s for s in termdeck.call("signals", pending=True) if text in s["text"]), None)

    return until(found, lambda: f"{termdeck.call('signals')}\n{termdeck.screen('r')}")


def test_requests_are_whole_in_the_inbox_and_answered_there(termdeck, model, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    termdeck.configure('[[policy.rules]]\ndecision = "allow"\ntool = "run_test"')
    folder = termdeck.folder
    (folder / "a").write_text("old\n")
    (folder / "build").mkdir()
    content = "".join(f"line {number}\n" for number in range(2000))
    command = f"echo {'long ' * 200}\ntouch denied"
    model.script(
        call("write_file", path="a", content=content),
        call("run_command", cmd=command),
        call("run_test", cmd="touch by-policy"),
        call("ask_user", question="Which\ncolour?"),
        call("delete_file", path="a"),
        call("run_test", cmd="rm -rf build"),
        done("Finished"),
    )
    termdeck.new(agent="ralph", name="r", prompt="Begin", size="40x8")

    edit = waiting(termdeck, "a")
    assert edit["complete"] and edit["paths"] == [str(folder / "a")]
    assert edit["diff"].endswith("-old\n" + "".join(f"+{x}\n" for x in content.splitlines()))
    assert termdeck.session("r")["state"] == "blocked"
    termdeck.kill_server()
    assert waiting(termdeck, "a")["id"] == edit["id"]
    termdeck.call("approve", request=edit["id"])
    assert termdeck.call("signals")[0]["diff"].endswith(" more characters\n")

    assert waiting(termdeck, "echo")["command"] == command
    termdeck.call("deny", request="r")
    assert waiting(termdeck, "colour")["text"] == "Which\ncolour?"
    termdeck.call("answer", request="r", text="Deep blue")
    waiting(termdeck, "a")
    termdeck.call("send", session="r", text="n", enter=True)
    assert waiting(termdeck, "rm -rf build")["choices"] == ["Yes", "No"]
    install_fake(termdeck)
    termdeck.call("server reload")
    other = {"TERMDECK_SESSION": termdeck.new(agent="fake")}
    assert "left to the user" in termdeck.run("answer", "r", "Yes", env=other, status=1).stderr
    termdeck.call("answer", request="r", text="1")
    termdeck.await_state("r", "idle")

    assert "Deep blue" in model.results() and (folder / "a").read_text() == content
    assert sorted(os.listdir(folder)) == ["a", "by-policy"]
    decided = [(one["decision"], one["decided_by"]) for one in termdeck.call("signals")]
    assert decided == [
        *[("approved", "user"), ("denied", "user"), ("approved", "policy 1")],
        *[("answered", "user"), ("answered", "pane"), ("answered", "user")],
    ]


def test_prompts_transcript_resume_and_fork(termdeck, model):
    def ask(session, text, reply):
        model.script(Turn(reply))
        assert conversing.ask(termdeck, session, text) == reply
        return model.requests[-1].text

    termdeck.new(agent="ralph", name="r", model="mine", size="60x10")
    tall = "\n".join(f"line {number}" for number in range(40))
    assert json.dumps(tall)[1:-1] in ask("r", tall, "First reply")
    conversation = termdeck.session("r")["conversation"]
    assert "First reply" in termdeck.run("transcript", "show", "r").stdout

    termdeck.call("fork", session="r", name="copy")
    assert "First reply" in ask("copy", "aside", "Forked reply")
    assert termdeck.session("copy")["conversation"] not in (None, conversation)

    termdeck.call("kill", session="r")
    termdeck.call("resume", session="r")
    sent = ask("r", "again", "Resumed reply")
    assert "First reply" in sent and "aside" not in sent
    assert model.requests[-1].body["model"] == "mine"

    model.script(Turn(status=401))
    termdeck.call("prompt", session="r", text="once more")
    termdeck.await_state("r", "error")
    assert any("login failed" in one["text"] for one in termdeck.call("signals"))
    termdeck.call("prompt", session="r", text="/new")
    until(lambda: termdeck.session("r")["conversation"] not in (None, conversation))


def test_it_is_recognised_when_typed_into_a_shell(termdeck, model):
    model.script(call("run_command", cmd="touch a"), done())
    termdeck.new(name="r")
    console = termdeck.attach(size=(130, 30))
    termdeck.call("send", session="r", text=f"{shlex.quote(PROGRAM)} ralph go", enter=True)
    waiting(termdeck, "touch a")
    console.see("CHECKPOINTS")
    console.until(lambda: console.text.count("1 before: ralph") == 2)  # In the pane, and beside it.
    until(
        lambda: termdeck.session("r")["agent"] == "ralph" and termdeck.session("r")["conversation"]
    )
    termdeck.call("approve", request="r")
    termdeck.see("r", "[done]")
    until(lambda: termdeck.session("r")["agent"] == "shell")


def test_it_works_and_reviews_for_a_plan(termdeck, model, monkeypatch):
    monkeypatch.chdir(termdeck.folder)
    plans = Plans(termdeck)
    plans.init()
    writing = call("write_file", path="a.txt", content="made")
    checking = call("run_test", cmd="test -s a.txt")
    model.script(writing, checking, done("Made it."))
    model.script(call("write_file", path="meddled", content=""), done("REVIEW_PASS"))

    run = plans.run(numbered(step("a")), agent="ralph", reviewer="ralph", attempts=1)

    assert states(run) == {"a": "completed"} and plans.show(run, "a.txt") == "made"
    assert "Exit status 0." in model.requests[2].text and "read-only" in model.results()[0]
    attempt = run["steps"][0]["history"][0]
    assert attempt["outcome"]["report"] == "Made it." and attempt["tokens"] > 0


def test_as_a_worker_it_does_ordinary_work_and_nothing_beyond_it(termdeck, model, monkeypatch):
    monkeypatch.chdir(termdeck.folder)
    plans = Plans(termdeck)
    plans.init(old="x")
    beyond = ["git diff --output=made", "rm -r ../other"]
    ordinary = ["git log --oneline | grep Begin > a.txt", "mkdir -p cache/x && rm -rf cache"]
    commands = [call("run_command", cmd=one) for one in [*beyond, *ordinary]]
    model.script(*commands, call("delete_file", path="old"), done("Done."))

    run = plans.run(numbered(step("a")), agent="ralph", attempts=1)

    assert plans.files(run) == ["PLAN.md", "README", "a.txt"]
    assert run["steps"][0]["history"][0]["outcome"]["denied"] == [f"$ {one}" for one in beyond]


def test_a_plan_drives_its_screen_but_cannot_accept_a_repositorys_settings(
    termdeck, model, monkeypatch
):
    monkeypatch.chdir(termdeck.folder)
    plans = Plans(termdeck)
    plans.init(**{".ralph.toml": "[whitelisted_commands]\ntest = ['tar']"})

    def reporting(request):
        [path] = {word.rstrip(",") for word in request.text.split() if ".report.md" in word}
        return call("write_file", path=path, content="<<<BEGIN>>>\nMade it.\n<<<END>>>\n")

    model.script(call("write_file", path="a.txt", content="made"))
    model.script(call("run_test", cmd="tar -cf b.txt README"), reporting, done())

    run = plans.run(numbered(step("a")), agent="ralph", interactive=True, attempts=1)

    assert states(run) == {"a": "completed"} and "b.txt" not in plans.files(run)
    assert "Denied. Nobody is here" in model.requests[2].text


def test_a_sentence_that_begins_with_a_path_is_a_prompt(termdeck, model):
    model.script(done("Looked"))
    session = termdeck.new(agent="ralph")
    assert "Looked" in conversing.ask(termdeck, session, "/api returns 500")
    assert conversing.prompts_of(termdeck, session) == ["/api returns 500"]
    refused = termdeck.run("prompt", session, "/nosuch", "--wait", status=1)
    assert "There is no /nosuch" in refused.stderr
