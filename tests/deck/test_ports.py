import asyncio
import os
import shlex
import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest

from termdeck.core.errors import TermdeckError
from termdeck.deck import listening
from termdeck.deck.events import ClientAttached, Events
from termdeck.deck.port_blocks import with_block_for
from tests.harness.waiting import until
from tests.workspace.changed_files import run
from tests.workspace.checkouts import git, repository

TELL = ("sh", "-c", 'echo "port=${TERMDECK_PORT-none}."')
SERVE = """
import os, socket, sys
if "daemon" in sys.argv:
    if os.fork():
        sys.exit()
    os.setsid()
server = socket.create_server(("127.0.0.1", 0))
with open("ports", "a") as ports:
    print(server.getsockname()[1], os.getpid(), file=ports)
server.accept()
"""


def told_port(termdeck, session):
    termdeck.await_state(session, "exited")
    return termdeck.screen(session).rpartition("port=")[2].partition(".")[0]


@pytest.mark.slow
def test_each_worktree_has_a_block_of_its_own_that_lasts(termdeck):
    shop = repository(termdeck.folder, {"src/a": "1"})
    run(shop, "init", setup='echo "setup has $TERMDECK_PORT"')
    sessions = [termdeck.new(*TELL, name=name, worktree=True) for name in ("one", "two")]
    one, two = (told_port(termdeck, session) for session in sessions)
    assert abs(int(one) - int(two)) >= 10
    assert f"setup has {one}" in termdeck.screen(sessions[0])
    tree, other = (termdeck.session(session)["cwd"] for session in sessions)

    termdeck.run("server", "restart")
    assert told_port(termdeck, termdeck.new(*TELL, cwd=f"{tree}/src")) == one
    termdeck.call("resume", session=sessions[1])
    until(lambda: termdeck.screen(sessions[1]).count(f"port={two}.") == 2)

    # Started from a pane of the first worktree, neither takes that one's block along.
    for folder, port in ((other, two), (shop, "none")):
        started = termdeck.run("new", "--", *TELL, cwd=folder, env={"TERMDECK_PORT": one})
        assert told_port(termdeck, started.stdout.strip()) == port

    own, moved = shop.parent / "by-hand", shop.parent / "moved"
    git(shop, "worktree", "add", str(own))
    third = told_port(termdeck, termdeck.new(*TELL, cwd=str(own)))
    git(shop, "worktree", "move", str(own), str(moved))
    assert told_port(termdeck, termdeck.new(*TELL, cwd=str(moved))) == third
    assert len({one, two, third, "none"}) == 4


def test_a_block_is_free_and_unshared_and_comes_back_with_its_worktree(tmp_path):
    one, two = tmp_path / "one", tmp_path / "two"
    one.mkdir()
    blocks = with_block_for(str(one), {})
    first = blocks[str(one)]
    only = range(first, first + 10, 10)
    with pytest.raises(TermdeckError, match="no 10 ports in a row are free"):
        with_block_for(str(two), blocks, only)
    one.rmdir()
    with socket.create_server(("127.0.0.1", first + 9)), pytest.raises(TermdeckError):
        with_block_for(str(two), blocks, only)
    assert with_block_for(str(two), blocks, only) == {str(two): first}


@pytest.mark.slow
def test_a_sessions_ports_are_those_of_its_whole_tree(termdeck):
    (termdeck.folder / "serve.py").write_text(SERVE)
    noted = termdeck.folder / "ports"
    noted.touch()
    serve = f"{shlex.quote(sys.executable)} -S serve.py"
    session = termdeck.new("sh", "-c", f"{serve} daemon; env -i {serve} & sh -c '{serve}'; cat")
    quiet = termdeck.new("cat")
    until(lambda: noted.read_text().count("\n") == 3)
    servers = sorted(tuple(map(int, line.split())) for line in noted.read_text().splitlines())
    until(lambda: termdeck.session(session)["ports"] == [port for port, _ in servers])
    assert termdeck.session(quiet)["ports"] == []

    console = termdeck.attach(size=(200, 50))
    console.see(f":{servers[0][0]}")
    os.kill(servers[0][1], 15)
    termdeck.call("send", session=session, enter=True)
    console.lose(f":{servers[0][0]}")
    termdeck.kill_server()
    console.see(f":{servers[1][0]}")
    assert termdeck.session(session)["ports"] == [port for port, _ in servers[1:]]


def test_a_server_that_starts_late_and_prints_nothing_is_found(tmp_path, monkeypatch, mocker):
    for name in ("_SETTLE_SECONDS", "_LEAST_PAUSE_SECONDS", "_WATCHED_SECONDS"):
        monkeypatch.setattr(listening, name, 0.01)
    monkeypatch.setattr(listening, "_LATER_LOOKS_SECONDS", ())
    monkeypatch.setattr(listening, "_CPU_SHARE", 1)
    looks = mocker.spy(listening.ListeningPorts, "refresh")

    async def ports_of(server):
        session = SimpleNamespace(id="late", program=server, ports=())
        deck = SimpleNamespace(
            events=Events(tmp_path / "log"),
            sessions=[session],
            tabs=SimpleNamespace(attached=["a client"]),
            profiles=SimpleNamespace(programs=()),
        )
        listening.ListeningPorts(deck)
        deck.events.emit(ClientAttached({}, again=False))
        await asyncio.to_thread(until, lambda: looks.call_count > 3)
        server.stdin.close()
        await asyncio.to_thread(until, lambda: session.ports)
        return session.ports

    late = [sys.executable, "-Sc", f"open(0).read(){SERVE}"]
    with subprocess.Popen(late, cwd=tmp_path, stdin=subprocess.PIPE, start_new_session=True) as one:
        try:
            (port,) = asyncio.run(ports_of(one))
            socket.create_connection(("127.0.0.1", port)).close()
        finally:
            one.kill()
