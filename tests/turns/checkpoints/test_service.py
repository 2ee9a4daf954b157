import json
import os
import signal

import pytest

from termdeck.checkpoints.turns import Turns
from tests.harness.agents import RESTARTED_AGENTS, await_request, install_fake, start_agent, submit
from tests.harness.product import PROGRAM
from tests.harness.waiting import until
from tests.turns.checkpoints.turning import (
    allow_sh,
    await_prepared,
    await_turn,
    await_waiting,
    changed,
    history_of,
)


def ready_agent(termdeck, history):
    session = start_agent(termdeck, "fake")
    await_prepared(history, session)
    allow_sh(termdeck, session)
    return session


@pytest.mark.slow
def test_a_turn_holds_the_agents_changes_and_not_the_users(termdeck):
    install_fake(termdeck)
    folder, history = termdeck.folder, history_of(termdeck)
    (folder / "mine").write_text("old\n")
    (folder / "theirs").write_text("old\n")
    session = ready_agent(termdeck, history)

    # Both races at once. The lock holds the scan back until the agent has written.
    with history.locked():
        (folder / "mine").write_text("saved just before Enter\n")
        submit(
            termdeck, session, "first\nRUN: sh -c 'sleep 0.08; echo new > theirs; echo x > made'"
        )
        until((folder / "made").exists)
    turn = await_turn(history, "first")
    assert changed(history, turn) == ["made", "theirs"]
    assert (turn.session, turn.shared) == (session, False)
    assert len(history.checkpoints()) == 2, "the turn that changed nothing added none"

    termdeck.run("checkpoint", "revert", turn.base, "--session", session, input="y\n", cwd="/")
    assert (folder / "mine").read_text() == "saved just before Enter\n"
    assert (folder / "theirs").read_text() == "old\n"
    assert not (folder / "made").exists()

    # Typing copies the user's version of a file that the agent then overwrites at once.
    (folder / "mine").write_text("saved before typing\n")
    noted = history.records.turns()[0].snapshot
    termdeck.call("send", session=session, text="second RUN: sh -c 'sleep 0.08; echo 2 > mine'")
    until(lambda: history.records.turns()[0].snapshot != noted)
    with history.locked():
        termdeck.call("send", session=session, text="\r")
        until(lambda: (folder / "mine").read_text() == "2\n")
    termdeck.run("checkpoint", "undo", await_turn(history, "second").number, input="y\n")
    assert (folder / "mine").read_text() == "saved before typing\n"


@pytest.mark.slow
def test_a_prompt_at_launch_and_an_agent_typed_into_a_shell(termdeck):
    program = install_fake(termdeck)
    history = history_of(termdeck)
    (termdeck.folder / "old").write_text("old\n")
    session = start_agent(termdeck, "fake", prompt="at launch\nRUN: rm old")
    await_request(termdeck, session)
    await_prepared(history, session)
    termdeck.call("send", session=session, text="1")
    assert changed(history, await_turn(history, "at launch")) == ["old"]

    elsewhere = termdeck.folder.parent / "elsewhere"
    elsewhere.mkdir()
    shell, history = termdeck.new("sh"), history_of(termdeck, elsewhere)
    termdeck.call("send", session=shell, text=f"(cd {elsewhere}; exec {program})\r")
    await_prepared(history, shell)
    termdeck.await_state(shell, "idle")
    submit(termdeck, shell, "by hand\nRUN: touch made")
    await_request(termdeck, shell)
    termdeck.call("send", session=shell, text="1")
    assert changed(history, await_turn(history, "by hand")) == ["made"]
    assert len(termdeck.json("checkpoint", "list", "--session", shell)) == 2
    submit(termdeck, shell, "/exit")
    until(lambda: not history.records.turns())


@pytest.mark.slow
def test_turns_outlive_the_server_and_a_revert_waits_for_them(termdeck, tmp_path):
    install_fake(termdeck)
    folder, history = termdeck.folder, history_of(termdeck)
    history.take("start")
    lives, dies = ready_agent(termdeck, history), ready_agent(termdeck, history)
    # File times move in ticks of some milliseconds, and the scripted agent is quicker than that.
    write = "RUN: sh -c 'sleep 0.02; echo > {}'".format
    submit(termdeck, lives, f"lives\n{write('a')}\nHOLD: {tmp_path}/go\n{write('b')}")
    submit(termdeck, dies, f"dies\n{write('c')}\nHOLD: {tmp_path}/never")
    until(lambda: sum("HOLD" in turn.label for turn in Turns(history).working()) == 2)
    until(lambda: (folder / "a").exists() and (folder / "c").exists())
    pid = termdeck.session(dies)["pid"]
    termdeck.kill_server()
    os.kill(pid, signal.SIGKILL)
    termdeck.await_state(lives, "working")
    assert "c" in changed(history, await_turn(history, "dies"))

    console = termdeck.console([PROGRAM, "checkpoint", "revert", "start"])
    console.see("Waiting for fake to finish")
    (tmp_path / "go").touch()
    turn = await_turn(history, "lives")
    assert turn.shared and {"a", "b"} <= set(changed(history, turn))
    console.see("delete     b  (changed by fake)", "[y/N/d]")
    console.type("y\r")
    assert console.exit_status() == 0
    assert list(folder.iterdir()) == []


