"""The server's socket: each connection runs one command, attaches one terminal, or is a link."""

import asyncio
import importlib
import os
import socket
from contextlib import suppress
from functools import cache
from typing import Any

from termdeck import __version__
from termdeck.commands.context import Context
from termdeck.commands.dispatch import run_command
from termdeck.commands.registry import Registry, checked_arguments
from termdeck.config.schema import ConfigError
from termdeck.core import wire
from termdeck.core.errors import TermdeckError
from termdeck.core.locks import MEND_SIGNAL, ask_to_mend, claim
from termdeck.core.overrides import adds_overrides
from termdeck.core.sockets import is_same_user, listen
from termdeck.core.text import version_numbers
from termdeck.deck.deck import Deck
from termdeck.deck.events import StopAsked
from termdeck.server.connection import Connection
from termdeck.server.encoding import encoded
from termdeck.server.upgrade import UpgradeWatch, Upgrading

_ANY_VERSION = ("server status", "server stop", "server restart")
_NEEDS = "a request needs `cwd`, which is an absolute path, `env` and `arguments`"
_PARTING_SECONDS = 0.5


class ControlSocket:
    def __init__(self, deck: Deck, upgrade: UpgradeWatch, lock: int) -> None:
        self._deck, self._upgrade, self._lock = deck, upgrade, lock
        self._registry = Registry()
        # Import `server restart` now. After a `git pull` it may not fit the loaded modules.
        self._registry.find("server restart")
        importlib.import_module("termdeck.commands.handlers.server")
        self._listener = listen(deck.paths.server_socket)
        self._serving: set[asyncio.Task[None]] = set()
        self._loop = asyncio.get_running_loop()
        self._stopping: asyncio.Future[StopAsked] = self._loop.create_future()
        self._listen()
        self._loop.add_signal_handler(MEND_SIGNAL, self._mend)

    async def close(self, stop: StopAsked) -> None:
        self._deck.paths.server_socket.unlink(missing_ok=True)
        self._loop.remove_reader(self._listener)
        # Accept the callers that are still queued, or they would be cut off with no answer.
        while self._accept():
            pass
        self._listener.close()
        self._stopping.set_result(stop)
        if self._serving:
            await asyncio.wait(self._serving, timeout=_PARTING_SECONDS)
        for task in self._serving:
            task.cancel()

    def _mend(self) -> None:
        """A caller has found no socket. Whoever deleted it may have taken the keeper's too."""
        paths = self._deck.paths
        claim(paths.server_lock, self._lock)
        if not (self._stopping.done() or paths.server_socket.exists()):
            ask_to_mend(paths.keeper_lock)
            self._loop.remove_reader(self._listener)
            self._listener.close()
            self._listener = listen(paths.server_socket)
            self._listen()

    def _listen(self) -> None:
        if not self._stopping.done():
            self._loop.add_reader(self._listener, self._accept)

    def _accept(self) -> bool:
        try:
            peer, _ = self._listener.accept()
        except BlockingIOError:
            return False
        except OSError:  # Out of descriptors, for now.
            self._loop.remove_reader(self._listener)
            self._loop.call_later(0.1, self._listen)
            return False
        peer.setblocking(False)
        task = self._deck.events.spawn(self._serve(peer))
        self._serving.add(task)
        task.add_done_callback(self._serving.discard)
        return True

    async def _serve(self, peer: socket.socket) -> None:
        async with Connection(peer) as connection:
            try:
                if not is_same_user(peer):
                    raise TermdeckError("this server belongs to another user; run your own")
                request = await connection.first_message()
                await asyncio.sleep(0)
                # A caller that gave up on a frozen server has told the user that nothing was done.
                if request is not None and not connection.closed.done():
                    await self._answer(connection, request)
            except Exception as error:
                code = error.exit_code if isinstance(error, TermdeckError) else 1
                connection.send(
                    wire.message(error=self._deck.events.describe(error), exit_code=code)
                )

    async def _answer(self, connection: Connection, request: dict[str, Any]) -> None:
        name = request.get("command")
        if name not in _ANY_VERSION:
            try:
                self._upgrade.check()
            except Upgrading as error:
                connection.send(wire.message(error=str(error), restarting=True))
                return
            if request.get("version") != __version__:
                raise _other_version(str(request.get("version")))
        arguments = request.get("attach", request.get("link", request.get("arguments")))
        if not isinstance(arguments, dict):
            raise wire.WireError(_NEEDS)
        context = Context(self._deck.paths, *_caller(request), self._deck)
        if "attach" in request:
            from termdeck.server.attachment import attach

            notice = await self._ignored(context)
            await attach(connection, context, arguments, self._registry, self._stopping, notice)
            return
        if "link" in request:
            from termdeck.server.link import ServedLink

            link = ServedLink(connection, context, self._registry, self._upgrade)
            await link.serve(self._stopping)
            return
        context.progress = lambda item: connection.send(wire.message(item=item))
        context.notice = lambda text: connection.send(wire.message(notice=text))
        command = self._registry[str(name)]
        # A pane inherits its overrides from the command that started it, which was warned.
        if command.changes and not (command.hidden or context.pane or name == "server stop"):
            with suppress(ConfigError):  # A command that needs those settings says so itself.
                if notice := await self._ignored(context):
                    context.notice(notice)
        if name == "server stop":
            checked_arguments(command, arguments)
            self._upgrade.retire()
        running = asyncio.create_task(run_command(command, context, arguments))
        connection.closed.add_done_callback(lambda _: running.cancel())
        with suppress(asyncio.CancelledError):
            result = await running
            if command.changes and name not in _ANY_VERSION:  # A server flushes as it stops.
                # What a script has been told is done must survive a crash in the next instant.
                await self._deck.store.flush()
            answer = await encoded({"result": result})
            if len(answer) > wire.MAX_PAYLOAD:
                raise TermdeckError(f"the answer is over {wire.MAX_PAYLOAD >> 20} MB; ask for less")
            connection.send(wire.frame(wire.MESSAGE, answer))
            if name == "new":
                self._loop.call_soon(_prepare_to_draw)

    async def _ignored(self, context: Context) -> str | None:
        if not adds_overrides(context.env):
            return None
        from termdeck.server.ignored_settings import ignored_settings

        return await asyncio.to_thread(
            ignored_settings, context.paths, context.env, self._deck.settings
        )


