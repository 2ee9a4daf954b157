"""An agent's process goes and comes back, and nothing else changes."""

import signal
import sys
from concurrent.futures import ThreadPoolExecutor, wait

import psutil
import pytest

from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from termdeck.store.sessions import load_sessions, save_session
from tests.deck.restore.rebooting import reboot, stored_bytes
from tests.harness.agents import (
    await_request,
    install_fake,
    made,
    signals_of,
    start_agent,
    write_fake,
)
from tests.harness.product import is_running
from tests.harness.waiting import PATIENCE, until

SECRET = "sk-ant-api03-Zq8vK2mXw9Lr4TnB7yHc5JdF"
# It gives the agent a server on a pipe, as for MCP, and does what the files in its folder say.
LAUNCHER = """#!{python} -IS
import os, subprocess, sys, time
if os.path.exists("broken"):
    sys.exit("no licence")
while os.path.exists("slow"):
    time.sleep(0.02)
if os.path.exists("gate"):
    open("answer", "w").write(input("Go on? [y/N] "))
server = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
os.set_inheritable(server.stdin.fileno(), True)
os.execv("{agent}", ["{agent}", *sys.argv[1:]])
"""


def install(termdeck, config=""):
    program = install_fake(termdeck, config)
    agent = program.rename(program.with_name("inner"))
    program.write_text(LAUNCHER.format(python=sys.executable, agent=agent))
    program.chmod(0o755)


def talk(termdeck, session, text):
    """One turn, which is then seen."""
    reply = termdeck.call("prompt", session=session, text=text, wait=True, timeout=PATIENCE)
    termdeck.call("send", session=session, key=["right"])
    return reply


def sleeper(termdeck, session=None):
    if session is None:
        install(termdeck)
        session = start_agent(termdeck, "fake", name="bot")
    talk(termdeck, session, "SAY: hello")
    termdeck.call("sleep", session=session)
    return session


def refusal(termdeck, session):
    said = termdeck.run("sleep", session, status=1).stderr
    now = termdeck.session(session)
    assert not now["asleep"]
    assert psutil.Process(now["pid"]).status() != psutil.STATUS_STOPPED
    return said


@pytest.mark.slow
def test_it_keeps_its_screen_and_wakes_as_it_was_after_a_server_kill(termdeck):
    install(termdeck)
    termdeck.call("ls")  # The server is started without the secret.
    words = ("new", "--agent", "fake", "--model", "big", "--permission", "ask")
    session = termdeck.run(*words, env={"MY_API_KEY": SECRET}).stdout.strip()
    talk(termdeck, session, "SAY: hello")
    before, screen = termdeck.session(session), termdeck.screen(session)
    family = [before["pid"], *(one.pid for one in psutil.Process(before["pid"]).children())]
    assert len(family) == 2

    termdeck.run("sleep", session)
    termdeck.run("sleep", session)
    assert not any(map(is_running, family))
    assert [one["type"] for one in termdeck.call("events")][-1] == "asleep"
    for _ in range(2):
        termdeck.call("set-size", session=session, cols=10, rows=3)
        now = termdeck.session(session)
        assert (now["state"], now["asleep"], now["pid"], now["exit_code"]) == (
            "idle", True, None, None,
        )  # fmt: skip
        assert now["state_since"] == before["state_since"]
        assert termdeck.screen(session) == screen
        assert termdeck.call("explain", session=session)["reason"] == "it is asleep"
        termdeck.call("set-size", session=session, cols=120, rows=40)
        termdeck.kill_server()

    assert talk(termdeck, session, "DO: printenv MY_API_KEY > key\nSAY: again") == "again"
    after = termdeck.session(session)
    assert (after["asleep"], after["conversation"]) == (False, before["conversation"])
    assert " ".join(psutil.Process(after["pid"]).cmdline()).endswith("--mode ask --model big")
    assert (termdeck.folder / "key").read_text().strip() == SECRET
    assert SECRET.encode() not in stored_bytes(termdeck)
    assert signals_of(termdeck, session) == []


@pytest.mark.slow
def test_keys_and_a_paste_wake_it_and_looking_does_not(termdeck):
    session = sleeper(termdeck)
    console = termdeck.attach()
    console.see("☾ asleep", "fake: hello")
    x, y = console.find("fake: hello")
    console.click(x, y)
    console.mouse(x, y, button=64)
    console.press("esc")
    console.see("type to wake it")
    console.resize_deck(100, 30)
    assert termdeck.session(session)["asleep"]

    console.type("one ")
    termdeck.await_state(session, "starting", "idle")
    console.write(b"\x1b[200~two\nthree\x1b[201~")
    console.type(" SAY: whole\r")
    console.see("fake: whole")
    assert "you: one two\n  three SAY: whole" in termdeck.screen(session)

    def falls_asleep():
        """The state follows the screen after a moment, and until it is idle again, Z is refused."""
        console.prefix("Z")
        console.until(lambda: "☾ asleep" in console.text or "cannot" in console.text)
        return "☾ asleep" in console.text

    console.until(falls_asleep)


