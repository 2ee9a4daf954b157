"""What a reboot does to shells and plain commands."""

import os
import signal
from pathlib import Path

from termdeck.keeper.starter import start_keeper
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from termdeck.store.sessions import load_sessions
from tests.deck.restore.rebooting import reboot, stored_bytes
from tests.harness.waiting import until


def run_in(termdeck, session, line, expected):
    termdeck.call("send", session=session, text=line, enter=True)
    termdeck.see(session, expected)


def await_stored_folder(termdeck, session, folder):
    database = open_database(termdeck.paths.database, MIGRATIONS)
    until(lambda: {r.id: r.cwd for r in load_sessions(database)}[session] == str(folder))
    database.close()


def test_a_shell_returns_in_its_folder_and_a_command_waits(termdeck):
    (Path.home() / ".profile").write_text("echo welcome; export API_TOKEN=from-login STAGE=login")
    (termdeck.folder / "deep/gone").mkdir(parents=True)
    env = {"STAGE": "blue", "API_TOKEN": "tell-nobody", "DB": "pg://me:tell-nobody@db"}
    shell = termdeck.run("new", env=env).stdout.strip()
    moved = termdeck.new(split="down")
    command = termdeck.new("sh", "-c", "echo ran >> runs; echo serving; read x", tab=True)
    closed = termdeck.new()
    termdeck.call("close", session=closed)
    run_in(termdeck, shell, "cd deep; echo old-$((1 + 1))", "old-2")
    run_in(termdeck, moved, "cd deep/gone; echo old-$((1 + 1))", "old-2")
    await_stored_folder(termdeck, shell, termdeck.folder / "deep")
    await_stored_folder(termdeck, moved, termdeck.folder / "deep/gone")
    termdeck.see(command, "serving")
    tabs = [(s["id"], s["tab"], s["focused"]) for s in termdeck.call("ls")]

    reboot(termdeck, "programs", signal.SIGHUP)
    (termdeck.folder / "deep/gone").rmdir()

    assert [(s["id"], s["tab"], s["focused"]) for s in termdeck.call("ls")] == tabs
    termdeck.see(shell, "restarted")
    run_in(termdeck, shell, "echo $STAGE $API_TOKEN ${PWD##*/}", "blue from-login deep")
    assert termdeck.screen(shell).index("old-2") < termdeck.screen(shell).index("restarted")
    termdeck.see(moved, "restarted")
    run_in(termdeck, moved, "echo in-${PWD##*/}", "in-deep")
    assert b"tell-nobody" not in stored_bytes(termdeck)
    assert termdeck.session(command)["state"] == "exited"
    assert (termdeck.folder / "runs").read_text() == "ran\n"
    termdeck.call("resume", session=command)
    until(lambda: (termdeck.folder / "runs").read_text() == "ran\nran\n")


def test_a_dead_keeper_is_a_reboot_but_a_full_stop_is_not(termdeck):
    shell = termdeck.run("new", env={"API_TOKEN": "in-memory"}).stdout.strip()
    elsewhere = termdeck.folder.parent
    run_in(termdeck, shell, rf"printf '\033]7;file://{elsewhere}\007'; echo $((6 * 7))", "42")
    await_stored_folder(termdeck, shell, elsewhere)

    os.kill(termdeck.call("server status")["keeper_pid"], signal.SIGKILL)
    termdeck.see(shell, "restarted")
    run_in(termdeck, shell, "echo $API_TOKEN ${PWD##*/}", f"in-memory {elsewhere.name}")

    termdeck.run("server", "stop", "--kill")
    assert termdeck.session(shell)["end_reason"] == "cancelled"


def test_a_login_shell_that_hangs_delays_a_restart_and_no_more(termdeck):
    termdeck.configure("[restore]\nlogin_seconds = 0.3")
    (Path.home() / ".profile").write_text("sleep 600")
    shell = termdeck.new()
    reboot(termdeck)
    termdeck.see(shell, "restarted")
    until(lambda: not any(process.name() == "sleep" for process in termdeck.processes()))


def test_under_systemd_the_keeper_asks_for_a_scope_and_starts_without(paths, termdeck, monkeypatch):
    stand_in = termdeck.folder / "systemd-run"
    monkeypatch.setenv("PATH", f"{termdeck.folder}:{os.environ['PATH']}")
    monkeypatch.setenv("INVOCATION_ID", "unit")
    granting = 'while [ "$1" != -- ]; do shift; done; shift; exec env IN_SCOPE=yes "$@"'
    for script, in_scope in ((granting, "yes"), ("exit 1", None)):
        stand_in.write_text(f"#!/bin/sh\n{script}")
        stand_in.chmod(0o755)
        pid = start_keeper(paths)
        until(paths.keeper_socket.exists)
        (keeper,) = termdeck.processes()
        assert (keeper.pid, keeper.environ().get("IN_SCOPE")) == (pid, in_scope)
        keeper.kill()
        os.waitpid(pid, 0)
        paths.keeper_socket.unlink()
