import os
import shutil
import sys
from pathlib import Path

import psutil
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


def test_keys_typed_during_a_restart_reach_no_program(termdeck):
    session = termdeck.new("sh", "-c", "echo ready; cat")
    console = termdeck.attach()
    console.see("ready")
    termdeck.paths.config.mkdir(parents=True)
    os.mkfifo(config := termdeck.paths.config_file)
    termdeck.call("server restart")
    with config.open("w"):  # The next server waits here for its settings.
        config.unlink()
        console.until(lambda: "-m" in psutil.Process(console.process.pid).cmdline())
        console.type("meant for a search\r")
    console.see("was dropped")
    console.type("after\r")
    termdeck.see(session, "after")
    assert "meant" not in termdeck.screen(session)


@pytest.mark.cold
def test_starting_the_server_is_announced_and_leaves_no_trace(termdeck):
    first = termdeck.attach()
    first.see("No sessions yet")
    second = termdeck.attach()
    assert (b"starting" in first.output, b"starting" in second.output) == (True, False)
    first.type("d")
    first.see("detached")
    assert "starting" not in first.text
