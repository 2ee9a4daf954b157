"""A conversation goes on when its folder is gone, and is never started twice."""

import shutil
import subprocess
from pathlib import Path

import psutil
import pytest

from termdeck.core.errors import TermdeckError
from tests.deck.restore.rebooting import reboot
from tests.harness.agents import install_fake, prepare_real, start_agent
from tests.harness.product import is_running
from tests.harness.waiting import until
from tests.prompts.conversing import QUICK, ask, prompts_of

LIKE_FAKE = 'conversation_file = "none"\nchannel = "none"'
REAL = [pytest.mark.agents]
each_agent = pytest.mark.parametrize(
    "agent",
    [
        "fake",
        pytest.param("claude", marks=REAL),
        pytest.param("codex", marks=REAL),
        pytest.param("opencode", marks=[*REAL, pytest.mark.lengthy]),
    ],
)


@pytest.fixture
def program(termdeck, agent):
    """In a repository with one commit."""
    for words in (["init", "-q"], ["commit", "-q", "--allow-empty", "-m", "First"]):
        identity = ["-c", "user.name=Demo", "-c", "user.email=demo@example.com"]
        subprocess.run(["git", *identity, *words], cwd=termdeck.folder, check=True)
    if agent == "fake":
        return str(install_fake(termdeck, QUICK))
    prepare_real(termdeck)
    return agent


def talk(termdeck, agent, **options):
    session = start_agent(termdeck, agent, **options)
    ask(termdeck, session, "SAY: apricot")
    return session, until(lambda: termdeck.session(session)["conversation"])


def works_in(termdeck, session):
    """Where the agent itself runs a command, which need not be where its process is."""
    where = termdeck.folder.parent / "where"
    where.unlink(missing_ok=True)
    termdeck.call("prompt", session=session, text=f"RUN: pwd -P > {where}")

    def approved_all():
        for request in termdeck.call("signals", pending=True):
            assert str(where.parent) in request["text"], termdeck.screen(session)
            termdeck.call("approve", request=request["id"])
        return where.exists() and where.read_text().strip()

    found = until(approved_all, lambda: termdeck.screen(session))
    termdeck.await_state(session, "idle")
    return Path(found)


@pytest.mark.slow
@each_agent
def test_it_goes_on_in_the_checkout_once_its_worktree_is_finished(termdeck, agent, program):
    session, conversation = talk(termdeck, agent, worktree=True, name="job")
    termdeck.run("worktree", "finish", "job", "--keep")
    assert termdeck.run("resume", session).stdout.strip() == session
    assert works_in(termdeck, session) == termdeck.folder.resolve()
    assert termdeck.session(session)["conversation"] == conversation
    assert prompts_of(termdeck, session)[0] == "SAY: apricot"

    (inside := termdeck.folder / "inside").mkdir()
    termdeck.run("resume", session, "--cwd", "inside")
    assert works_in(termdeck, session) == inside.resolve()

    inside.rmdir()
    reboot(termdeck)
    assert works_in(termdeck, session) == termdeck.folder.resolve()
    assert termdeck.session(session)["conversation"] == conversation


@each_agent
def test_one_from_another_terminal_goes_on_only_once_that_has_quit(termdeck, agent, program):
    (gone := termdeck.folder / "gone").mkdir()
    first = {"codex": ["--no-daemon"], "opencode": ["--prompt"]}.get(agent, [])
    console = termdeck.console(["env", "-C", str(gone), program, *first, "SAY: apricot"])
    console.see("apricot")

    def answered():
        found = termdeck.json("transcript", "list", "--project", gone)
        return [one["id"] for one in found if one["usage"]["output"]]

    if agent == "fake":  # Its log has Claude Code's format, so it is listed as that.
        termdeck.configure(QUICK + f"\n[agents.claude]\nprogram = '{program}'\n{LIKE_FAKE}")
    [conversation] = until(answered)
    refusal = termdeck.run("transcript", "resume", conversation, status=1).stderr
    assert "open in another terminal" in refusal
    assert termdeck.call("ls", all=True) == []

    outside = psutil.Process(int(refusal.split("pid ")[1].split(",")[0]))
    family = [outside, *outside.children(recursive=True)]
    outside.terminate()
    until(lambda: not any(map(is_running, (one.pid for one in family))))
    shutil.rmtree(gone)
    session = termdeck.run("transcript", "resume", conversation).stdout.strip()
    assert termdeck.session(session)["cwd"] == str(termdeck.folder.resolve())
    termdeck.see(session, "apricot")
    if agent in ("codex", "opencode"):  # These two note a conversation's folder themselves.
        assert works_in(termdeck, session) == termdeck.folder.resolve()


