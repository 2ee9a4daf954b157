"""Prompts through the whole product, to the scripted agent."""

import os
import random
import signal
import subprocess
import time

import pytest

from termdeck.core.errors import TermdeckError
from termdeck.prompts.queue import QUEUE_LIMIT
from tests.harness.agents import await_request, install_fake, start_agent
from tests.harness.product import PROGRAM
from tests.harness.waiting import until
from tests.prompts.conversing import QUICK, ask, prompts_of


@pytest.fixture
def agent(termdeck):
    install_fake(termdeck, QUICK)
    return start_agent(termdeck, "fake", name="api")


def queue(termdeck):
    return {one["text"]: one for one in termdeck.call("queue list")}


@pytest.mark.slow
def test_one_prompt_goes_to_several_agents_and_the_replies_are_printed(termdeck, agent):
    other = start_agent(termdeck, "fake", name="web")
    text = "\ufefftwo lines\r\nSAY: hello \x1b[201~\r\n"
    done = termdeck.run(
        "prompt", "api", "-", "--also", "web", "--also", agent, "--wait", input=text
    )
    assert done.stdout == "api:\nhello ␛[201~\n\nweb:\nhello ␛[201~\n"
    for session in (agent, other):
        assert prompts_of(termdeck, session) == ["two lines\nSAY: hello ␛[201~"]
    assert termdeck.call("usage")["total"]["tokens"] == 2 * 1280

    shell = termdeck.new()
    for arguments, error in [
        ({"text": " \n"}, "empty"),
        ({"text": "x" * 600_000}, "at most"),
        ({"text": "x", "timeout": -1}, "0 seconds or more"),
        ({"text": "x", "also": [shell]}, "runs no agent"),
        ({"text": "FAIL: no credit", "wait": True}, "the turn failed"),
        ({"text": "HOLD: never", "wait": True, "timeout": 0.1}, "after 0.1 s"),
    ]:
        with pytest.raises(TermdeckError, match=error):
            termdeck.call("prompt", session=agent, **arguments)
    assert "x" not in prompts_of(termdeck, agent)

    termdeck.await_state(agent, "working")
    for number in [*range(QUEUE_LIMIT), 0]:
        termdeck.call("prompt", session=agent, text="more", once=str(number))
    with pytest.raises(TermdeckError, match="which is the limit"):
        termdeck.call("prompt", session=agent, text="more")


@pytest.mark.slow
def test_a_busy_agents_queue_is_edited_and_outlives_the_server(termdeck, agent):
    assert "submitted" in termdeck.call("prompt", session=agent, text="HOLD: go")
    for text in ("first", "secnod", "third", "never"):
        assert "queued" in termdeck.call("prompt", session=agent, text=text)
    ids = {text: one["id"] for text, one in queue(termdeck).items()}
    termdeck.call("queue edit", id=ids["secnod"], text="second")
    termdeck.call("queue remove", id=ids["never"])
    termdeck.call("queue move", id=ids["third"], position=1)
    with pytest.raises(TermdeckError, match="too late"):
        termdeck.call("queue remove", id=ids["first"] - 1)

    termdeck.kill_server()
    assert list(queue(termdeck)) == ["third", "first", "second"]
    (termdeck.folder / "go").touch()
    assert ask(termdeck, agent, "SAY: last") == "last"
    assert prompts_of(termdeck, agent) == ["HOLD: go", "third", "first", "second", "SAY: last"]