@pytest.mark.slow
def test_no_key_falls_into_a_dialog_at_start_up(termdeck):
    session = sleeper(termdeck)
    (termdeck.folder / "gate").touch()
    said = termdeck.run("send", session, "nnn SAY: through", "--enter").stderr
    assert "shows a dialog" in said
    termdeck.call("approve", request=await_request(termdeck, session)["id"])
    termdeck.see(session, "fake: through")
    assert (termdeck.folder / "answer").read_text() == "y"


@pytest.mark.slow
def test_the_screen_that_it_left_is_not_taken_for_its_start(termdeck):
    install(termdeck)
    inner = termdeck.folder.parent / "bin" / "inner"
    inner.write_text(inner.read_text().replace("\\x1b[?1049h", ""))  # It draws inline.
    session = sleeper(termdeck, start_agent(termdeck, "fake"))
    (termdeck.folder / "slow").touch()
    waited = termdeck.run("wait", session, "--state", "unknown", "--timeout", 4, status=None)
    assert "still starting" in waited.stderr
    (termdeck.folder / "slow").unlink()
    assert talk(termdeck, session, "SAY: again") == "again"


@pytest.mark.slow
def test_one_that_cannot_wake_says_why_and_keeps_what_was_typed(termdeck):
    session = sleeper(termdeck)
    (termdeck.folder / "broken").touch()
    said = termdeck.run("send", session, "precious words", status=1).stderr
    assert "did not wake" in said and "no licence" in said
    (termdeck.folder / "broken").unlink()
    termdeck.call("resume", session=session)
    console = termdeck.attach()
    console.prefix("i")
    console.see("precious words")


@pytest.mark.slow
def test_it_sleeps_through_a_reboot_and_wait_wakes_it(termdeck):
    session = sleeper(termdeck)
    screen = termdeck.screen(session)
    reboot(termdeck)
    assert termdeck.session(session)["asleep"]
    assert termdeck.screen(session) == screen
    assert termdeck.call("wait", session=session, state=["idle"]) == "idle"
    assert termdeck.session(session)["pid"]
    assert "fake: hello" in termdeck.screen(session)


@pytest.mark.slow
def test_a_server_that_dies_halfway_leaves_the_next_to_finish(termdeck):
    install(termdeck)
    session = start_agent(termdeck, "fake")
    talk(termdeck, session, "SAY: hello")
    pid = termdeck.session(session)["pid"]
    termdeck.run("server", "stop")
    psutil.Process(pid).send_signal(signal.SIGSTOP)
    database = open_database(termdeck.paths.database, MIGRATIONS)
    [record] = load_sessions(database)
    record.asleep = True
    save_session(database, record)
    database.close()
    assert termdeck.session(session)["asleep"]
    assert talk(termdeck, session, "SAY: again") == "again"
    assert not is_running(pid)


@pytest.mark.slow
def test_other_commands_take_a_sleeping_one(termdeck):
    session = sleeper(termdeck)
    assert "is not working" in termdeck.run("interrupt", session, status=1).stderr
    termdeck.run("bundle", "export", session, "--output", termdeck.folder.with_name("b.zip"))
    termdeck.run("layout", "save", "mine")
    termdeck.run("layout", "up", "mine")
    copy = termdeck.call("fork", session=session)
    termdeck.see(copy, "fake: hello")
    assert termdeck.session(session)["asleep"]

    termdeck.call("resume", session=session)
    sleeper(termdeck, session)
    sleeper(termdeck, copy)
    termdeck.call("close", session=copy)
    assert termdeck.session(copy)["closed"]
    termdeck.run("server", "stop", "--kill")
    now = termdeck.session(session)
    assert (now["state"], now["asleep"], now["end_reason"]) == ("exited", False, "cancelled")


def test_an_agent_whose_mode_cannot_be_seen_stays_awake(termdeck):
    install(termdeck)
    termdeck.configure(termdeck.paths.config_file.read_text().replace("fixed_mode = true", ""))
    session = start_agent(termdeck, "fake")
    talk(termdeck, session, "SAY: hello")
    assert "`agents.fake.fixed_mode = true`" in refusal(termdeck, session)