@pytest.mark.slow
@each_agent
def test_a_reboot_leaves_alone_one_that_was_taken_up_elsewhere(termdeck, agent, program):
    session, conversation = talk(termdeck, agent)
    reboot(termdeck)
    resume = {"codex": ["--no-daemon", "resume"], "opencode": ["--session"]}.get(
        agent, ["--resume"]
    )
    termdeck.console([program, *resume, conversation]).see("apricot")
    termdeck.await_state(session, "exited")
    assert "open in another terminal" in termdeck.run("resume", session, status=1).stderr
    assert termdeck.session(session)["conversation"] == conversation
    copy = termdeck.run("transcript", "fork", conversation).stdout.strip()
    termdeck.see(copy, "apricot")


@pytest.mark.agents
def test_a_daemon_that_lingers_stops_no_typed_agent_but_a_terminal_on_it_does(termdeck):
    prepare_real(termdeck)
    shell = termdeck.new()
    termdeck.call("send", session=shell, text="codex\r")
    until(lambda: termdeck.session(shell)["agent"] == "codex")
    ask(termdeck, shell, "SAY: apricot")
    conversation = until(lambda: termdeck.session(shell)["conversation"])
    termdeck.run("resume", shell)
    until(lambda: termdeck.session(shell)["agent"] == "codex", lambda: termdeck.screen(shell))
    ask(termdeck, shell, "SAY: banana")
    assert prompts_of(termdeck, shell) == ["SAY: apricot", "SAY: banana"]

    termdeck.call("close", session=shell)
    assert "daemon" in termdeck.run("transcript", "resume", conversation, status=1).stderr
    termdeck.console(["codex", "resume", conversation]).see("banana")
    assert "another terminal" in termdeck.run("transcript", "resume", conversation, status=1).stderr


def test_one_that_another_session_has_opened_is_refused(termdeck):
    install_fake(termdeck, QUICK)
    first, conversation = talk(termdeck, "fake")
    termdeck.call("close", session=first)
    second = start_agent(termdeck, "fake", name="second")
    termdeck.call("send", session=second, text=f"/resume {conversation}\r")
    until(lambda: termdeck.session(second)["conversation"] == conversation)
    with pytest.raises(TermdeckError, match="is open in the session second"):
        termdeck.call("resume", session=first)
    assert [one["id"] for one in termdeck.call("ls")] == [second]


@pytest.mark.slow
def test_with_no_checkout_it_asks_for_a_folder_and_a_wrong_one_ends_nothing(termdeck):
    install_fake(termdeck, QUICK)
    (gone := termdeck.folder / "gone").mkdir()
    session, conversation = talk(termdeck, "fake", cwd=str(gone))
    pid = termdeck.session(session)["pid"]
    assert "no folder" in termdeck.run("resume", session, "--cwd", "typo", status=1).stderr
    assert termdeck.session(session)["pid"] == pid
    gone.rmdir()
    assert f"resume {session} --cwd DIR" in termdeck.run("resume", session, status=1).stderr
    termdeck.run("transcript", "resume", conversation, "--cwd", ".")
    assert works_in(termdeck, session) == termdeck.folder.resolve()
