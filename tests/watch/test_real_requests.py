"""What the real agents ask in a day's work: subagents, plans, MCP, questions and long commands."""

import json

import psutil
import pytest

from termdeck.core.errors import TermdeckError
from tests.harness.agents import (
    REAL_AGENTS,
    ModelLog,
    add_mcp_server,
    ask,
    await_request,
    made,
    signals_of,
    start_agent,
    submit,
    type_agent,
)
from tests.harness.waiting import until

pytestmark = pytest.mark.agents
SIZE = "120x40"
# Codex has no channel, so it is read the same way however it was started.
each_start = pytest.mark.parametrize(
    ("agent", "typed"),
    [(agent, False) for agent in REAL_AGENTS] + [("claude", True), ("opencode", True)],
)


def start(termdeck, agent, typed=False):
    return (type_agent if typed else start_agent)(termdeck, agent, size=SIZE)


@pytest.fixture
def told():
    """Waits until the model has been told some words, in this test."""
    model, bodies = ModelLog(), []

    def heard():
        bodies.extend(json.dumps(body).replace("\\", "") for body in model.news())
        return bodies

    return lambda words: until(lambda: any(words in body for body in heard()), lambda: words)


def answer_next(termdeck, session, question, text):
    request = await_request(termdeck, session)
    assert question in request["text"], termdeck.screen(session)
    termdeck.call("answer", request=request["id"], text=text)
    return request


@each_start
def test_subagents_say_who_they_are_and_follow_policy(termdeck, agent, typed):
    termdeck.configure('[[policy.rules]]\ndecision = "allow"\ncommand = "mkdir *"')
    session = start(termdeck, agent, typed)
    submit(termdeck, session, "PARALLEL SUBAGENT: run: mkdir ruled SUBAGENT: run: touch asked")

    def asked():
        waiting = signals_of(termdeck, session, pending=True)
        return [one for one in waiting if one["command"] == "touch asked"]

    (request,) = until(asked, lambda: termdeck.screen(session))
    assert request["subagent"]
    assert termdeck.session(session)["state"] == "blocked"
    termdeck.call("approve", request=request["id"])
    made(termdeck, "asked")
    made(termdeck, "ruled")
    termdeck.await_state(session, "idle")
    decided = {one["command"]: one["decided_by"] for one in signals_of(termdeck, session)}
    assert decided == {"touch asked": "user", "mkdir ruled": "policy 1"}


def test_held_hooks_are_all_listed_and_outlive_the_server(termdeck):
    session = start(termdeck, "claude")
    submit(termdeck, session, "PARALLEL SUBAGENT: run: touch one SUBAGENT: run: touch two")
    until(lambda: len(signals_of(termdeck, session, pending=True)) == 2)
    before = {one["command"]: one for one in signals_of(termdeck, session)}
    assert before["touch one"]["subagent"] == "general-purpose (Scripted subtask)"
    termdeck.kill_server()
    termdeck.call("deny", request=before["touch one"]["id"])
    assert termdeck.session(session)["state"] == "blocked"
    termdeck.call("approve", request=before["touch two"]["id"], always=True)
    made(termdeck, "two")
    termdeck.await_state(session, "idle")
    assert len(signals_of(termdeck, session)) == 2
    assert not (termdeck.folder / "one").exists()


def test_a_hook_that_loses_to_a_key_leaves_the_inbox(termdeck):
    session = start(termdeck, "claude")
    first = ask(termdeck, session, "PARALLEL RUN: touch one RUN: touch two")
    termdeck.see(session, "Do you want to proceed")

    def pressed():
        if "touch one" in termdeck.screen(session).rpartition("Bash command")[2]:
            termdeck.call("send", session=session, text="1")
        return soon((termdeck.folder / "one").exists)

    until(pressed)
    until(
        lambda: (
            [one["text"] for one in signals_of(termdeck, session, pending=True)] == ["touch two"]
        )
    )
    termdeck.call("approve", request=session)
    made(termdeck, "two")
    found = [(one["id"] == first["id"], one["decided_by"]) for one in signals_of(termdeck, session)]
    assert found == [(True, "pane"), (False, "user")]


def soon(condition):
    """Claude Code ignores a key that comes just after its dialog, so it may need another."""
    try:
        return until(condition, timeout=2)
    except AssertionError:
        return False


@pytest.mark.parametrize(("typed", "inline"), [(False, False), (True, False), (True, True)])
def test_claude_code_s_plan_is_sent_back_and_then_approved(
    termdeck, monkeypatch, told, typed, inline
):
    if inline:
        monkeypatch.setenv("CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN", "1")
    session = start(termdeck, "claude", typed)
    for mode in ("accept edits on", "plan mode on"):
        termdeck.call("send", session=session, key=["shift+tab"])
        termdeck.see(session, mode)
    plan = "# Retries\n\n1. Add **retries**"
    script = "EXIT_PLAN: " + plan.replace("\n", "\\n")
    request = ask(termdeck, session, script)
    assert (request["text"], request["plan"], request["always"]) == ("Retries", plan, "")
    termdeck.call("deny", request=request["id"], reason="Use a back-off")
    told("Use a back-off")

    termdeck.call(
        "approve",
        request=ask(termdeck, session, f"{script} WRITE: {termdeck.folder}/built yes")["id"],
    )
    assert await_request(termdeck, session)["paths"] == [str(termdeck.folder / "built")]


