import os
import shutil
import socket
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import termdeck as package
from termdeck.core import wire
from termdeck.core.control import ServerEnded, messages, reach_server
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.core.sockets import connect, is_same_user
from tests.harness.product import is_running
from tests.harness.waiting import until

pytestmark = pytest.mark.cold


@pytest.mark.slow
def test_clients_that_start_at_once_share_one_server(termdeck):
    assert "no server is running" in termdeck.run("server", "status", status=1).stderr
    with ThreadPoolExecutor(4) as pool:
        ids = list(pool.map(lambda _: termdeck.run("new").stdout.strip(), range(4)))
    assert sorted(session["id"] for session in termdeck.json("ls")) == sorted(ids)
    for words in (["server", "start"], ["server", "start", "--foreground"]):
        assert "already running" in termdeck.run(*words, status=None).stderr


@pytest.mark.slow
def test_stop_leaves_programs_running_and_kill_ends_them(termdeck):
    pid = termdeck.session(termdeck.new("sleep", "600"))["pid"]
    keeper = termdeck.json("server", "status")["keeper_pid"]
    termdeck.configure("theme =")
    assert "nothing was restarted" in termdeck.run("server", "restart", status=1).stderr
    termdeck.configure("")
    termdeck.run("server", "stop")
    assert connect(termdeck.paths.server_socket) is None
    assert is_running(pid)
    termdeck.run("server", "stop", "--kill")
    until(lambda: not is_running(pid) and not is_running(keeper))
    assert termdeck.session("sleep")["end_reason"] == "cancelled"


def test_very_long_folders_work_and_stay_private(termdeck, tmp_path, monkeypatch):
    for name in ("XDG_DATA_HOME", "XDG_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / ("long" * 40) / name))
    termdeck.paths = paths = Paths()
    termdeck.see(termdeck.new("sh", "-c", "echo works; read x"), "works")
    termdeck.run("server", "stop")
    files = [paths.data, *paths.data.rglob("*"), paths.state, *paths.state.rglob("*")]
    assert [path for path in files if stat.S_IMODE(path.lstat().st_mode) & 0o077] == []


def test_a_server_that_is_killed_as_it_starts_is_started_again_but_not_for_ever(paths, mocker):
    start = mocker.patch("termdeck.core.control.python_module")
    start.return_value = ["sh", "-c", "echo 'termdeck: stale'; kill -9 $$"]
    with pytest.raises(ServerEnded):
        reach_server(paths, start=True)
    assert start.call_count == 3


def test_only_the_same_user_passes(mocker):
    ours, _theirs = socket.socketpair()
    assert is_same_user(ours)
    mocker.patch("os.geteuid", return_value=os.geteuid() + 1)
    assert not is_same_user(ours)


def test_a_sandbox_that_forbids_sockets_is_named(paths, mocker):
    mocker.patch("socket.socket.connect", side_effect=PermissionError)
    with pytest.raises(TermdeckError, match="sandbox"):
        reach_server(paths, start=True)


def test_wrong_requests_get_a_reason_and_harm_nothing(termdeck):
    usual = {"version": package.__version__, "cwd": "/", "env": {}, "arguments": {}}
    requests = {
        wire.message(**usual | {"version": "99.0"}, command="ls"): "termdeck server restart",
        wire.message(**usual | {"version": "0.0.1"}, command="ls"): "was upgraded",
        wire.message(**usual, command="lss"): "did you mean `ls`",
        wire.message(**usual | {"arguments": {"all": 3}}, command="ls"): "must be true or false",
        wire.message(version=package.__version__, command="ls"): "needs `cwd`",
        wire.frame(wire.MESSAGE, b"[1"): "not valid JSON",
        b"GET / HTTP/1.1\r\n\r\n": "limited to 32 MB",
    }
    for request, reason in requests.items():
        with reach_server(termdeck.paths, start=True) as connection:
            connection.sendall(request)
            assert reason in next(messages(connection))["error"]
    assert termdeck.call("ls") == []


@pytest.mark.parametrize("trouble", ["config", "database"])
def test_a_server_that_cannot_start_says_why_in_one_line(termdeck, trouble):
    if trouble == "config":
        termdeck.configure("theme = 'papr'")
    else:
        termdeck.paths.data.mkdir(parents=True)
        with closing(sqlite3.connect(termdeck.paths.database)) as database:
            database.execute("PRAGMA user_version = 999")
    told = termdeck.run("ls", status=1).stderr
    assert told.count("\n") == 1
    assert {"config": "nearest valid name is `paper`", "database": "newer termdeck"}[
        trouble
    ] in told


@pytest.mark.slow
def test_the_server_restarts_itself_when_its_files_change(termdeck, tmp_path):
    installed = tmp_path / "site" / "termdeck"
    source = Path(package.__file__).parent
    shutil.copytree(source, installed)
    shutil.copytree(source.parent / "themes", installed / "themes")
    env = {"PYTHONPATH": str(installed.parent)}
    session = termdeck.run("new", "--", "sleep", "600", env=env).stdout.strip()
    pid = termdeck.session(session)["pid"]

    (installed / "__init__.py").write_text('__version__ = "9.9.9"\n')
    assert termdeck.json("ls", env=env)[0]["pid"] == pid
    assert termdeck.json("server", "status", env=env)["version"] == "9.9.9"

    # As after a `git pull`, which leaves most files alone.
    handler = installed / "deck" / "sessions.py"
    handler.write_text(handler.read_text().replace("NAME_LIMIT = 80", "NAME_LIMIT = 3"))
    until(lambda: termdeck.run("rename", session, "long", env=env, status=None).returncode == 2)

    (installed / "__init__.py").write_text('__version__ = "9.9.10"\n')
    termdeck.run("server", "stop", "--kill", env=env)
    assert not is_running(pid)
    assert connect(termdeck.paths.server_socket) is None
