"""The caller's end of the server's socket. It is blocking, and imports almost nothing.

A connection carries one request: `{version, cwd, env}` with `{command, arguments}` or `{attach}`.
A command is answered by any number of `{item}` and `{notice}`, then
`{result}` or `{error, exit_code}`.
"""

import os
import select
import socket
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import termdeck
from termdeck.core import wire
from termdeck.core.daemon import python_module, start_daemon
from termdeck.core.errors import TermdeckError, Unresponsive
from termdeck.core.locks import ask_to_mend, is_locked, noted_holder
from termdeck.core.paths import Paths
from termdeck.core.sockets import connect

ANSWER_SECONDS = 4.0
"""A healthy server or keeper answers a trivial request in this time, even on a busy machine."""
_START_SECONDS = 60
_SLOW_SECONDS = 1.0
_STARTS = 3
_CALLERS_OWN = ("TERMDECK_SESSION", "TERMDECK_PROJECT_CONFIG_FILE", "TERMDECK_SECRET")
"""These are meant for one command. A server that it starts would apply them to every session."""
ALREADY_RUNNING = 3
"""The exit code of a server that found another one's lock."""
REFUSAL_MARK = "termdeck: "
"""Begins the line on which a server says why it cannot start."""


class NoServer(TermdeckError):
    def __init__(self) -> None:
        super().__init__("no server is running; `termdeck server start` starts one")


class Restarting(TermdeckError):
    """The server has been upgraded, and did nothing. Asking again reaches the new one."""


class ServerEnded(TermdeckError):
    def __init__(self) -> None:
        super().__init__("the server ended before it answered; programs keep running; try again")


class SocketWait:
    """Bounds the wait for the holder of a lock to listen. A start may be slow, but not stuck."""

    def __init__(self, lock: Path) -> None:
        self._lock, self._began, self._checks = lock, time.monotonic(), 0
        self._is_last_try = False
        self._holder = noted_holder(lock)

    def check(self) -> None:
        """Call between tries to connect. It blocks for a moment every few seconds."""
        if self._is_last_try:
            from termdeck.core.stuck import explain_silence

            silence = explain_silence(self._lock)
            if is_locked(self._lock) and noted_holder(self._lock) == self._holder:
                raise silence
            self._is_last_try, self._began, self._checks = False, time.monotonic(), 0
        waited = time.monotonic() - self._began
        if waited < 0.2 + self._checks * ANSWER_SECONDS:
            return
        if (holder := noted_holder(self._lock)) != self._holder:
            # The last one has died, and this one is not to blame for the time that has passed.
            self._holder, self._began, self._checks, waited = holder, time.monotonic(), 0, 0
        self._checks += 1
        ask_to_mend(self._lock)  # Its socket may have been deleted.
        if self._checks > 1:
            from termdeck.core.stuck import may_be_starting

            # Looking takes time, and a holder that is found listening may have just begun to.
            self._is_last_try = waited > _START_SECONDS or not may_be_starting(self._lock)


def reach_server(paths: Paths, start: bool) -> socket.socket:
    """Connect, waiting for a server that is starting. With `start`, start one if there is none."""
    wait = SocketWait(paths.server_lock)
    child, tries = None, _STARTS
    while (connection := connect(paths.server_socket)) is None:
        if child and (ended := os.waitpid(child, os.WNOHANG))[0]:
            if (status := os.waitstatus_to_exitcode(ended[1])) < 0:
                # It was killed, so the log gives no reason. Start another.
                if not (tries := tries - 1):
                    raise ServerEnded
            elif status != ALREADY_RUNNING:
                raise _error(_refusal(paths))
            child = None
        if child is None and not is_locked(paths.server_lock):
            if not start:
                raise NoServer
            env = {name: value for name, value in os.environ.items() if name not in _CALLERS_OWN}
            child = start_daemon(python_module("termdeck.server"), paths.server_log, env)
        wait.check()
        time.sleep(0.004)
    return connection


def _refusal(paths: Paths) -> str:
    last = paths.server_log.read_text(errors="replace").rstrip().rpartition("\n")[2]
    if last.startswith(REFUSAL_MARK):
        return last.removeprefix(REFUSAL_MARK)
    return f"the server failed to start; the details are in {paths.server_log}"


def installation() -> str:
    """The folder that this termdeck runs from."""
    return os.path.dirname(termdeck.__file__)


def working_folder() -> str:
    """The current folder; as $PWD spells it if that is right, so that symlinks stay as typed."""
    named = os.environ.get("PWD", "")
    try:
        return named if os.path.isabs(named) and os.path.samefile(named, ".") else os.getcwd()
    except OSError:
        try:
            return os.getcwd()
        except OSError:
            return named or "/"


def request(**fields: object) -> bytes:
    return wire.message(
        version=termdeck.__version__, cwd=working_folder(), env=dict(os.environ), **fields
    )


def messages(connection: socket.socket) -> Iterator[dict[str, object]]:
    frames = wire.FrameReader()
    while data := connection.recv(1 << 16):
        for kind, payload in frames.feed(data):
            if kind == wire.MESSAGE:
                yield wire.read_message(payload)


def _error(text: str, restarting: bool = False) -> TermdeckError:
    if text.startswith("the keeper (pid "):  # The server passes on what it finds of its keeper.
        return Unresponsive(text)
    return Restarting(text) if restarting else TermdeckError(text)


def failure(answer: Mapping[str, object]) -> TermdeckError:
    error = _error(str(answer["error"]), bool(answer.get("restarting")))
    code = answer.get("exit_code")
    error.exit_code = code if isinstance(code, int) else 1
    return error


def call_server(
    connection: socket.socket,
    command: str,
    arguments: Mapping[str, object],
    on_item: Callable[[object], None] = lambda _: None,
    on_notice: Callable[[str], None] = lambda _: None,
) -> object:
    """Run one command, and close the connection."""
    with connection:
        try:
            connection.sendall(request(command=command, arguments=arguments))
            _await_sign_of_life(connection)
            for answer in messages(connection):
                if "error" in answer:
                    raise failure(answer)
                if "result" in answer:
                    return answer["result"]
                try:
                    if "item" in answer:
                        on_item(answer["item"])
                    elif "notice" in answer:
                        on_notice(str(answer["notice"]))
                except BrokenPipeError:
                    raise SystemExit(0) from None
        except ConnectionError:
            pass
    raise ServerEnded


def _await_sign_of_life(connection: socket.socket) -> None:
    """A command may rightly take hours. So if it is slow, ask something trivial beside it."""
    paths = Paths()
    if _is_readable(connection, _SLOW_SECONDS) or not (second := connect(paths.server_socket)):
        return
    with second, suppress(ConnectionError):
        second.sendall(request(command="server status", arguments={}))
        deadline = time.monotonic() + _START_SECONDS
        while not (_is_readable(second, 1.5 * ANSWER_SECONDS) or _is_readable(connection, 0)):
            from termdeck.core.stuck import explain_silence, may_be_starved

            if time.monotonic() > deadline or not may_be_starved(paths.server_lock):
                silence = explain_silence(paths.server_lock)
                # Looking takes time, in which the server may have answered or died.
                if not (_is_readable(second, 0) or _is_readable(connection, 0)):
                    raise silence


def _is_readable(connection: socket.socket, seconds: float) -> bool:
    poll = select.poll()
    poll.register(connection, select.POLLIN)
    return bool(poll.poll(seconds * 1000))
