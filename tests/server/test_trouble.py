"""A server or keeper that is frozen, unreachable or elsewhere: each has a cause and a way out."""

import fcntl
import os
import shutil
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import termdeck as package
from tests.harness.product import is_running
from tests.harness.waiting import until


def running(termdeck):
    session = termdeck.new("sh", "-c", "echo ready; cat")
    termdeck.see(session, "ready")
    return session, termdeck.session(session)["pid"], termdeck.call("server status")


def finding(termdeck, check):
    return next(one for one in termdeck.json("doctor", status=None) if one["check"] == check)


@pytest.mark.parametrize("way_out", ["stop", "restart"])
def test_a_frozen_server(termdeck, way_out):
    session, pid, status = running(termdeck)
    os.kill(status["pid"], signal.SIGSTOP)
    said = termdeck.run("new", "--name", "late", status=1).stderr
    assert f"(pid {status['pid']}) is suspended" in said and "termdeck server restart" in said
    assert finding(termdeck, "server")["status"] == "fail"
    assert "ended by force" in termdeck.run("server", way_out).stderr
    assert not is_running(status["pid"])
    assert [(one["id"], one["pid"]) for one in termdeck.call("ls")] == [(session, pid)]


def test_a_frozen_keeper_that_thaws_starts_what_it_was_asked_for(termdeck):
    session, _, status = running(termdeck)
    os.kill(status["keeper_pid"], signal.SIGSTOP)
    commands = [("new", "--name", "late", "--", "sh", "-c", "echo here; cat"), ("kill", session)]
    with ThreadPoolExecutor() as pool:
        for done in pool.map(lambda words: termdeck.run(*words, status=1), commands):
            assert f"the keeper (pid {status['keeper_pid']}) is suspended" in done.stderr
    assert finding(termdeck, "keeper")["status"] == "fail"
    os.kill(status["keeper_pid"], signal.SIGCONT)
    termdeck.see("late", "here")
    termdeck.await_state("late", "working")
    assert termdeck.session("late")["failure"] is None
    assert finding(termdeck, "keeper")["status"] == "ok"


def test_stop_gets_out_of_a_frozen_keeper(termdeck):
    _, pid, status = running(termdeck)
    os.kill(status["keeper_pid"], signal.SIGSTOP)
    assert "ended by force" in termdeck.run("server", "stop", "--kill").stderr
    until(lambda: not any(map(is_running, (pid, status["pid"], status["keeper_pid"]))))


@pytest.mark.parametrize("deleted", ["server.sock", "keeper.sock", "."])
def test_a_deleted_socket_or_lock_is_put_back(termdeck, deleted):
    session, pid, status = running(termdeck)
    gone = termdeck.paths.run / deleted
    shutil.rmtree(gone) if gone.is_dir() else gone.unlink()
    assert termdeck.json("server", "status")["pid"] == status["pid"]
    termdeck.run("server", "restart")
    assert termdeck.call("server status")["keeper_pid"] == status["keeper_pid"]
    assert termdeck.session(session)["pid"] == pid


def test_a_data_folder_that_another_host_holds(termdeck):
    termdeck.paths.run.mkdir(parents=True)
    sender, receiver = socket.socketpair()
    # A descriptor in flight keeps its lock and belongs to no process, like a lock held over NFS.
    with sender, receiver:
        with termdeck.paths.server_lock.open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            inode = os.fstat(lock.fileno()).st_ino
            socket.send_fds(sender, [b"."], [lock.fileno()])
        (termdeck.paths.data / "server.pid").write_text(f"{2**22 + 1} {inode} attic")
        for words in (["ls"], ["server", "stop"]):
            said = termdeck.run(*words, status=1).stderr
            assert "in use by a server on attic" in said and "XDG_DATA_HOME" in said
        assert "attic" in finding(termdeck, "server")["detail"]


@pytest.mark.slow
def test_a_moved_installation(termdeck, tmp_path):
    source = Path(package.__file__).parent
    copy = shutil.copytree(source, tmp_path / "old" / "termdeck")
    shutil.copytree(source.with_name("themes"), copy.with_name("themes"))
    termdeck.run("new", "--", "cat", env={"PYTHONPATH": str(copy.parent)})
    (before,) = termdeck.call("ls")
    copy.parent.rename(tmp_path / "moved")
    said = termdeck.run("ls", status=1).stderr
    assert str(copy) in said and "termdeck server restart" in said
    assert finding(termdeck, "server")["status"] == "fail"
    termdeck.run("server", "restart")
    assert termdeck.session(before["id"])["pid"] == before["pid"]


@pytest.mark.parametrize("loss", ["emptied", "deleted"])
def test_a_running_program_gets_a_pane_although_its_record_is_lost(termdeck, loss):
    session, pid, _ = running(termdeck)
    termdeck.run("server", "stop")
    if loss == "emptied":
        termdeck.paths.database.write_bytes(b"")
        assert "it is empty" in finding(termdeck, "database")["detail"]
        assert "the database was damaged (it is empty)" in termdeck.run("ls", status=1).stderr
    else:
        termdeck.paths.database.unlink()
    (found,) = termdeck.call("ls")
    assert (found["id"], found["pid"], found["tab"]) == (session, pid, 1)
    termdeck.call("send", session=session, text="still here\r")
    termdeck.see(session, "ready\nstill here")
