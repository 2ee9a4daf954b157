"""The keeper's loop: read every pty, log it, and stream it to the server if there is one."""

import itertools
import os
import signal
import socket
import struct
import time
from contextlib import suppress
from functools import partial

from termdeck.core import wire
from termdeck.core.locks import MEND_SIGNAL, claim
from termdeck.core.paths import Paths
from termdeck.core.sockets import is_same_user, listen
from termdeck.keeper import protocol
from termdeck.keeper.descriptors import DescriptorLimit
from termdeck.keeper.log_writer import LogWriter
from termdeck.keeper.outflow import Outflow
from termdeck.keeper.polling import READ, WRITE, Poller
from termdeck.keeper.program import Program
from termdeck.keeper.revival import Revival

TYPE_CHECKING = False  # Importing `typing` would take 0.5 MB of this small process.
if TYPE_CHECKING:
    from typing import Any

_LINGER_SECONDS = 10
"""How long a keeper with nothing to keep waits for a server."""

Fields = dict[str, "Any"]


class Keeper:
    def __init__(self, paths: Paths, lock: int) -> None:
        self._paths, self._lock = paths, lock
        self._listener = listen(paths.keeper_socket)
        self._revival = Revival(paths)
        self._poller = Poller()
        self._descriptors = DescriptorLimit()
        self._programs: dict[int, Program] = {}
        self._outflow = Outflow(self._poller, self._send)
        self._environments: dict[str, dict[str, str]] = {}
        self._handles = itertools.count(1)
        self._server: socket.socket | None = None
        self._frames = wire.FrameReader()
        self._unsent = bytearray()
        self._running = True

    def run(self) -> None:
        wake_reader, wake_writer = os.pipe()
        os.set_blocking(wake_writer, False)
        signal.set_wakeup_fd(wake_writer, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.signal(MEND_SIGNAL, lambda *_: None)
        claim(self._paths.keeper_lock, self._lock)
        self._poller.watch(wake_reader, READ, partial(self._signalled, wake_reader))
        self._poller.watch(self._listener.fileno(), READ, self._accept)
        leave_at = None
        while self._running:
            useless = not (self._programs or self._environments or self._server)
            leave_at = (leave_at or time.monotonic() + _LINGER_SECONDS) if useless else None
            # With nothing to keep, a server would have nothing to do either.
            due = leave_at if useless else None if self._server else self._revival.due
            if due and time.monotonic() >= due:
                if useless:
                    return
                self._revival.start_server()
                continue
            while self._poller.serve(due and due - time.monotonic()) and self._running:
                if self._unsent:
                    self._flush()
            self._poller.rest(self._outflow.pass_on_due(everything=not self._running))
            if self._unsent:
                self._flush()

    def _signalled(self, wake_reader: int, _events: int) -> None:
        numbers = os.read(wake_reader, 4096)
        self._reap()
        if MEND_SIGNAL in numbers:
            claim(self._paths.keeper_lock, self._lock)
            if not self._paths.keeper_socket.exists():
                old, self._listener = self._listener, listen(self._paths.keeper_socket)
                self._poller.watch(old.fileno(), 0, self._accept)
                old.close()
                self._poller.watch(self._listener.fileno(), READ, self._accept)

    # --- Programs ---

    def _reap(self) -> None:
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                for program in self._programs.values():
                    if program.pid == ended[0] and program.exit_code is None:
                        self._finish(program, os.waitstatus_to_exitcode(ended[1]))

    def _finish(self, program: Program, exit_code: int) -> None:
        self._outflow.finish(program)
        program.exit_code = exit_code
        program.close()
        self._event("exit", program, exit_code=exit_code)

    # --- The server ---

    def _accept(self, _events: int) -> None:
        connection, _ = self._listener.accept()
        if not is_same_user(connection):
            connection.close()
            return
        self._drop_server()
        connection.setblocking(False)
        self._server, self._outflow.has_server = connection, True
        for program in self._programs.values():
            program.consumed, program.pace.asked = program.log.offset, 0.0
        programs = [program.describe() for program in self._programs.values()]
        self._send(wire.message(version=protocol.VERSION, pid=os.getpid(), programs=programs))
        self._poller.watch(connection.fileno(), READ, self._talk)

    def _drop_server(self) -> None:
        if self._server is None:
            return
        self._poller.watch(self._server.fileno(), 0, self._talk)
        self._server.close()
        self._revival.server_left(time.monotonic())
        self._server, self._frames, self._unsent = None, wire.FrameReader(), bytearray()
        self._outflow.has_server = False
        for program in self._programs.values():
            self._outflow.watch(program)

    def _event(self, name: str, program: Program, /, **fields: object) -> None:
        self._send(wire.message(event=name, handle=program.handle, **fields))

    def _send(self, data: bytes) -> None:
        if self._server:
            self._unsent += data

    def _flush(self) -> None:
        if self._server is None:
            return
        try:
            del self._unsent[: self._server.send(self._unsent)]
        except BlockingIOError:
            pass
        except OSError:
            # Its last requests may still be unread; the end of them drops the connection.
            self._unsent.clear()
        self._poller.watch(self._server.fileno(), READ | (WRITE if self._unsent else 0), self._talk)

    def _talk(self, events: int) -> None:
        if self._server is None or not events & READ:
            return
        try:
            data = self._server.recv(1 << 16)
            frames = self._frames.feed(data)
        except BlockingIOError:
            return
        except (OSError, wire.WireError):
            data, frames = b"", []
        for kind, payload in frames:
            if kind == wire.MESSAGE:
                self._answer(payload)
            else:
                with suppress(struct.error):  # One bad frame must not cost those behind it.
                    self._obey(kind, payload)
        if not data:
            self._drop_server()

    def _answer(self, payload: bytes) -> None:
        request: Fields = {}
        try:
            request = wire.read_message(payload)
            answer = getattr(self, f"_op_{request['op']}")(request)
        except Exception as error:
            answer = {"error": getattr(error, "strerror", None) or str(error)}
        self._send(wire.message(ref=request.get("ref"), **(answer or {})))

    def _obey(self, kind: int, payload: bytes) -> None:
        if program := self._programs.get(protocol.HANDLE.unpack_from(payload)[0]):
            if kind == protocol.CONSUMED:
                program.consumed = protocol.POSITION.unpack(payload)[1]
            elif kind == protocol.INPUT and not program.hung_up:
                if len(program.unwritten) + len(payload) > protocol.INPUT_LIMIT:
                    self._event("input-dropped", program)
                else:
                    program.unwritten += payload[protocol.HANDLE.size :]
                    program.write()
            self._outflow.watch(program)

    # --- Requests ---

    def _op_spawn(self, request: Fields) -> Fields:
        session = request["session"]
        for program in list(self._programs.values()):
            if program.key == request["key"]:
                return program.describe()
            if program.session == session:
                if program.exit_code is None:
                    raise ValueError("the session's program is still running")
                del self._programs[program.handle]
        self._descriptors.check_room(sum(p.exit_code is None for p in self._programs.values()))
        size = (request["columns"], request["lines"])
        log = LogWriter(
            self._paths.session_folder(session), request["log_limit"], request["offset"]
        )
        program = Program(
            next(self._handles),
            session,
            request["key"],
            request["command"],
            request["env"],
            request["cwd"],
            size,
            request.get("files") or {},
            log,
            self._descriptors.restore,
        )
        self._programs[program.handle] = program
        started = program.describe()
        self._event("started", program, program=started)
        if request.get("note"):
            self._outflow.record(program, protocol.DIVIDER, request["note"].encode())
        self._outflow.record(program, protocol.RESIZE, protocol.SIZE.pack(*size))
        self._outflow.watch(program)
        return started

    def _op_resize(self, request: Fields) -> None:
        program = self._programs[request["handle"]]
        size = (request["columns"], request["lines"])
        if program.exit_code is None and size != program.size:
            self._outflow.record(program, protocol.RESIZE, protocol.SIZE.pack(*size))
            program.resize(*size)
            self._outflow.watch(program)

    def _op_pace(self, request: Fields) -> None:
        """How long a program's output may be gathered. 0 leaves that to the keeper."""
        if not 0 <= (seconds := request["seconds"]) <= 1:
            raise ValueError("a pace is from 0 to 1 seconds")
        self._outflow.set_pace(self._programs[request["handle"]], seconds)

    def _op_foreground(self, request: Fields) -> Fields:
        return {"group": self._programs[request["handle"]].foreground()}

    def _op_environment(self, request: Fields) -> Fields:
        return {"env": self._programs[request["handle"]].env}

    def _op_hold(self, request: Fields) -> None:
        """Keep an environment that belongs to no program. An empty one is forgotten."""
        self._environments.pop(request["name"], None)
        if request["env"]:
            self._environments[request["name"]] = request["env"]

    def _op_held(self, request: Fields) -> Fields:
        return {"env": self._environments.get(request["name"], {})}

    def _op_release(self, request: Fields) -> None:
        """Forget a program whose exit the server has stored."""
        if self._programs[request["handle"]].exit_code is None:
            raise ValueError("the program is still running")
        del self._programs[request["handle"]]

    def _op_revive(self, request: Fields) -> None:
        self._revival.arm(request.get("command", ()), request.get("env", {}), time.monotonic())

    def _op_ping(self, _request: Fields) -> None:
        """Any answer shows that the keeper is not frozen."""

    def _op_shutdown(self, _request: Fields) -> None:
        self._running = False