@cache
def _prepare_to_draw() -> None:
    """Somebody will soon look at a new pane. Import the screen's code while their client starts."""
    with suppress(TermdeckError):  # After an upgrade, the next server does it.
        from termdeck.ui.feature import all_features

        importlib.import_module("termdeck.server.attachment")
        all_features()


def _other_version(callers: str) -> TermdeckError:
    if version_numbers(callers[:50]) < version_numbers(__version__):
        return TermdeckError(
            f"termdeck was upgraded to {__version__}, and this command is from {callers}; programs "
            "and runs go on, so give the command again (for a run, `termdeck plan watch`)"
        )
    return TermdeckError(
        f"the server is termdeck {__version__} and this is {callers}; "
        "run `termdeck server restart` (programs keep running)"
    )


def _caller(request: dict[str, Any]) -> tuple[str, dict[str, str]]:
    """Its folder and environment, which must be fit to start a program with."""
    cwd, env = request.get("cwd"), request.get("env")
    if not (isinstance(cwd, str) and cwd.startswith("/") and isinstance(env, dict)):
        raise wire.WireError(_NEEDS)
    try:
        fit = b"\0" not in os.fsencode("".join([cwd, *env, *env.values()]))
    except (TypeError, UnicodeEncodeError):
        fit = False
    if not fit:
        raise wire.WireError("a request's `cwd` and `env` must be text with no NUL")
    return cwd, env
