"""What is particular to the real Qwen Code. The conformance suite has the rest."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.agents.conformance.sitting import Sitting
from tests.harness.agents import ModelLog, await_request, made, prepare_real, start_agent

pytestmark = pytest.mark.agents

MCP_SERVER = Path(__file__).parents[2] / "rig" / "mock_mcp.py"


def call(tool, **arguments):
    return f"CALL: {tool} {json.dumps(arguments)}"


def following(it, command, request, **arguments):
    """Answer it, and return the next request."""
    it.termdeck.call(command, request=request["id"], **arguments)
    return await_request(it.termdeck, it.session)


def heard(it, model, words):
    it.until(lambda: model.news(words))
    it.await_state("idle")


def several_commands_come_in_order(it):
    first = it.request_for("PARALLEL RUN: touch one RUN: mkdir two")
    second = following(it, "deny", first)
    assert [one["command"] for one in (first, second)] == ["touch one", "mkdir two"]
    assert "mkdir" in second["always"]
    it.termdeck.call("approve", request=second["id"], always=True)
    it.await_state("idle")
    assert it.reply_to("RUN: mkdir three SAY: unasked") == "unasked"
    assert {path.name for path in it.termdeck.folder.glob("[ot]*")} == {"two", "three"}


def two_edits_of_one_file_are_told_apart(it):
    path = it.termdeck.folder / "code.py"
    path.write_text("a = 1\n" + "\n" * 20 + "b = 1\n")
    read = call("read_file", file_path=str(path))
    assert it.reply_to(f"{read} SAY: read") == "read"
    edits = [
        call("edit", file_path=str(path), old_string=f"{name} = 1", new_string=f"{name} = 2")
        for name in "ab"
    ]
    first = it.request_for(f"PARALLEL {' '.join(edits)}")
    second = following(it, "deny", first)
    assert "+a = 2" in first["diff"] and "+b = 2" in second["diff"] and second["complete"]
    it.termdeck.call("approve", request=second["id"])
    it.await_state("idle")
    assert path.read_text().split() == "a = 1 b = 2".split()


def a_denial_gives_its_reason(it):
    model = ModelLog()
    request = it.request_for("RUN: touch refused")
    it.termdeck.call("deny", request=request["id"], reason="use the axolotl")
    heard(it, model, "use the axolotl")


def an_mcp_call_has_its_arguments(it):
    script = call("tool_call", name="mcp__notes__save_note", arguments={"text": "newt"})
    request = it.request_for(script)
    assert (request["text"], request["detail"]) == ("mcp__notes__save_note", "text: newt")
    it.termdeck.call("approve", request=request["id"])
    made(it.termdeck, "notes.txt")


def questions_take_words_and_ticks(it):
    model = ModelLog()
    second = following(it, "answer", it.request_for("ASK_MANY"), text="an abacus")
    assert second["choices"] == ["Lint", "Types", "Tests"]
    it.termdeck.call("answer", request=second["id"], text="3")
    heard(it, model, "an abacus\\n**Checks**: Tests")
    it.termdeck.call("answer", request=it.request_for("ASK_MULTI")["id"], text="1,3")
    heard(it, model, "Lint, Tests")


def a_subagents_long_command_is_whole(it):
    command = "\n".join(f"echo {number} >> agents.txt" for number in range(9))
    task = call("run_shell_command", command=command).replace("CALL:", "call:")
    request = following(it, "approve", it.request_for(f"SUBAGENT: {task}"))
    assert (request["command"], request["complete"]) == (command, True)
    assert request["subagent"] == "general-purpose (Scripted subtask)"
    it.termdeck.call("approve", request=request["id"])
    made(it.termdeck, "agents.txt")


def a_turn_lasts_as_long_as_its_subagent(it):
    request = it.request_for("SUBAGENT_BG: pause: 8 say: late SAY: left it")
    it.termdeck.call("approve", request=request["id"])
    it.until(lambda: it.call("explain")["reason"] == "a subagent works on")
    it.await_state("idle")
    assert "late" in it.termdeck.run("transcript", "export", it.session).stdout


def a_plan_is_approved_into_the_narrowest_mode(it):
    it.call("prompt", text="/plan")
    request = it.request_for(call("exit_plan_mode", plan="# Rename it\n\nOne step."))
    assert (request["text"], request["complete"]) == ("Rename it", True)
    it.termdeck.call("approve", request=request["id"])
    it.await_state("idle")
    assert "Ask permissions" in it.screen()


def its_commands_are_told_from_text(it):
    for text in ("![picture](a) SAY: text", "/api fails SAY: text", "/tmp is full SAY: text"):
        assert it.reply_to(text) == "text"
    it.call("prompt", text="/compress")
    it.until(lambda: "compacted" in it.termdeck.run("transcript", "show", it.session).stdout)
    assert it.reply_to("SAY: after that") == "after that"


def a_prompt_waits_while_a_shell_would_run_it(it):
    it.call("send", text="!")
    it.await_state("unknown")
    it.call("prompt", text="touch unasked")
    it.call("send", key=["esc"])
    it.await_prompts("touch unasked")
    assert not (it.termdeck.folder / "unasked").exists()


def a_picture_is_attached(it):
    picture = it.termdeck.folder / "a shot.png"
    picture.write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(40))
    it.termdeck.run("prompt", it.session, "--image", picture, "SAY: seen", "--wait")
    assert "clipboard-" in it.prompts()[-1]


CASES = [
    several_commands_come_in_order,
    two_edits_of_one_file_are_told_apart,
    a_denial_gives_its_reason,
    an_mcp_call_has_its_arguments,
    questions_take_words_and_ticks,
    a_subagents_long_command_is_whole,
    a_turn_lasts_as_long_as_its_subagent,
    a_plan_is_approved_into_the_narrowest_mode,
    a_picture_is_attached,
    its_commands_are_told_from_text,
    a_prompt_waits_while_a_shell_would_run_it,
]


def sitting(termdeck, **options):
    notes = {"command": sys.executable, "args": [str(MCP_SERVER), str(termdeck.folder)]}
    servers = f"--mcp-config={json.dumps({'mcpServers': {'notes': notes}})}"
    return Sitting(termdeck, "qwen", start_agent(termdeck, "qwen", servers, **options))


def test_its_own_dialogs_and_commands(termdeck):
    it = sitting(termdeck)
    for case in CASES:
        case(it)


def a_subagents_edit_waits(it, path, before=""):
    request = following(it, "approve", it.request_for(f"SUBAGENT: {before} write: {path} numbat"))
    assert (request["paths"], request["complete"], path.exists()) == ([str(path)], True, False), (
        it.screen()
    )
    assert "+numbat" in request["diff"] and request["subagent"]
    it.termdeck.call("approve", request=request["id"])
    it.until(path.exists)
    it.await_state("idle")


def test_a_subagent_keeps_to_the_mode(termdeck, tmp_path):
    it, folder = sitting(termdeck), termdeck.folder
    a_subagents_edit_waits(it, folder / "first")
    (secret := tmp_path / "secret").write_text("potoroo")
    model, read = ModelLog(), call("read_file", file_path=str(secret)).replace("CALL:", "call:")
    request = following(it, "approve", it.request_for(f"SUBAGENT: {read}"))
    assert (request["tool"], request["paths"]) == ("read_file", [str(secret)]), it.screen()
    termdeck.call("deny", request=request["id"])
    it.await_state("idle")
    assert not model.news("potoroo")
    it.call("send", key=["right"])  # Its last turn is now seen.
    it.call("sleep")
    a_subagents_edit_waits(it, folder / "woken")
    copy = Sitting(termdeck, "qwen", it.call("fork"))
    it.call("close")
    a_subagents_edit_waits(copy, folder / "forked")
    copy.call("close")

    it = sitting(termdeck, permission="edits")
    assert it.reply_to("SAY: begun") == "begun"
    it.call("close")
    it.session = termdeck.run("resume", it.session).stdout.strip()
    a_subagents_edit_waits(it, tmp_path / "beyond", before=f"write: {folder}/inside x")
    assert (folder / "inside").exists()
    # One in the background has no dialog, so it is refused.
    termdeck.call("approve", request=it.request_for(f"SUBAGENT_BG: write: {secret} x")["id"])
    it.until(lambda: "completed." in it.screen())
    assert secret.read_text() == "potoroo"


def test_another_home_language_and_folder(termdeck, monkeypatch, tmp_path):
    prepare_real(termdeck)
    home = tmp_path / "second account"
    shutil.copytree(Path.home() / ".qwen", home, ignore=shutil.ignore_patterns("projects", "tmp"))
    (home / "trustedFolders.json").write_text(json.dumps({str(tmp_path): "TRUST_FOLDER"}))
    monkeypatch.setenv("QWEN_HOME", str(home))
    monkeypatch.setenv("QWEN_CODE_LANG", "zh")
    it = sitting(termdeck, size="40x12", permission="edits")
    inside, beyond = termdeck.folder / "inside", tmp_path / "beyond"
    request = it.request_for(f"WRITE: {inside} a WRITE: {beyond} b")
    assert (request["paths"], request["complete"], inside.exists()) == ([str(beyond)], True, True)
    termdeck.call("approve", request=request["id"])
    it.until(beyond.exists)
    it.await_state("idle")
    conversation, before = it.conversation(), it.prompts()
    it.call("close")

    (elsewhere := tmp_path / "elsewhere").mkdir()
    it.session = termdeck.run("resume", it.session, "--cwd", elsewhere).stdout.strip()
    model = ModelLog()
    assert it.reply_to("SAY: moved") == "moved"
    assert model.news(f"WRITE: {inside}") and it.conversation() == conversation
    it.await_prompts(*before, "SAY: moved")