def test_codex_s_plan_is_sent_back_and_then_approved(termdeck, told):
    session = start(termdeck, "codex")
    termdeck.call("prompt", session=session, text="SAY: ready", wait=True)
    termdeck.call("send", session=session, key=["shift+tab"])
    termdeck.see(session, "Plan mode")
    script = r"SAY: <proposed_plan>\n# Retries\n1. Add **retries**\n</proposed_plan>"
    request = ask(termdeck, session, script)
    assert (request["text"], request["plan"].strip()) == (
        "Retries",
        "# Retries\n1. Add **retries**",
    )
    assert termdeck.session(session)["state"] == "blocked"
    termdeck.call("deny", request=request["id"], reason="SAY: I will use a back-off")
    termdeck.see(session, "• I will use a back-off")

    termdeck.call("approve", request=ask(termdeck, session, script)["id"])
    told("Implement the plan")
    assert ask(termdeck, session, "WRITE: built yes")["paths"] == [str(termdeck.folder / "built")]


@pytest.mark.parametrize("typed", [False, True])
def test_a_command_too_long_for_claude_code_s_dialog(termdeck, typed):
    termdeck.configure('[[policy.rules]]\ndecision = "deny"\ncommand = "rm *"')
    (termdeck.folder / "precious").touch()
    session = start(termdeck, "claude", typed)
    words = " ".join(f"word{number}" for number in range(700))
    termdeck.await_state(session, "idle")
    submit(termdeck, session, f"RUN: rm precious {words}")
    until(lambda: [one for one in signals_of(termdeck, session) if one["decided_by"] == "policy 1"])
    request = ask(termdeck, session, f"RUN: touch made; echo {words}")
    assert (request["command"], request["complete"]) == (f"touch made; echo {words}", True)
    termdeck.call("approve", request=request["id"])
    made(termdeck, "made")
    assert (termdeck.folder / "precious").exists()


@each_start
def test_an_mcp_tool_has_its_name_and_arguments(termdeck, agent, typed):
    add_mcp_server(termdeck)
    session = start(termdeck, agent, typed)
    note = "milk " * 30 + "and eggs"
    request = ask(termdeck, session, f"MCP: {note}")
    assert request["tool"] == (
        "notes_save_note" if agent == "opencode" else "mcp__notes__save_note"
    )
    assert (request["detail"], request["complete"]) == (f"text: {note}", True)
    termdeck.configure(f'[[policy.rules]]\ndecision = "allow"\ntool = "{request["tool"]}"')
    termdeck.call("server reload")
    made(termdeck, "notes.txt")


@pytest.mark.parametrize(
    ("agent", "typed"), [("claude", False), ("claude", True), ("codex", False)]
)
def test_an_mcp_server_s_form_is_filled_in_or_declined(termdeck, agent, typed):
    def results(count):
        notes = termdeck.folder / "notes.txt"
        until(lambda: notes.exists() and notes.read_text().count("\n") == count)
        return json.loads(notes.read_text().splitlines()[-1])

    add_mcp_server(termdeck)
    session = start(termdeck, agent, typed)
    call = "CALL: mcp__notes__ask_release {}"
    if agent == "codex":
        call = 'CALL: exec "text(await tools.mcp__notes__ask_release({}));"'
    termdeck.call("approve", request=ask(termdeck, session, call)["id"])
    answers = {"Name": "Heron 2", "Channel": "stable", "Public": "2", "Remark": "Leave it empty"}
    while answers:
        request = await_request(termdeck, session)
        message, field, *_ = filter(None, request["text"].splitlines())
        assert message == "Describe the release."
        termdeck.call("answer", request=request["id"], text=answers.pop(field))
    content = {"name": "Heron 2", "channel": "stable", "public": False}
    assert results(1) == {"action": "accept", "content": content}

    termdeck.call("approve", request=ask(termdeck, session, "MCP_FORM")["id"])
    termdeck.call("deny", request=await_request(termdeck, session)["id"])
    assert results(2)["action"] in ("decline", "cancel")


