import os
import select
import shutil
import signal
import sys
import termios
from contextlib import contextmanager
from pathlib import Path

import pytest

import termdeck as package
from tests.harness.waiting import until

SLOW_TO_SEND = """
import select, socket
from termdeck.cli.entry import main

def send_and_wait(connection, *rest, send=socket.send_fds):
    sent = send(connection, *rest)
    hang_up = select.poll()
    hang_up.register(connection, select.POLLHUP)
    hang_up.poll()
    return sent

socket.send_fds = send_and_wait
raise SystemExit(main())
"""


def test_a_refusal_is_shown_even_if_the_server_hangs_up_first(termdeck):
    env = {"TERMDECK_SESSION": termdeck.new("cat")}
    console = termdeck.console([sys.executable, "-c", SLOW_TO_SEND], env=env)
    console.see("cannot show itself")
    assert console.exit_status() == 1


@pytest.mark.slow
def test_a_restart_works_when_new_files_do_not_fit_the_loaded_ones(termdeck, tmp_path, monkeypatch):
    source = Path(package.__file__).parent
    copy = shutil.copytree(source, tmp_path / "clone" / "termdeck")
    shutil.copytree(source.with_name("themes"), copy.with_name("themes"))
    monkeypatch.setenv("PYTHONPATH", os.fspath(copy.parent))
    termdeck.new("cat")
    with (copy / "core" / "errors.py").open("a") as loaded:
        loaded.write("PULLED = True\n")
    with (copy / "commands" / "handlers" / "server.py").open("a") as handlers:
        handlers.write("from termdeck.core.errors import PULLED\n")
    termdeck.run("server", "restart")
    until(lambda: termdeck.call("server status")["sessions"] == 1)


@contextmanager
def between_servers(termdeck, console, how):
    termdeck.paths.config.mkdir(parents=True, exist_ok=True)
    os.mkfifo(config := termdeck.paths.config_file)
    if how == "restart":
        termdeck.call("server restart")
    else:
        os.kill(termdeck.call("server status")["pid"], signal.SIGKILL)
    with config.open("w"):  # The next server waits here for its settings.
        config.unlink()
        console.see("The server is restarting")
        yield


@pytest.mark.parametrize("how", ["restart", "crash"])
def test_keys_for_a_pane_arrive_whole_through_the_next_server(termdeck, how):
    session = termdeck.new("sh", "-c", "echo ready; cat > got")
    other = termdeck.new("cat", no_focus=True)
    console = termdeck.attach()
    console.see("ready")
    console.type("please d")
    termdeck.see(session, "please d")
    with between_servers(termdeck, console, how):
        console.type("o not é")
    console.type(" ever\r")
    until(lambda: (termdeck.folder / "got").read_text() == "please do not é ever\n")
    assert not termdeck.screen(other).strip()
    console.lose("The server is restarting")
    console.prefix("d")
    assert console.exit_status() == 0
    assert not console.terminal.screen.alternate
    assert termios.tcgetattr(console.slave)[3] & termios.ICANON


@pytest.mark.slow
@pytest.mark.parametrize("how", ["restart", "crash"])
def test_keys_for_a_view_reach_no_program(termdeck, how):
    session = termdeck.new("sh", "-c", "echo ready; cat")
    console = termdeck.attach()
    console.see("ready")
    console.prefix(":")
    console.type("zoo")
    console.see("zoom")
    with between_servers(termdeck, console, how):
        console.type("meant for the palette\r")
    console.see("was dropped")
    console.type("after\r")
    termdeck.see(session, "after")
    assert "meant" not in termdeck.screen(session)


@pytest.mark.slow
def test_keys_for_a_program_that_has_ended_reach_no_other(termdeck):
    other = termdeck.new("sh", "-c", "echo other; cat")
    session = termdeck.new("sh", "-c", "echo ready; exec cat")
    console = termdeck.attach()
    console.see("ready")
    pid = termdeck.session(session)["pid"]
    with between_servers(termdeck, console, "crash"):
        os.kill(pid, signal.SIGKILL)
        console.type("x\r")  # In a pane that has ended, these close it and run it again.
    console.see("was dropped")
    assert termdeck.session(session)["state"] == "exited"
    assert not termdeck.session(session)["closed"]
    assert termdeck.screen(other).strip() == "other"


@pytest.mark.parametrize("cure", ["it thaws", "ctrl+c"])
def test_a_frozen_server_is_named_and_no_key_is_lost(termdeck, cure):
    termdeck.new("sh", "-c", "echo ready; cat > got")
    console = termdeck.attach()
    console.see("ready")
    server = termdeck.call("server status")["pid"]
    os.kill(server, signal.SIGSTOP)
    console.type("one ")
    console.see("The server is frozen")
    console.type("two")
    until(lambda: not select.select([console.slave], [], [], 0)[0])
    if cure == "ctrl+c":
        console.press("ctrl+c")
    else:
        os.kill(server, signal.SIGCONT)
    console.see("one two")
    console.lose("The server is")
    console.type(" three\r")
    until(lambda: (termdeck.folder / "got").read_text() == "one two three\n")
    assert (termdeck.call("server status")["pid"] == server) == (cure == "it thaws")


@pytest.mark.slow
@pytest.mark.cold
def test_starting_the_server_is_announced_and_leaves_no_trace(termdeck):
    first = termdeck.attach()
    first.see("No sessions yet")
    second = termdeck.attach()
    assert (b"starting" in first.output, b"starting" in second.output) == (True, False)
    first.type("d")
    first.see("detached")
    assert "starting" not in first.text
