import asyncio
import sys
from dataclasses import replace

import psutil
import pytest

from termdeck.core.daemon import python_module, start_daemon
from termdeck.keeper import protocol
from termdeck.keeper.link import KeeperError, KeeperLink
from termdeck.keeper.spawn import Spawn
from tests.harness.waiting import until

SPAWN = Spawn("one", "key", ["/bin/sh"], {"PATH": "/usr/bin:/bin"}, "/", 80, 24, 64 << 20)


class Heard:
    def __init__(self):
        self.output, self.end, self.exit_code = b"", 0, None

    def started(self, program):
        pass

    def recorded(self, handle, record):
        self.end = record.end
        if record.kind == protocol.OUTPUT:
            self.output += record.payload

    def exited(self, handle, exit_code):
        self.exit_code = exit_code

    def keeper_lost(self):
        pass

    async def until(self, condition):
        async with asyncio.timeout(40):
            while not condition():
                await asyncio.sleep(0.01)


def with_keeper(termdeck, scenario):
    async def run():
        link, heard = KeeperLink(termdeck.paths), Heard()
        await link.connect(heard)
        await scenario(link, heard)
        link.close()

    asyncio.run(run())


def test_a_spawn_is_idempotent_and_may_use_files(termdeck, tmp_path):
    (tmp_path / "in").write_text("hello\n")
    files = {name: str(tmp_path / name[3:]) for name in ("stdin", "stdout", "stderr")}
    spawn = replace(SPAWN, command=["/bin/sh", "-c", "cat; echo oops >&2; exit 3"], files=files)

    async def scenario(link, heard):
        with pytest.raises(KeeperError, match="No such file"):
            await link.spawn(replace(spawn, cwd="/missing"))
        first = await link.spawn(spawn)
        await heard.until(lambda: heard.exit_code == 3)
        again = await link.spawn(spawn)
        assert (again.pid, again.exit_code) == (first.pid, 3)
        assert await link.environment(first.handle) == spawn.env

    with_keeper(termdeck, scenario)
    assert [(tmp_path / name).read_text() for name in ("out", "err")] == ["hello\n", "oops\n"]


def test_a_child_gets_default_signals_and_a_utf8_terminal(termdeck):
    script = "stty -a; trap; sh -c 'kill -PIPE $$'; echo pipe=$?; sh -c 'kill -HUP $$'; echo hup=$?"

    async def scenario(link, heard):
        await link.spawn(replace(SPAWN, command=["/bin/sh", "-c", script]))
        await heard.until(lambda: heard.exit_code == 0)
        assert {b"iutf8", b"pipe=141", b"hup=129"} <= set(heard.output.split())

    with_keeper(termdeck, scenario)


def test_a_program_is_held_back_until_the_server_catches_up(termdeck):
    flood = [sys.executable, "-Sc", "print('x' * 3_000_000)"]

    async def scenario(link, heard):
        program = await link.spawn(replace(SPAWN, command=flood))
        await heard.until(lambda: heard.end > protocol.WINDOW)
        for _ in range(50):
            await link.foreground(program.handle)  # Each is a full turn of the keeper's loop.
        assert heard.end < protocol.WINDOW + (200 << 10)
        link.consumed(program.handle, 10**7)
        await heard.until(lambda: heard.exit_code == 0)
        assert heard.output.count(b"x") == 3_000_000

    with_keeper(termdeck, scenario)


def test_what_exec_would_refuse_is_refused_with_the_reason(termdeck):
    async def scenario(link, heard):
        for wrong, reason in [
            ({"command": ["/bin/sh", "a\0b"]}, "NUL"),
            ({"env": {"A": "\0"}}, "NUL"),
            ({"env": {"A=B": "c"}}, "variable's name"),
        ]:
            with pytest.raises(KeeperError, match=reason):
                await link.spawn(replace(SPAWN, **wrong))

    with_keeper(termdeck, scenario)


def test_the_keeper_raises_its_own_limit_on_files_and_says_when_it_meets_it(termdeck):
    limited = 'ulimit -Sn 20; ulimit -Hn 64; exec "$@"'
    command = ["/bin/sh", "-c", limited, "sh", *python_module("termdeck.keeper")]
    start_daemon(command, termdeck.paths.keeper_log)
    until(termdeck.paths.keeper_socket.exists)
    telling = replace(SPAWN, command=["/bin/sh", "-c", "echo limit=$(ulimit -Sn); read line"])

    async def scenario(link, heard):
        for number in range(20):
            await link.spawn(replace(telling, session=str(number), key=str(number)))
        await heard.until(lambda: heard.output.count(b"limit=20") == 20)
        with pytest.raises(KeeperError, match="64 open files allows only 20 programs"):
            await link.spawn(telling)

    with_keeper(termdeck, scenario)


@pytest.mark.parametrize("version", [1, protocol.VERSION])
def test_an_environment_is_held_for_the_next_server(termdeck, version):
    """Today's keeper answers all that one of protocol 1 does, so it can stand in for that."""

    async def first(link, heard):
        link._version = version
        assert await link.held("run-a") == {}
        for name, env in [("run-a", {"KEY": "old"}), ("run-a", {"KEY": "é"}), ("run-b", {"B": ""})]:
            await link.hold(name, env)
        assert bool(psutil.Process(link.pid).children()) == (version == 1)

    async def second(link, heard):
        link._version = version
        assert (await link.held("run-a"), await link.held("run-b")) == ({"KEY": "é"}, {"B": ""})
        await link.hold("run-a", {})
        assert await link.held("run-a") == {}
        for name in ("run-a", "run-b"):
            await link.hold(name, {})
        assert not psutil.Process(link.pid).children()

    with_keeper(termdeck, first)
    with_keeper(termdeck, second)
    assert not list(termdeck.paths.data.glob("sessions/run-*"))
