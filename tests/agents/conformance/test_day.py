"""A day's work in one session that asks before it acts."""

import json

from tests.agents.conformance.sitting import Sitting
from tests.agents.conformance.suite import Cases
from tests.harness.agents import ModelLog, await_request, made, start_agent
from tests.harness.waiting import until
from tests.turns.checkpoints.turning import await_turn, changed, history_of
from tests.workspace.checkouts import repository

case = Cases()


@case("state")
def it_works_and_rests(it):
    it.call("prompt", text="SLOW: 4")
    it.termdeck.see(it.session, "tick 2")
    assert it.field("state") == "working"
    it.await_state("idle")
    assert "tick 8" in it.screen()
    it.until(lambda: it.field("attention") == "finished")


@case("prompts")
def prompts_arrive_as_written(it):
    tall = "\n".join(f"line {number} of a tall prompt" for number in range(40))
    texts = ("--ask @do", 'in "é" $HOME C:\\temp\\', f"{tall}\nSAY: tall")
    for text in texts[:-1]:
        it.call("prompt", text=text)
    assert it.reply_to(texts[-1]) == "tall"
    it.await_prompts(*texts)

    it.call("send", text="half a thought")
    it.until(lambda: it.call("explain")["input_box"] == "a draft")
    assert it.reply_to("SAY: past it") == "past it"
    it.await_prompts("SAY: past it")
    it.until(lambda: it.call("explain")["input_box"] == "a draft")
    it.erase("half a thought")


@case("approvals")
def a_command_is_denied_and_approved_across_a_server_kill(it):
    termdeck = it.termdeck
    termdeck.call("deny", request=it.request_for("RUN: touch denied")["id"])

    command = "echo " + " ".join(f"word{number}" for number in range(24)) + " > long"
    request = it.request_for(f"RUN: {command}")
    assert (request["kind"], request["command"], request["complete"]) == ("approval", command, True)
    assert it.field("state") == "blocked"
    termdeck.kill_server()
    termdeck.call("approve", request=request["id"])
    made(termdeck, "long")
    it.await_state("idle")
    assert not (termdeck.folder / "denied").exists()


@case("edits")
def an_edit_has_its_path_and_diff(it):
    path = it.termdeck.folder / "hello.py"
    request = it.request_for(f"WRITE: {path} print(42)")
    assert (request["paths"], request["complete"]) == ([str(path)], True)
    assert "+print(42)" in request["diff"] and not path.exists()
    it.termdeck.call("approve", request=request["id"])
    made(it.termdeck, path.name)
    it.await_state("idle")


@case("questions")
def an_answer_reaches_the_model(it):
    model = ModelLog()
    question = it.request_for("ASK")
    assert "Which database should the project use?" in question["text"]
    assert question["kind"] == "question"
    assert question["choices"] == ([] if it.agent == "ralph" else ["SQLite", "Postgres"])
    it.await_state("blocked", "idle")  # Codex's question does not block it.
    model.news()
    it.termdeck.call("answer", request=question["id"], text="Postgres")

    def last_messages():
        lists = (one.get("messages") or one.get("input") or one["contents"] for one in model.news())
        return json.dumps([messages[-1] for messages in lists])

    it.until(lambda: "Postgres" in last_messages())
    it.await_state("idle")


@case("subagents")
def a_subagent_asks_and_is_in_the_transcript(it):
    request = it.request_for("SUBAGENT: run: touch delegated say: quokka seen SAY: over")
    if it.agent == "qwen":  # It asks before it starts one.
        it.termdeck.call("approve", request=request["id"])
        request = await_request(it.termdeck, it.session)
    assert request["command"] == "touch delegated"
    it.termdeck.call("approve", request=request["id"])
    made(it.termdeck, "delegated")
    it.await_state("idle")

    def inner_texts():
        exported = it.termdeck.run("transcript", "export", it.session, "--format", "json").stdout
        entries = json.loads(exported)["entries"]
        return [inner.get("text") for entry in entries for inner in entry.get("entries", [])]

    until(lambda: "quokka seen" in inner_texts(), inner_texts)


@case("checkpoints")
def a_turn_is_undone(it):
    folder, history = it.termdeck.folder, history_of(it.termdeck)
    (folder / "kept").write_text("precious\n")
    it.finish("RUN: mv kept moved", folder / "moved")
    turn = await_turn(history, "mv kept moved")
    assert changed(history, turn) == ["kept", "moved"]
    it.termdeck.run("checkpoint", "undo", turn.number, input="y")
    assert (folder / "kept").read_text() == "precious\n" and not (folder / "moved").exists()


@case("transcript")
def its_words_are_shown_and_found(it):
    assert it.reply_to("SAY: A **wombat** dug here.") == "A **wombat** dug here."
    it.until(lambda: it.termdeck.json("transcript", "search", "wombat"))
    assert "● A wombat dug here." in it.termdeck.run("transcript", "show", it.session).stdout


@case("usage")
def a_turn_adds_its_tokens(it):
    def tokens():
        return it.termdeck.call("usage")["total"]["tokens"]

    before = tokens()
    it.reply_to("SAY: counted")
    # An agent may round what the mock reports, or count the words itself.
    until(lambda: 1000 <= tokens() - before <= 4000, lambda: f"{tokens()} after {before}")

    def ledger_and_log():
        usage = it.termdeck.call("usage")
        return usage["spent"]["tokens"], usage["total"]["tokens"]

    until(lambda: len(set(ledger_and_log())) == 1, ledger_and_log)


@case("interrupt")
def a_long_turn_is_stopped(it):
    it.call("prompt", text="SLOW: 300")
    it.await_state("working")
    it.call("interrupt")
    it.await_state("idle")
    assert it.reply_to("SAY: instead") == "instead"


@case("state")
def an_error_is_signalled(it):
    it.call("prompt", text="FAIL: 400")
    it.await_state("error")
    it.until(lambda: it.field("attention") == "failed")
    assert '{"' not in it.termdeck.call("explain", session=it.session)["message"]


@case("limits")
def a_limit_is_named_in_a_pane_too_small_for_its_message(it):
    # Some agents have put the interrupted prompt back, and in a low pane no prompt passes a draft.
    it.erase("SLOW: 300")
    it.call("set-size", cols=40, rows=9)
    it.call("prompt", text="USAGE_LIMIT: 7200")
    if it.termdeck.call("queue list"):  # The error holds the queue.
        it.call("queue resume")
    it.until(lambda: it.field("attention") == "limited")


@case.each_agent
def test_a_day(termdeck, agent):
    repository(termdeck.folder)
    session = start_agent(termdeck, agent, size="110x40")
    case.run(agent, Sitting(termdeck, agent, session))