def test_the_key_always_says_what_came_of_it(termdeck):
    install(termdeck)
    talk(termdeck, start_agent(termdeck, "fake", name="bot"), "SAY: hello")
    console = termdeck.attach()
    console.prefix("Z")
    console.see("bot is asleep")
    console.prefix("Z")
    console.see("bot is already asleep")
    termdeck.configure(termdeck.paths.config_file.read_text() + "\n[inbox]\nsettle_seconds = 0\n")
    termdeck.call("close", session="bot")
    termdeck.new("cat", name="plain")
    console.prefix("O")
    console.see("Overview")
    console.press(".")
    console.see("plain")
    console.press("Z")
    console.see("plain cannot sleep: it runs no agent")


@pytest.mark.slow
def test_each_refusal_names_its_reason(termdeck):
    install(termdeck)
    config = termdeck.paths.config_file.read_text()
    termdeck.configure(config.replace("usage =", 'resting_message = "still running"\nusage ='))
    session = start_agent(termdeck, "fake")
    shell = termdeck.new()
    assert "runs no agent" in refusal(termdeck, shell)
    termdeck.call("send", session=shell, text=str(write_fake(termdeck)), enter=True)
    until(lambda: termdeck.session(shell)["agent"] == "fake")
    assert "started by a shell" in refusal(termdeck, shell)

    termdeck.call("prompt", session=session, text="HOLD: go\nRUN: touch asked")
    termdeck.await_state(session, "working")
    assert "is working" in refusal(termdeck, session)
    (termdeck.folder / "go").touch()
    request = await_request(termdeck, session)
    assert "waits for an answer" in refusal(termdeck, session)
    termdeck.call("prompt", session=session, text="SAY: later")
    termdeck.call("deny", request=request["id"])
    termdeck.await_state(session, "idle")
    assert "queue" in refusal(termdeck, session)
    termdeck.call("queue remove", id=termdeck.call("queue list")[0]["id"])

    termdeck.call("prompt", session=session, text="SAY: news", wait=True)
    assert "unseen" in refusal(termdeck, session)
    termdeck.call("send", session=session, text="half a thought")
    assert "draft" in refusal(termdeck, session)
    termdeck.call("send", session=session, key=["ctrl+u"])
    termdeck.call("send", session=session, text="/menu", enter=True)
    termdeck.see(session, "Pick a colour")
    assert "does not look idle" in refusal(termdeck, session)
    termdeck.call("send", session=session, key=["esc"])

    talk(termdeck, session, "DO: sleep 987 >/dev/null 2>&1 & echo $! > job")
    made(termdeck, "job")
    assert "background job: `sleep 987`" in refusal(termdeck, session)
    psutil.Process(int((termdeck.folder / "job").read_text())).kill()
    talk(termdeck, session, "SHELL: over")
    assert "background job" in refusal(termdeck, session)
    (termdeck.folder / "over").touch()
    termdeck.see(session, "The shell has ended")

    for log in termdeck.paths.data.parent.parent.glob(".claude/projects/*/*.jsonl"):
        log.unlink()
    termdeck.await_state(session, "idle")
    termdeck.call("send", session=session, key=["right"])
    until(lambda: "could not be resumed" in refusal(termdeck, session))


@pytest.mark.parametrize("pause", [0, 0.05, 0.15, 0.4])
def test_a_prompt_that_races_the_sleep_is_carried_out_once(termdeck, pause):
    install(termdeck)
    session = start_agent(termdeck, "fake")
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(termdeck.call, "sleep", session=session)
        wait([asked], timeout=pause)
        assert talk(termdeck, session, "DO: echo once >> runs\nSAY: done") == "done"
    assert (termdeck.folder / "runs").read_text() == "once\n"
    assert not termdeck.session(session)["asleep"]


def test_the_setting_waits_until_the_turn_is_seen(termdeck):
    install(termdeck, "[sleep]\nafter_minutes = 0.02")
    unseen = start_agent(termdeck, "fake", prompt="SAY: news")
    termdeck.see(unseen, "fake: news")
    seen = start_agent(termdeck, "fake", prompt="SAY: old")
    until(lambda: termdeck.session(seen)["unseen"])
    termdeck.call("send", session=seen, key=["right"])
    until(lambda: termdeck.session(seen)["asleep"])
    assert not termdeck.session(unseen)["asleep"]
    termdeck.call("send", session=unseen, key=["right"])
    until(lambda: termdeck.session(unseen)["asleep"])
