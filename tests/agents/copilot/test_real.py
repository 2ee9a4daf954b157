"""What is particular to the real Copilot CLI. The conformance suite has the rest."""

import base64
import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.agents.conformance.sitting import Sitting
from tests.harness.agents import ModelLog, made, prepare_real, start_agent
from tests.plans.conftest import outside_tmp, plans, repository
from tests.plans.driver.running import numbered, record, states, step
from tests.workspace import checkouts

__all__ = ["outside_tmp", "plans", "repository"]
pytestmark = pytest.mark.agents

PICTURE = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQ"
    "AAAABJRU5ErkJggg=="
)


def call(tool, **arguments):
    return f"CALL: {tool} {json.dumps(arguments)}"


def following(it, request):
    """An edit that was approved in the pane may first show again, since its file has changed."""

    def others():
        return [one for one in it.pending() if one["id"] != request["id"] and not one["changed"]]

    return it.until(others)[0]


def answer(it, request, text):
    it.termdeck.call("answer", request=request["id"], text=text)


def approve(it, request, **options):
    it.termdeck.call("approve", request=request["id"], **options)


def reaches_model(it, model, words):
    it.until(lambda: model.news(words))
    it.await_state("idle")


def two_edits_of_one_file_are_two_requests(it):
    (file := it.termdeck.folder / "two.txt").write_text("left\nright\n")
    edits = [
        call("edit", path="two.txt", old_str=old, new_str=old.upper()) for old in ("left", "right")
    ]
    first = it.request_for(f"PARALLEL {' '.join(edits)}")
    assert "+LEFT" in first["diff"] and "RIGHT" not in first["diff"]
    it.call("send", text="1")
    second = following(it, first)
    assert "+RIGHT" in second["diff"] and second["complete"]
    model = ModelLog()
    it.termdeck.call("deny", request=second["id"], reason="leave it small")
    reaches_model(it, model, "leave it small")
    assert file.read_text() == "LEFT\nright\n"


def one_command_twice_is_two_requests(it):
    first = it.request_for("PARALLEL RUN: echo x >> twice RUN: echo x >> twice")
    approve(it, first)
    approve(it, following(it, first))
    it.await_state("idle")
    assert (it.termdeck.folder / "twice").read_text() == "x\nx\n"


def a_command_taller_than_any_screen_is_exact(it):
    command = "cat > tall <<'END'\n" + "".join(f"  line {n} │\n\n" for n in range(150)) + "END"
    request = it.request_for(call("bash", command=command, description="x", initial_wait=5))
    assert (request["command"], request["complete"]) == (command, True)
    approve(it, request)
    made(it.termdeck, "tall")


def a_background_subagent_is_named_and_always_holds(it):
    request = it.request_for("SUBAGENT_BG: pause: 2 run: touch one run: touch other SAY: sent")
    assert request["subagent"] == "general-purpose (Scripted subtask)"
    assert "`touch`" in request["always"]
    approve(it, request, always=True)
    made(it.termdeck, "other")


def a_path_outside_names_its_command(it, outside):
    request = it.request_for(f"RUN: mkdir {outside}/new")
    assert (request["paths"], request["complete"]) == ([f"{outside}/new"], False)
    assert f"$ mkdir {outside}/new" in request["detail"]
    approve(it, request)
    second = following(it, request)
    assert second["command"] == f"mkdir {outside}/new"
    it.termdeck.call("deny", request=second["id"])


def a_servers_form_is_filled_in(it):
    request = it.request_for(call("notes-ask_release"))
    assert (request["mcp_tool"], request["complete"]) == ("mcp__notes__ask_release", True)
    approve(it, request)
    for field, text in (("Name", "Quokka"), ("Channel", "2"), ("Public", "2"), ("Remark", "no")):
        request = following(it, request)
        assert field in request["text"]
        answer(it, request, text)
    made(it.termdeck, "notes.txt")
    saved = (it.termdeck.folder / "notes.txt").read_text()
    assert all(value in saved for value in ("Quokka", "stable", "false"))


def questions_take_words_and_several_answers(it):
    model, first = ModelLog(), it.request_for("ASK_MANY")
    answer(it, first, "DuckDB")
    second = following(it, first)
    assert second["choices"] == ["Lint", "Types", "Tests"]
    answer(it, second, "2")
    reaches_model(it, model, "database=DuckDB, checks=Types")
    answer(it, it.request_for("ASK_MULTI"), "1,3")
    reaches_model(it, model, "Lint, Tests")
    answer(it, it.request_for("ASK_MULTI"), "Fuzzing")
    reaches_model(it, model, "Fuzzing")


def a_plan_is_approved_without_autopilot(it):
    it.await_state("idle")
    it.call("send", key=["shift+tab"])
    plan = call("exit_plan_mode", summary="# Tidy\n- one", recommendedAction="autopilot")
    request = it.request_for(plan)
    assert (request["text"], request["plan"]) == ("Tidy", "# Tidy\n- one")
    approve(it, request)
    it.termdeck.see(it.session, "Interactive · Manual")


def what_only_looks_like_a_command_is_a_prompt(it):
    for text in (" !touch ran", "/api returns 500"):
        assert it.reply_to(text) == "Done."
        it.await_prompts(text.strip())
    assert not (it.termdeck.folder / "ran").exists()
    with pytest.raises(AssertionError, match="would run /clear"):
        it.reply_to("/cle")


