"""The far end of another machine's link: run the commands that it calls."""

import asyncio
import os
import time
from base64 import b64encode
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

from termdeck import __version__
from termdeck.commands.context import Context, LinkCaller
from termdeck.commands.declaration import Command
from termdeck.commands.dispatch import run_command
from termdeck.commands.registry import Registry
from termdeck.commands.routing import OUTPUT
from termdeck.core import wire
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.deck.environment import follow_ssh_agent
from termdeck.deck.events import StopAsked
from termdeck.deck.placement import Placed
from termdeck.deck.restore.login import LoginEnvironment
from termdeck.deck.tabs import Viewpoint
from termdeck.machines.machines import Machines
from termdeck.machines.messages import PROTOCOL, STALE_SECONDS, Call, Hello, NewPane, checked
from termdeck.machines.streams import CONTROL, StreamReader, StreamWriter
from termdeck.server.arrival import arrive
from termdeck.server.connection import Connection
from termdeck.server.encoding import encoded
from termdeck.server.upgrade import UpgradeWatch

_PIECE_BYTES = 192 << 10
_SILENT_SECONDS = 60.0
"""The other machine has gone to sleep or away, and will make a new link."""


@dataclass(frozen=True)
class _Running:
    task: asyncio.Task[None]
    inputs: asyncio.Queue[object]