@each_start
def test_several_questions_and_several_choices(termdeck, told, agent, typed):
    session = start(termdeck, agent, typed)
    # Codex works on while it asks. The first answer ends its turn, and the second is a prompt.
    ask(termdeck, session, "ASK_MANY SLOW: 30" if agent == "codex" else "ASK_MANY")
    answer_next(termdeck, session, "Which database", "2")
    if agent == "codex":
        termdeck.await_state(session, "idle")
    answer_next(termdeck, session, "Which checks", "Only the quick ones")
    told("Only the quick ones")
    answers = [one["answer"] for one in signals_of(termdeck, session)]
    assert answers == ["Postgres", "Only the quick ones"]
    if agent != "codex":
        request = ask(termdeck, session, "ASK_MULTI")
        assert (request["choices"], "several" in request["takes"]) == (
            ["Lint", "Types", "Tests"],
            True,
        )
        termdeck.call("answer", request=request["id"], text="1,3")
        told('should run?"="Lint, Tests"')
        termdeck.call("answer", request=ask(termdeck, session, "ASK_MULTI")["id"], text="Fuzzing")
        told('should run?"="Fuzzing"')


def test_codex_s_question_keeps_its_id_as_it_counts_down_and_scrolls_away(termdeck, told):
    session = start(termdeck, "codex")
    request = ask(termdeck, session, "ASK LONG: 80 SLOW: 20")
    termdeck.see(session, "1 question ·")
    termdeck.call("answer", request=request["id"], text="Postgres")
    assert len(signals_of(termdeck, session)) == 1
    told('Postgres"')


def test_a_question_that_codex_drops_with_its_turn_is_answered_by_a_prompt(termdeck, told):
    session = start(termdeck, "codex")
    request = ask(termdeck, session, "ASK")
    termdeck.await_state(session, "idle")
    termdeck.kill_server()
    termdeck.call("answer", request=request["id"], text="2")
    told("> Which database should the project use?nnPostgres")

    ask(termdeck, session, "ASK_MANY")
    termdeck.call("prompt", session=session, text="SAY: Never mind", wait=True)
    until(lambda: not signals_of(termdeck, session, pending=True))


@each_start
def test_a_write_whose_file_has_changed_is_asked_again(termdeck, agent, typed):
    session, path = start(termdeck, agent, typed), termdeck.folder / "notes.md"
    request = ask(termdeck, session, f"WRITE: {path} the agent's text")
    path.write_text("an hour of work\n")
    with pytest.raises(TermdeckError, match="nothing was sent"):
        termdeck.call("approve", request=request["id"])
    renewed = await_request(termdeck, session)
    assert {"-an hour of work", "+the agent's text"} <= set(renewed["diff"].splitlines())
    assert (renewed["changed"], renewed["complete"]) == ([str(path)], False)
    assert path.read_text() == "an hour of work\n"
    termdeck.call("approve", request=renewed["id"])
    termdeck.await_state(session, "idle")


@each_start
def test_a_denial_s_reason_reaches_the_model(termdeck, told, agent, typed):
    session = start(termdeck, agent, typed)
    request = ask(termdeck, session, "RUN: touch denied")
    termdeck.run("deny", request["id"], "--reason", "Use the other folder")
    told("Use the other folder")
    assert not (termdeck.folder / "denied").exists()


def test_opencode_s_denial_names_what_it_takes_along_and_a_rule_s_waits(termdeck):
    termdeck.configure('[[policy.rules]]\ndecision = "deny"\ncommand = "rm *"')
    session = start(termdeck, "opencode")

    def both(script):
        ask(termdeck, session, script)
        until(lambda: len(signals_of(termdeck, session, pending=True)) == 2)
        return sorted(signals_of(termdeck, session, pending=True), key=lambda one: one["text"])

    one, two = both("PARALLEL RUN: touch one RUN: touch two")
    assert (one["also_denies"], two["also_denies"]) == ([two["id"]], [one["id"]])
    assert f"{two['id']} touch two" in termdeck.run("deny", one["id"]).stdout
    assert [one["decision"] for one in signals_of(termdeck, session)] == ["denied", "denied"]

    _, wanted = both("PARALLEL RUN: rm three RUN: touch four")
    termdeck.call("approve", request=wanted["id"])
    made(termdeck, "four")
    until(lambda: "policy 1" in [one["decided_by"] for one in signals_of(termdeck, session)])


def test_a_frame_that_codex_has_yet_to_redraw_gives_no_false_command(termdeck):
    command = f"touch {'a' * 20} {'b' * 25} {'c' * 25}"
    options = {"size": "60x24", "permission": "ask", "prompt": f"RUN: {command}"}
    session = start_agent(termdeck, "codex", **options)
    request = await_request(termdeck, session)
    assert (request["command"], request["complete"]) == (command, True)
    until(lambda: "\n  " + "c" * 25 in termdeck.screen(session), lambda: termdeck.screen(session))

    codex = psutil.Process(termdeck.session(session)["pid"])
    codex.suspend()
    try:
        termdeck.kill_server()  # The next one reads the dialog afresh.
        wrapped = until(lambda: "\n" in (one := await_request(termdeck, session))["text"] and one)
    finally:
        codex.resume()
    assert not wrapped["complete"]
    request = until(lambda: (one := await_request(termdeck, session))["complete"] and one)
    assert request["command"] == command
    termdeck.call("approve", request=request["id"])
    until((termdeck.folder / ("c" * 25)).exists)