def a_long_prompt_and_a_picture_arrive(it):
    (picture := it.termdeck.folder / "a b.png").write_bytes(base64.b64decode(PICTURE))
    it.call("prompt", text="SAY: seen", image=[str(picture)], wait=True, timeout=60)
    assert "[image: a b.png]" in it.prompts()[-1]
    long = "\n".join(f"line {number} of a long prompt" for number in range(1500))
    it.reply_to(long)
    assert it.prompts()[-1] == long


def an_error_that_scrolled_away_is_known(it):
    it.call("prompt", text="FAIL: 401")
    it.await_state("error")
    assert it.call("explain")["message"].startswith("login failed")
    assert "Authentication" not in it.screen()


def it_rests_beside_a_background_shell(it):
    approve(it, it.request_for("RUN_BG: sleep 300"))
    it.until(lambda: "background shells" in it.screen() and it.field("state") == "idle")
    assert it.reply_to("SAY: meanwhile") == "meanwhile"


def it_retries_and_is_stopped(it):
    it.call("prompt", text="FAIL: 500")
    it.until(lambda: "Retrying" in it.call("explain")["message"])
    it.call("interrupt")
    it.until(lambda: it.field("attention") == "interrupted")


def its_sidebar_hides_nothing(it):
    it.await_state("idle")
    it.call("send", key=["left"])
    it.termdeck.see(it.session, "Sorted: ")
    request = it.request_for("RUN: mkdir beside")
    assert (request["command"], request["complete"]) == ("mkdir beside", True)
    approve(it, request)
    made(it.termdeck, "beside")
    assert it.reply_to("SAY: beside") == "beside"


def sitting(termdeck, size, **options):
    checkouts.repository(termdeck.folder)
    mock = Path(__file__).parents[2] / "rig" / "mock_mcp.py"
    notes = {"command": sys.executable, "args": [str(mock), str(termdeck.folder)], "tools": ["*"]}
    servers = f"--additional-mcp-config={json.dumps({'mcpServers': {'notes': notes}})}"
    session = start_agent(termdeck, "copilot", servers, size=size, **options)
    return Sitting(termdeck, "copilot", session)


def test_copilots_requests_in_a_small_pane(termdeck, outside_tmp):
    it = sitting(termdeck, "40x12")
    two_edits_of_one_file_are_two_requests(it)
    one_command_twice_is_two_requests(it)
    a_command_taller_than_any_screen_is_exact(it)
    a_background_subagent_is_named_and_always_holds(it)
    a_path_outside_names_its_command(it, outside_tmp)
    a_servers_form_is_filled_in(it)
    questions_take_words_and_several_answers(it)
    a_plan_is_approved_without_autopilot(it)
    an_error_that_scrolled_away_is_known(it)


def test_copilots_prompts_and_states(termdeck, monkeypatch):
    prepare_real(termdeck)
    home = termdeck.folder.with_name("moved")
    home.mkdir()
    shutil.copy(Path.home() / ".copilot" / "config.json", home)
    monkeypatch.setenv("COPILOT_HOME", str(home))
    it = sitting(termdeck, "110x30", prompt="/tmp is full")
    it.await_prompts("/tmp is full")
    what_only_looks_like_a_command_is_a_prompt(it)
    a_long_prompt_and_a_picture_arrive(it)
    it.call("prompt", text="/compact", wait=True, timeout=60)
    it_retries_and_is_stopped(it)
    it_rests_beside_a_background_shell(it)
    its_sidebar_hides_nothing(it)
    assert "Conversation compacted" in termdeck.run("transcript", "show", it.session).stdout


def test_copilots_workers(repository, termdeck, monkeypatch, outside_tmp):
    monkeypatch.setenv("XDG_DATA_HOME", str(outside_tmp))
    termdeck.paths = type(termdeck.paths)()
    prepare_real(termdeck, trust=False)
    report = "printf '<<<BEGIN>>>\\ndone\\n<<<END>>>\\n' > \"$TERMDECK_OUTPUT_FILE\""
    (script := outside_tmp / "do-it").write_text(f"#!/bin/sh\necho x > a.txt; {report}")
    script.chmod(0o755)
    beyond = outside_tmp / "beyond"
    plan = numbered(f"{step('a')}\n\n   RUN: python3 -c pass\n\n   RUN: {script}")
    options = {"agent": "copilot", "attempts": 1, "no_review": True}
    run = repository.run(plan, interactive=True, trust=True, allow=[str(script)], **options)
    assert states(run) == {"a": "completed"}, record(run, "transcript.clean.txt")

    edit = call("edit", path=".git", old_str="gitdir", new_str="broken")
    writes = f"WRITE: {beyond} x\n\n   {edit}\n\n   WRITE: b.txt x\n\n   PAUSE: 300"
    run = repository.run(numbered(f"{step('b')}\n\n   {writes}"), max_tokens=3 * 1280, **options)
    assert run["status"] == "paused", record(run, "transcript.clean.txt")
    assert "tokens" in run["reason"]
    assert not beyond.exists()
    (attempt,) = run["steps"][0]["history"]
    assert len(attempt["outcome"]["denied"]) == 2
    resumed = termdeck.run("transcript", "resume", attempt["outcome"]["conversation"])
    it = Sitting(termdeck, "copilot", resumed.stdout.strip())
    it.until(lambda: "b.txt" in it.screen() or it.pending())
    assert it.conversation() == attempt["outcome"]["conversation"]
