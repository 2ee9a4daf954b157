"""What a reboot, a resume and a fork do to the scripted agent."""

import signal
from pathlib import Path

import psutil
import pytest

from termdeck.core.errors import TermdeckError
from tests.deck.restore.rebooting import await_stored, reboot
from tests.harness.agents import await_request, install_fake, start_agent
from tests.harness.waiting import until
from tests.prompts.conversing import QUICK, ask, prompts_of

pytestmark = pytest.mark.slow


def arguments_of(termdeck, session):
    return psutil.Process(termdeck.session(session)["pid"]).cmdline()[3:]


@pytest.mark.parametrize(
    ("first", "number"),
    [("server", signal.SIGKILL), ("keeper", signal.SIGTERM), ("programs", signal.SIGTERM)],
)
def test_each_agent_resumes_its_own_conversation_after_a_reboot(termdeck, first, number):
    install_fake(termdeck, QUICK)
    talker = start_agent(termdeck, "fake", "--model", "big", "SAY: opening")
    cleared, silent, left = (start_agent(termdeck, "fake") for _ in range(3))
    termdeck.see(talker, "fake: opening")
    termdeck.call("prompt", session=cleared, text="SAY: forgotten")
    termdeck.call("send", session=left, text="/exit\r")
    termdeck.call("prompt", session=talker, text="RUN: touch proof")
    for text in ("/clear", "SAY: remembered"):
        ask(termdeck, cleared, text)
    await_request(termdeck, talker)
    termdeck.call("prompt", session=talker, text="SAY: queued")
    termdeck.call("send", session=cleared, text="half a thought")
    await_stored(termdeck, cleared, "half a thought")
    termdeck.await_state(left, "exited")
    before = {s: termdeck.session(s)["conversation"] for s in (talker, cleared)}

    reboot(termdeck, first, number)

    termdeck.see(talker, "fake: queued")
    termdeck.see(cleared, "> half a thought")
    assert termdeck.call("wait", session=silent, state=["idle"], timeout=40) == "idle"
    assert {s: termdeck.session(s)["conversation"] for s in before} == before
    assert prompts_of(termdeck, talker) == ["SAY: opening", "RUN: touch proof", "SAY: queued"]
    assert prompts_of(termdeck, cleared) == ["SAY: remembered"]
    expected = ["--resume", before[talker], "--mode", "ask", "--model", "big"]
    assert arguments_of(termdeck, talker) == expected
    assert "--resume" not in arguments_of(termdeck, silent)
    assert termdeck.session(left)["state"] == "exited"
    assert termdeck.call("signals", pending=True) == []


def test_resume_and_fork(termdeck):
    program = install_fake(termdeck, QUICK)
    agent = start_agent(termdeck, "fake", name="api", model="big")
    with pytest.raises(TermdeckError, match="no conversation yet"):
        termdeck.call("fork", session=agent)
    ask(termdeck, agent, "SAY: shared")
    conversation = termdeck.session(agent)["conversation"]

    copy = termdeck.call("fork", session=agent)
    ask(termdeck, copy, "SAY: apart")
    assert prompts_of(termdeck, copy) == ["SAY: shared", "SAY: apart"]
    assert prompts_of(termdeck, agent) == ["SAY: shared"]
    assert termdeck.session(copy)["name"] == "api-fork"
    assert "big" in arguments_of(termdeck, copy)

    termdeck.call("close", session=agent)
    away = program.rename(program.with_name("away"))
    with pytest.raises(TermdeckError, match="does not exist"):
        termdeck.call("resume", session=agent)
    away.rename(program)
    log = next(Path.home().rglob(f"{conversation}.jsonl"))
    away = log.rename(log.with_name("away"))
    termdeck.call("resume", session=agent)
    assert f"No conversation {conversation}" in until(lambda: termdeck.session(agent)["failure"])
    away.rename(log)
    for _ in ("ended", "live"):
        termdeck.call("resume", session=agent)
        termdeck.await_state(agent, "idle")
        assert "fake: shared" in termdeck.screen(agent)
    assert termdeck.session(agent)["conversation"] == conversation
    termdeck.call("resume", session=agent, fresh=True)
    assert termdeck.session(agent)["conversation"] != conversation


def test_an_agent_typed_into_a_shell_comes_back_unless_it_was_quit(termdeck):
    program = install_fake(termdeck, QUICK)
    (termdeck.folder / "api").mkdir()
    shell, left = termdeck.new(), termdeck.new()
    for session in (shell, left):
        line = f"cd api && STAGE=blue {program} --model big 'SAY: by hand'"
        termdeck.call("send", session=session, text=line, enter=True)
        termdeck.see(session, "fake: by hand")
        until(lambda: termdeck.session(session)["conversation"])  # noqa: B023
    conversation = termdeck.session(shell)["conversation"]
    await_stored(termdeck, shell, "blue")
    termdeck.await_state(left, "idle")
    termdeck.call("send", session=left, text="/exit\r")
    until(lambda: termdeck.session(left)["agent"] == "shell")
    termdeck.call("send", session=shell, text="half a thought")
    await_stored(termdeck, shell, "half a thought")

    reboot(termdeck, "programs", signal.SIGTERM)

    until(lambda: termdeck.session(shell)["agent"] == "fake", lambda: termdeck.screen(shell))
    termdeck.see(shell, "> half a thought")
    ask(termdeck, shell, "SAY: again")
    assert prompts_of(termdeck, shell) == ["SAY: by hand", "SAY: again"]
    (guest,) = psutil.Process(termdeck.session(shell)["pid"]).children()
    assert guest.cmdline()[3:] == ["--resume", conversation, "--model", "big"]
    assert (Path(guest.cwd()).name, guest.environ()["STAGE"]) == ("api", "blue")
    assert termdeck.session(left)["agent"] == "shell"
