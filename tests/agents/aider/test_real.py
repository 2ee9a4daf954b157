"""What is particular to the real aider."""

import re
from functools import partial

import pytest

from tests.agents.conformance.sitting import Sitting
from tests.agents.conformance.test_day import an_edit_has_its_path_and_diff
from tests.deck.restore.rebooting import reboot
from tests.harness.agents import ModelLog, await_request, start_agent, type_agent
from tests.harness.waiting import until
from tests.turns.checkpoints.turning import await_turn, changed, history_of
from tests.workspace.checkouts import git, repository

pytestmark = pytest.mark.agents
EDIT = r"in lib.py SAY: lib.py\n```\n<<<<<<< SEARCH\nx = 1\n=======\nx = 2\n>>>>>>> REPLACE\n```"
MARKDOWN = r"# Head\n\n1. one\n1. [two](a.md) <b>b</b> &amp;\n\n|a|b|\n|-|-|\n|c|d|\n\n> quote"


def test_its_questions_take_no_prompt_and_its_commit_is_undone(termdeck):
    folder = repository(termdeck.folder, {"lib.py": "x = 1\n"})
    it = Sitting(termdeck, "aider", start_agent(termdeck, "aider", size="40x12", prompt=EDIT))

    adding = await_request(termdeck, it.session)
    assert adding["text"] == "lib.py\nAdd file to the chat?"
    it.call("prompt", text="RUN: touch unasked")  # Its Enter would be a yes.
    termdeck.call("approve", request=adding["id"])
    command = it.until(lambda: [one for one in it.pending() if one["command"]])[0]
    assert (command["command"], command["complete"]) == ("touch unasked", True)
    it.call("send", text="ye")  # Half an answer of the user's must not spoil the denial.
    termdeck.call("deny", request=command["id"])
    it.await_state("idle")
    assert not (folder / "unasked").exists()

    assert (folder / "lib.py").read_text() == "x = 2\n"
    assert git(folder, "log", "-1", "--format=%s") == "Demo task"
    history = history_of(termdeck)
    turn = await_turn(history, "x = 2")
    assert changed(history, turn) == ["lib.py"]
    undone = termdeck.run("checkpoint", "undo", turn.number, input="y")
    assert f"git reset {git(folder, 'rev-parse', 'HEAD~')[:12]}" in undone.stdout
    assert (folder / "lib.py").read_text() == "x = 1\n"
    assert not (folder / ".aider.chat.history.md").exists()

    an_edit_has_its_path_and_diff(it)  # Only for a new file, so the table does not claim it.

    it.call("prompt", text="/multiline-mode")
    assert it.reply_to("{tag") == "Done."
    assert it.reply_to("/api is no command\nSAY: two lines") == "two lines"


def test_two_that_are_typed_in_one_repository_stay_apart(termdeck):
    repository(termdeck.folder)
    one, two = (Sitting(termdeck, "aider", type_agent(termdeck, "aider")) for _ in range(2))
    one.call("prompt", text="PAUSE: 5 SAY: a slow quokka")
    one.await_state("working")
    assert two.reply_to("SAY: a quick wombat") == "a quick wombat"
    one.await_state("idle")

    def transcript(it):
        return termdeck.run("transcript", "show", it.session, status=None).stdout

    until(lambda: "● a slow quokka" in transcript(one), lambda: transcript(one))
    assert "wombat" not in transcript(one) and "quokka" not in transcript(two)
    assert 4000 < termdeck.call("usage")["total"]["tokens"] < 6000

    one.call("prompt", text="RUN: touch allowed")
    two.call("prompt", text="RUN: touch refused")
    asked = [await_request(termdeck, it.session) for it in (one, two)]
    assert [request["complete"] for request in asked] == [True, True]
    termdeck.call("deny", request=asked[1]["id"])
    termdeck.call("approve", request=asked[0]["id"])
    two.await_state("idle")
    two.reply_to(f"two\nlines SAY: {MARKDOWN}")
    two.call("prompt", text="SLOW: 30")
    until(lambda: "tick 2" in termdeck.screen(two.session))
    two.call("interrupt")
    two.call("prompt", text="/ask SAY: an emu")
    until(lambda: "● an emu" in transcript(two), lambda: transcript(two))
    assert "● Head" in transcript(two).replace("# ", "") and "denied" in transcript(two)
    assert "tick 2" in transcript(two) and "Interrupted" in transcript(two)
    assert not re.search("refused|denied|Head|tick|cannot tell", transcript(one))
    assert not re.search("allowed|cannot tell", transcript(two))

    # A prompt that is an argument is never shown, and this aider ends straight after its reply.
    shell = termdeck.new()
    termdeck.call("send", session=shell, text="aider --message 'PAUSE: 3 SAY: a numbat'\r")
    told = partial(transcript, Sitting(termdeck, "aider", shell))
    until(lambda: "● a numbat" in told(), told, timeout=60)
    aside = re.search(r"transcript\s+show\s+([\w-]+)", told())[1]
    assert "PAUSE: 3" in termdeck.run("transcript", "show", aside).stdout
    assert "numbat" not in transcript(one) + transcript(two)
    termdeck.call("close", session=shell)

    two.call("close")
    model = ModelLog()
    reboot(termdeck)
    one.until(lambda: one.field("agent") == "aider")
    assert one.reply_to("SAY: back again") == "back again"
    [request] = model.news("back again")
    assert "quokka" in str(request) and "wombat" not in str(request)