class ServedLink:
    def __init__(
        self, connection: Connection, context: Context, registry: Registry, upgrade: UpgradeWatch
    ) -> None:
        self._connection, self._context, self._deck = connection, context, context.deck
        self._registry, self._upgrade = registry, upgrade
        self._writer = StreamWriter(connection.send, connection.outlet.drained)
        self._reader = StreamReader(lambda _: wire.MAX_PAYLOAD)
        self._running: dict[int, _Running] = {}
        self._before_results: dict[int, Callable[[], None]] = {}
        self._heard_at = time.monotonic()
        self._thawed_at = 0.0
        self._env: dict[str, str] | None = None

    async def serve(self, stopping: asyncio.Future[StopAsked]) -> None:
        follow_ssh_agent(self._context.env, self._context.paths)
        commands = {
            name: [param.name for param in command.params]
            for name, command in self._registry.commands.items()
        }
        identity = self._deck.part(Machines).identity
        hello = Hello(PROTOCOL, __version__, identity, time.time(), commands)
        self._writer.send(CONTROL, asdict(hello))
        self._connection.listen(self._hear)
        endings: list[asyncio.Future[Any]] = [self._connection.closed, stopping]
        try:
            while not any(one.done() for one in endings):
                if time.monotonic() - self._heard_at > _SILENT_SECONDS:
                    break
                await asyncio.wait(endings, timeout=_SILENT_SECONDS, return_when="FIRST_COMPLETED")
            if stopping.done():
                self._writer.send(
                    CONTROL, {"end": "restart" if stopping.result().restart else "stop"}
                )
        finally:
            self._writer.close()
            for running in self._running.values():
                running.task.cancel()

    def _hear(self, kind: int, payload: bytes) -> None:
        self._heard_at = time.monotonic()
        try:
            if message := self._reader.take(kind, payload):
                self._take(*message)
        except wire.WireError as error:
            self._connection.send(wire.message(error=str(error)))

    def _take(self, stream: int, fields: dict[str, Any]) -> None:
        late = self._is_late(checked(fields.get("at", time.time()), float))
        running = self._running.get(stream)
        if "ping" in fields:
            self._writer.send(CONTROL, {"pong": fields["ping"], "now": time.time()})
        elif "call" in fields and not running:
            inputs: asyncio.Queue[object] = asyncio.Queue()
            answering = self._answer(stream, checked(fields["call"], Call), inputs, late)
            self._running[stream] = _Running(self._deck.events.spawn(answering), inputs)
        elif running and "input" in fields:
            running.inputs.put_nowait(checked(fields["input"], dict[str, Any]) | {"late": late})
        elif running and "cancel" in fields:
            running.task.cancel()

    def _is_late(self, sent_at: float) -> bool:
        """Whether a message was held up too long, or was queued behind one that was.

        Both kinds are dropped, because the end of a typed line is not safe without its start.
        """
        now = time.time()
        if now - sent_at > STALE_SECONDS:
            self._thawed_at = now
        return sent_at < self._thawed_at <= now

    async def _answer(
        self, stream: int, call: Call, inputs: asyncio.Queue[object], late: bool
    ) -> None:
        try:
            self._upgrade.check()
            command = self._registry[call.command]
            if late and command.changes and not command.hidden:
                raise TermdeckError("the link held this up for too long, so nothing was done")
            answer = await self._run(stream, command, call, inputs)
            await self._catch_up(command)
            self._writer.send_encoded(stream, await encoded(answer))
        except Exception as error:
            code = error.exit_code if isinstance(error, TermdeckError) else 1
            failure = {"error": self._deck.events.describe(error), "exit_code": code}
            self._writer.send(stream, failure)
        finally:
            del self._running[stream]
            self._before_results.pop(stream, None)

    async def _run(
        self, stream: int, command: Command, call: Call, inputs: asyncio.Queue[object]
    ) -> dict[str, object]:
        def reply(**fields: object) -> int:
            return self._writer.send(stream, fields)

        def placed(event: Placed) -> None:
            if event.viewpoint is viewpoint:
                wish = event.placement
                pane = NewPane(event.session.id, wish.split, wish.tab, wish.focus, wish.beside)
                reply(pane=asdict(pane))
                self._tell_news()

        def before_results(tell: Callable[[], None]) -> None:
            self._before_results[stream] = tell

        def progress(item: object) -> None:
            reply(item=item)

        def notice(text: str) -> None:
            reply(notice=text)

        folder, arguments, about = await arrive(self._deck, command, call, notice)
        viewpoint, caller = Viewpoint(list(about), afar=True), call.caller
        link = LinkCaller(
            caller.agent,
            caller.may_approve,
            viewpoint,
            inputs,
            lambda item: reply(item=item),
            before_results,
        )
        context = replace(
            self._context,
            cwd=folder,
            env=await self._environment(command, call),
            client=viewpoint if caller.in_deck else None,
            read_only=caller.read_only,
            link=link,
            progress=progress,
            notice=notice,
        )
        with self._deck.events.listening(Placed, placed):
            run = partial(self._run_to_file, stream) if OUTPUT in arguments else run_command
            result = await run(command, context, arguments)
        moved = viewpoint.recent[:1] not in (about, [])
        return {"done": True, "result": result, "focus": viewpoint.recent[0] if moved else None}

    async def _run_to_file(
        self, stream: int, command: Command, context: Context, arguments: dict[str, Any]
    ) -> Any:
        """The file that it makes is the caller's, so send it and keep nothing."""
        with TemporaryDirectory(dir=self._deck.paths.data) as folder:
            path = os.path.join(folder, os.path.basename(arguments[OUTPUT]))
            result = await run_command(command, context, arguments | {OUTPUT: path})
            with await asyncio.to_thread(open, path, "rb") as file:
                while piece := await asyncio.to_thread(file.read, _PIECE_BYTES):
                    self._writer.send(stream, {"output": b64encode(piece).decode()})
                    await self._writer.sent(stream)
        return result

    async def _environment(self, command: Command, call: Call) -> dict[str, str]:
        """That of a login here: the one that ssh gives a command has a short PATH and no keys.

        Reading it may take seconds, so only what may start a program waits for a fresh one.
        """
        if command.changes and not (command.hidden or "request" in call.arguments):
            self._env = await self._deck.part(LoginEnvironment).get()
        return dict(self._env or os.environ)

    def _tell_news(self) -> None:
        for tell in self._before_results.values():
            tell()

    async def _catch_up(self, command: Command) -> None:
        """The caller's mirrors show what a command has done by the time that it returns."""
        if command.changes:
            await self._deck.store.flush()
        self._tell_news()
        for stream in list(self._before_results):
            await self._writer.sent(stream)
