"""The server's end of the keeper's socket."""

import asyncio
import itertools
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, Protocol

from termdeck.core import wire
from termdeck.core.control import SocketWait
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError, Unresponsive
from termdeck.core.paths import Paths
from termdeck.core.sockets import connect
from termdeck.keeper import protocol, version_1
from termdeck.keeper.log_reader import Record
from termdeck.keeper.spawn import Spawn
from termdeck.keeper.starter import start_keeper

_FROZEN_SECONDS = 7
_STARVED_SECONDS = 60


class KeeperError(TermdeckError):
    """The keeper refused a request, or is gone."""


@dataclass(frozen=True)
class Kept:
    """A program as the keeper knows it. Records after `offset` arrive on the socket."""

    handle: int
    session: str
    key: str
    pid: int
    offset: int
    exit_code: int | None


class Listener(Protocol):
    def started(self, program: Kept) -> None: ...
    def recorded(self, handle: int, record: Record) -> None: ...
    def exited(self, handle: int, exit_code: int) -> None: ...
    def troubled(self, handle: int, problem: str) -> None: ...
    def keeper_lost(self) -> None: ...
    def keeper_frozen(self, problem: Unresponsive) -> None: ...


class KeeperLink(asyncio.Protocol):
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._listener: Listener | None = None
        self._transport: asyncio.WriteTransport | None = None
        self._frames = wire.FrameReader()
        self._refs = itertools.count(1)
        self._answers: dict[int | None, asyncio.Future[dict[str, Any]]] = {}
        self._version = protocol.VERSION
        self._heard = False
        self._watchdog: asyncio.Task[None] | None = None
        self.pid: int | None = None

    async def connect(self, listener: Listener, starting: int | None = None) -> None:
        """Reach the keeper, starting one unless the process `starting` is about to be it.

        The listener hears of each program that it already keeps before this returns.
        """
        wait = SocketWait(self._paths.keeper_lock)
        while (connection := connect(self._paths.keeper_socket)) is None:
            await asyncio.to_thread(wait.check)
            if starting is None or _has_ended(starting):
                starting = start_keeper(self._paths)
            await asyncio.sleep(0.005)
        loop = asyncio.get_running_loop()
        self._listener, self._frames = listener, wire.FrameReader()
        greeting = self._answers[None] = loop.create_future()
        await loop.create_unix_connection(lambda: self, sock=connection)
        self._expect_word()
        await greeting

    def revive_with(self, command: Sequence[str], env: Mapping[str, str]) -> None:
        """Say how to start this server again should it die. With no command, it is left dead."""
        self._write(wire.message(op="revive", ref=0, command=list(command), env=dict(env)))

    def close(self) -> None:
        self._listener = None
        if self._watchdog:
            self._watchdog.cancel()
        if self._transport:
            self._transport.close()

    # --- Requests ---

    async def spawn(self, spawn: Spawn) -> Kept:
        return _kept(await self._ask("spawn", **asdict(spawn)))

    def resize(self, handle: int, columns: int, lines: int) -> None:
        self._write(wire.message(op="resize", ref=0, handle=handle, columns=columns, lines=lines))

    def pace(self, handle: int, seconds: float) -> None:
        self._write(wire.message(op="pace", ref=0, handle=handle, seconds=seconds))

    def release(self, handle: int) -> None:
        self._write(wire.message(op="release", ref=0, handle=handle))

    async def foreground(self, handle: int) -> int | None:
        group: int | None = (await self._ask("foreground", handle=handle))["group"]
        return group

    async def environment(self, handle: int) -> dict[str, str]:
        return dict((await self._ask("environment", handle=handle))["env"])

    async def hold(self, name: str, env: Mapping[str, str]) -> None:
        """Have it keep an environment that belongs to no program. An empty one lets go of it."""
        if self._version == 1:
            await version_1.hold(self._ask, self.type, name, env, self._paths.session_folder(name))
        else:
            await self._ask("hold", name=name, env=dict(env))

    async def held(self, name: str) -> dict[str, str]:
        if self._version == 1:
            return dict((await version_1.held(self._ask, name))["env"])
        return dict((await self._ask("held", name=name))["env"])

    async def ping(self) -> None:
        """Raises `Unresponsive` if it is frozen."""
        with suppress(KeeperError):  # A keeper of protocol 1 answers with a refusal.
            await self._ask("ping")

    async def shutdown(self) -> None:
        self._listener = None
        with suppress(KeeperError):
            await self._ask("shutdown")

    def type(self, handle: int, data: bytes) -> None:
        self._write(wire.frame(protocol.INPUT, protocol.HANDLE.pack(handle) + data))
        self._expect_word()

    def consumed(self, handle: int, offset: int) -> None:
        self._write(wire.frame(protocol.CONSUMED, protocol.POSITION.pack(handle, offset)))

    def _write(self, data: bytes) -> None:
        if self._transport:
            self._transport.write(data)

    async def _ask(self, op: str, **fields: object) -> dict[str, Any]:
        if self._transport is None:
            raise KeeperError("the keeper is restarting; try again")
        ref = next(self._refs)
        self._write(wire.message(op=op, ref=ref, **fields))
        self._answers[ref] = asyncio.get_running_loop().create_future()
        self._expect_word()
        return await self._answers[ref]

    def _expect_word(self) -> None:
        if self._watchdog is None or self._watchdog.done():
            self._watchdog = asyncio.create_task(self._notice_silence())

    async def _notice_silence(self) -> None:
        """Seconds are counted one by one, so that a stall of this loop is not held against it."""
        silent, lock = 0, self._paths.keeper_lock
        self._heard = False
        while silent < _FROZEN_SECONDS or await _may_be_starved(lock, silent):
            if silent == 1:  # A key need not bring any output, so ask for some.
                self._write(wire.message(op="ping", ref=0))
            await asyncio.sleep(1)
            if self._transport is None or (self._heard and not self._answers):
                return
            silent, self._heard = 0 if self._heard else silent + 1, False
        from termdeck.core.stuck import explain_silence

        problem = await asyncio.to_thread(explain_silence, lock)
        if self._heard:
            return
        self._fail_requests(problem)
        if self._listener:
            self._listener.keeper_frozen(problem)

    def _fail_requests(self, error: TermdeckError) -> None:
        while self._answers:
            if not (answer := self._answers.popitem()[1]).done():
                answer.set_exception(error)

    # --- asyncio.Protocol ---

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.WriteTransport)
        self._transport = transport

    def connection_lost(self, _error: Exception | None) -> None:
        greeted = None not in self._answers
        self._transport, self.pid = None, None
        self._fail_requests(KeeperError("the keeper ended; try again"))
        if self._listener and greeted:
            self._listener.keeper_lost()

    def data_received(self, data: bytes) -> None:
        self._heard = True
        for kind, payload in self._frames.feed(data):
            if kind == wire.MESSAGE:
                self._hear(wire.read_message(payload))
            elif self._listener:
                handle, end = protocol.POSITION.unpack_from(payload)
                self._listener.recorded(
                    handle, Record(kind, payload[protocol.POSITION.size :], end)
                )

    def _hear(self, fields: dict[str, Any]) -> None:
        if "event" in fields:
            if self._listener:
                _tell(self._listener, fields)
            return
        if fields.get("version", 0) > protocol.VERSION:
            fields["error"] = "the running keeper is from a newer termdeck; upgrade this one"
        elif "version" in fields and self._listener:
            self.pid, self._version = fields["pid"], fields["version"]
            for program in fields["programs"]:
                self._listener.started(_kept(program))
        answer = self._answers.pop(fields.get("ref"), None)
        if answer is None or answer.done():
            return
        if "error" in fields:
            answer.set_exception(KeeperError(fields["error"]))
        else:
            answer.set_result(fields)


async def _may_be_starved(lock: Path, silent: int) -> bool:
    from termdeck.core.stuck import may_be_starved

    return silent < _STARVED_SECONDS and await asyncio.to_thread(may_be_starved, lock)


def _tell(listener: Listener, event: dict[str, Any]) -> None:
    handle = event["handle"]
    match event["event"]:
        case "started":
            listener.started(_kept(event["program"]))
        case "exit":
            listener.exited(handle, event["exit_code"])
        case "log-failed":
            listener.troubled(handle, f"its output is not being saved: {event['reason']}")
        case "input-dropped":
            listener.troubled(handle, "it is not reading its input, so the newest was dropped")


def _kept(fields: Mapping[str, Any]) -> Kept:
    return Kept(*(fields[name] for name in Kept.__dataclass_fields__))


def _has_ended(child: int) -> bool:
    try:
        return os.waitpid(child, os.WNOHANG)[0] != 0
    except ChildProcessError:
        return True