@pytest.mark.slow
def test_a_prompt_is_never_typed_into_a_dialog_a_menu_or_a_draft(termdeck, agent):
    termdeck.call("prompt", session=agent, text="RUN: touch proof")
    await_request(termdeck, agent)
    termdeck.await_state(agent, "blocked")
    assert "waits for an answer" in termdeck.call("prompt", session=agent, text="after")
    termdeck.call("deny", request=agent)
    termdeck.call("queue resume", session=agent)
    until(lambda: prompts_of(termdeck, agent)[-1] == "after")
    assert not (termdeck.folder / "proof").exists()

    termdeck.await_state(agent, "idle")
    termdeck.call("send", session=agent, text="/menu\r")
    termdeck.await_state(agent, "unknown")
    assert "queued" in termdeck.call("prompt", session=agent, text="SAY: past the menu")
    termdeck.call("send", session=agent, text="q")
    termdeck.see(agent, "fake: past the menu")

    termdeck.await_state(agent, "idle")
    termdeck.call("send", session=agent, text="half  a thought")
    assert ask(termdeck, agent, "SAY: alone") == "alone"
    termdeck.see(agent, "> half  a thought")
    assert prompts_of(termdeck, agent)[-2:] == ["SAY: past the menu", "SAY: alone"]


def test_an_agent_with_no_known_box_is_prompted_when_it_echoes(termdeck):
    program = install_fake(termdeck)
    termdeck.configure(f"{QUICK}[agents.plain]\nprogram = '{program}'\narguments = ['--quiet']")
    session = termdeck.new(agent="plain")
    assert "fake: heard" in ask(termdeck, session, "SAY: heard")


SLUGGISH = """
class Agent(Agent):
    lost_an_enter = False

    def submit(self, prompt):
        if prompt and not self.lost_an_enter:  # As Codex may, while it opens a conversation.
            self.lost_an_enter, self.draft = True, prompt
            os.write(1, b"\\x1b[2J")
            time.sleep(0.15)
            return
        if prompt:  # A slow OpenCode looks done before it has begun.
            self.log("user", prompt)
            self.draw()
            self.report("working")
            self.report("done")
            time.sleep(0.6)
        super().submit(prompt)

main()
"""


@pytest.mark.slow
def test_a_lost_enter_and_a_false_end_of_the_turn_are_seen_through(termdeck):
    program = install_fake(termdeck, QUICK)
    program.write_text(program.read_text().rpartition("if __name__")[0] + SLUGGISH)
    session = start_agent(termdeck, "fake")
    waiting = {"session": session, "text": "HOLD: go\nSAY: at last", "once": "it"}
    assert "submitted" in termdeck.call("prompt", **waiting)
    until(lambda: len(prompts_of(termdeck, session)) == 2)
    assert "queued" in termdeck.call("prompt", session=session, text="next")
    (termdeck.folder / "go").touch()
    assert termdeck.call("prompt", wait=True, **waiting) == "at last"


@pytest.mark.slow
def test_a_prompt_is_submitted_once_whenever_the_server_is_killed(termdeck, agent):
    chance, texts = random.Random(4), [f"SAY: number {n}" for n in range(5)]
    for number, text in enumerate(texts):
        server = termdeck.call("server status")["pid"]
        termdeck.await_state(agent, "idle")
        pid = termdeck.session(agent)["pid"]
        # Stopped, the agent holds the prompt at the moment between its paste and its Enter.
        os.kill(pid, signal.SIGSTOP)
        command = [PROGRAM, "prompt", agent, text, "--wait"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as caller:
            status = "sending" if number else "queued"
            until(lambda: queue(termdeck).get(text, {}).get("status") in (status, "sending"))  # noqa: B023
            if number > 1:
                os.kill(pid, signal.SIGCONT)
                time.sleep(chance.uniform(0, 0.08))  # Not a wait: it picks the moment.
            os.kill(server, signal.SIGKILL)
            os.kill(pid, signal.SIGCONT)
            assert caller.communicate()[0] == f"number {number}\n"
    assert prompts_of(termdeck, agent) == texts


@pytest.mark.agents
@pytest.mark.parametrize(("agent", "size"), [("opencode", "25x9"), ("claude", "40x8")])
def test_a_prompt_reaches_a_box_that_a_low_pane_hides(termdeck, agent, size):
    session = start_agent(termdeck, agent, size=size)
    assert ask(termdeck, session, "SAY: heard") == "heard"
    assert ask(termdeck, session, "and\n" * 8 + "SAY: again") == "again"
    assert len(prompts_of(termdeck, session)) == 2
