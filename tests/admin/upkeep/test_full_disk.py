"""The data folder is a small tmpfs, in a mount namespace that only this test's processes share."""

import asyncio
import errno
import os
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from termdeck.core.control import call_server, reach_server
from termdeck.core.paths import Paths
from termdeck.core.session import SessionRecord
from termdeck.core.sockets import connect
from termdeck.deck import snapshots
from termdeck.deck.programs import Programs
from termdeck.store.database import DiskFull
from tests.harness.product import PROGRAM, is_running
from tests.harness.waiting import until

_HOLD = """
mount -t tmpfs -o size=8m small "$1" && echo mounted || exit
while read -r _; do "$2" server start; echo "$?"; done
"""


@pytest.fixture
def small_disk(termdeck, monkeypatch):
    """Returns what starts a server on it. The test looks in through /proc."""
    home = termdeck.paths.data.parent
    home.mkdir()
    if not shutil.which("unshare"):
        pytest.skip("needs unshare")
    command = ["unshare", "-rm", "sh", "-c", _HOLD, "sh", str(home), PROGRAM]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if holder.stdout.readline() != b"mounted\n":
            pytest.skip("needs user namespaces")

        def start():
            os.write(holder.stdin.fileno(), b"\n")
            assert holder.stdout.readline() == b"0\n", termdeck.log()

        outside = termdeck.paths
        monkeypatch.setenv("XDG_DATA_HOME", f"/proc/{holder.pid}/root{home}")
        termdeck.paths = Paths()
        yield start
        termdeck.paths = outside


def fill(path: Path):
    with path.open("ab", buffering=0) as file, suppress(OSError):
        while True:
            file.write(b"x" * 4096)


@pytest.mark.slow
def test_panes_and_commands_work_on_a_full_disk(termdeck, small_disk):
    def stop():
        termdeck.run("server", "stop")
        assert connect(termdeck.paths.server_socket) is None

    small_disk()
    session = termdeck.new()
    console = termdeck.attach()
    console.see("$")
    filler = termdeck.paths.data / "filler"
    fill(filler)

    for number in range(20):
        termdeck.call("rename", session=session, name=f"name-{number}")
    console.see("the disk is full")
    termdeck.call("send", session=session, text="seq 3000; echo $((6 * 7))done", enter=True)
    console.see("42done")
    second = termdeck.new("sh", "-c", "echo started anyway; cat")
    termdeck.see(second, "started anyway")
    assert termdeck.log().count("the disk is full") == 1

    filler.unlink()
    console.see("has room again")
    termdeck.kill_server()
    console.close()
    small_disk()
    assert [one["id"] for one in termdeck.call("ls")] == [session, second]
    assert termdeck.session(session)["name"] == "name-19"

    stop()
    fill(filler)
    small_disk()
    listed = call_server(reach_server(termdeck.paths, start=False), "ls", {})
    assert [bool(one["pid"]) for one in listed] == [True, True]


@pytest.mark.slow
@pytest.mark.parametrize("by_signal", [False, True])
def test_a_server_that_stops_on_a_full_disk_saves_what_it_held(termdeck, small_disk, by_signal):
    small_disk()
    session = termdeck.new()
    for round in ("first", "second"):
        fill(termdeck.paths.data / "filler")
        for number in range(600):
            termdeck.call("rename", session=session, name=f"{round}-{number}")
        if by_signal:
            os.kill(server := termdeck.call("server status")["pid"], signal.SIGTERM)
            until(lambda server=server: not is_running(server))
        else:
            assert not termdeck.run("server", "stop").stderr
        small_disk()
        assert termdeck.session(session)["name"] == f"{round}-599"


def test_logs_ends_and_snapshots_tell_of_a_full_disk_once(mocker, tmp_path):
    deck, full = mocker.MagicMock(), OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    deck.store.run.side_effect = DiskFull(mocker.Mock())
    mocker.patch.object(Path, "replace", side_effect=full)
    mocker.patch.object(snapshots, "encode_snapshot", return_value=b"")
    programs = Programs(deck)
    for handle in range(3):
        session = mocker.Mock(record=SessionRecord("id", "name", "shell", "/", 0, 80, 24))
        programs.troubled(handle, f"its output is not being saved: {full.strerror}")
        asyncio.run(programs._release(session, handle))
        snapshots._write(tmp_path / "session", b"", None)
    (told,) = deck.events.emit.call_args_list
    assert "the disk is full" in told.args[0].text
    deck.keeper.release.assert_not_called()
    assert os.listdir(tmp_path / "session") == []