def test_an_agent_that_acts_as_it_is_launched_can_be_undone(termdeck):
    report = r"printf '\033]7501;state=%s\a'"
    arguments = json.dumps(["-c", f"rm precious; {report} working; read x; {report} done; read x"])
    termdeck.configure(
        f'[agents.hasty]\nprogram = "sh"\nprompt = "{{prompt}}"\narguments = {arguments}'
    )
    (termdeck.folder / "precious").write_text("kept")
    termdeck.await_state(termdeck.new(agent="hasty", prompt="tidy up"), "working")
    termdeck.call("send", session="hasty", enter=True)
    history = history_of(termdeck)
    assert changed(history, await_turn(history, "")) == ["precious"]


@pytest.mark.slow
def test_what_changes_while_an_agent_waits_is_left_by_its_undo(termdeck):
    install_fake(termdeck)
    folder, history = termdeck.folder, history_of(termdeck)
    (folder / "both").write_text("1\n2\n3\n4\n")
    session = start_agent(termdeck, "fake")
    await_prepared(history, session)
    submit(termdeck, session, "waits\nRUN: echo agent >> both")
    await_request(termdeck, session)
    await_waiting(history, session)
    (folder / "mine").write_text("")
    (folder / "both").write_text("user\n2\n3\n4\n")
    termdeck.call("approve", request=session)
    assert changed(history, await_turn(history, "waits")) == ["both"]
    assert "leave      mine" in termdeck.run("checkpoint", "undo", input="y\n").stdout
    assert (folder / "both").read_text() == "user\n2\n3\n4\n"
    assert (folder / "mine").exists()


def test_they_can_be_turned_off(termdeck):
    install_fake(termdeck, "[checkpoints]\nautomatic = false")
    allow_sh(termdeck, start_agent(termdeck, "fake"))
    assert not termdeck.paths.checkpoints.exists()


@pytest.mark.agents
@pytest.mark.parametrize("agent", RESTARTED_AGENTS)
def test_a_real_agents_undo_leaves_what_another_and_the_user_wrote(termdeck, tmp_path, agent):
    folder, history = termdeck.folder, history_of(termdeck)
    (folder / ".gitignore").write_text(".env\n")
    (folder / ".env").write_text("only copy\n")
    hold = f"while ! test -e {tmp_path}/go; do sleep 0.1; done"
    (folder / "first.sh").write_text(f"rm .env; echo > by-first; {hold}")
    first = start_agent(termdeck, agent, name="first", prompt="RUN: sh first.sh")
    await_request(termdeck, first)
    await_waiting(history, first)
    (folder / "by-user").write_text("")
    termdeck.call("approve", request=first)
    until((folder / "by-first").exists)

    # The second edits one file and writes one by a command, while the first one's command runs.
    script = "WRITE: edited text RUN: echo text > commanded"
    second = start_agent(termdeck, agent, name="second", prompt=script)
    for name in ("edited", "commanded"):
        await_request(termdeck, second)
        termdeck.call("approve", request=second)
        until((folder / name).exists)
    assert changed(history, await_turn(history, "commanded")) == ["commanded", "edited"]
    (tmp_path / "go").touch()
    assert changed(history, await_turn(history, "first.sh")) == [".env", "by-first"]

    said = termdeck.run("checkpoint", "undo", "--session", first, input="y\n").stdout
    assert "edited  (changed by second)" in said and " ask " not in said
    said = termdeck.run("checkpoint", "undo", "--session", second, input="y\n").stdout
    assert "2 to delete" in said
    assert sorted(os.listdir(folder)) == [".env", ".gitignore", "by-user", "first.sh"]


@pytest.mark.slow
@pytest.mark.parametrize("given", ["typed", "queued"])
def test_the_first_prompt_waits_for_the_first_scan(termdeck, given):
    install_fake(termdeck)
    history, file = history_of(termdeck), termdeck.folder / "only-copy"
    file.write_text("old\n")
    console, prompt = termdeck.attach(), "RUN: sh -c 'echo new > only-copy'"
    with history.locked():  # The scan waits, as if the tree were huge.
        session = start_agent(termdeck, "fake")
        if given == "typed":
            termdeck.call("send", session=session, text=prompt, enter=True)
        else:
            termdeck.call("prompt", session=session, text=prompt)
        console.see("once the first checkpoint is taken")
        assert termdeck.session(session)["state"] == "idle"
    await_request(termdeck, session)
    termdeck.call("approve", request=session)
    termdeck.run("checkpoint", "undo", await_turn(history, "only-copy").number, input="y\n")
    assert file.read_text() == "old\n"
