"""The client. It lends its terminal to the server, and takes it back however things end.

The server gets the terminal's descriptor and talks to it directly. Where the terminal cannot be
opened again (after `su`, say), the client relays the bytes instead.
"""

import os
import select
import signal
import socket
import sys
import termios
import tty

from termdeck.core import wire
from termdeck.core.control import failure, reach_server, request
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.core.sockets import is_locked
from termdeck.core.terminal_reset import LEAVE

_ENDING_SIGNALS = (signal.SIGHUP, signal.SIGTERM, signal.SIGINT, signal.SIGQUIT)
_RESTARTED = "_TERMDECK_RESTARTED"
_FAREWELLS = {
    "detach": "detached; everything keeps running, and `termdeck` brings it back",
    "stop": "the server has stopped",
}


def attach(paths: Paths, read_only: bool) -> int:
    if not (os.isatty(0) and os.isatty(1)):
        raise TermdeckError("the deck needs a terminal; from a script, see `termdeck --help`")
    restarted = bool(os.environ.pop(_RESTARTED, ""))
    while True:
        with _reach(paths) as connection:
            end, restarted = _lend_terminal(connection, read_only, restarted), False
        if end.get("restarting") or end.get("end") == "restart":
            # The server may be a newer termdeck by now, and so must the client be.
            os.environ[_RESTARTED] = "1"
            os.execv(sys.executable, [sys.executable, "-P", "-m", "termdeck", *sys.argv[1:]])
        if "error" in end:
            raise failure(end)
        if end.get("end") == "suspend":
            os.kill(os.getpid(), signal.SIGTSTP)
        elif "end" in end:
            if farewell := _FAREWELLS.get(str(end["end"])):
                print(f"[{farewell}]")
            return 0 if farewell else 1
        else:
            raise TermdeckError("the server died; your programs keep running; run `termdeck` again")


def _reach(paths: Paths) -> socket.socket:
    """Connect to the server. If it has to be started, which can take seconds, say so."""
    if is_locked(paths.server_lock):
        return reach_server(paths, start=True)
    os.write(1, b"starting termdeck...")
    try:
        return reach_server(paths, start=True)
    finally:
        os.write(1, b"\r\x1b[K")


def _lend_terminal(
    connection: socket.socket, read_only: bool, restarted: bool
) -> dict[str, object]:
    """Returns the server's last message, which is empty if it died."""
    saved = termios.tcgetattr(0)
    signals, signal_writer = os.pipe()
    os.set_blocking(signal_writer, False)
    watched = (signal.SIGWINCH, signal.SIGTSTP, *_ENDING_SIGNALS)
    handlers = {number: signal.signal(number, lambda *_: None) for number in watched}
    signal.set_wakeup_fd(signal_writer)
    end: dict[str, object] = {}
    try:
        tty.setraw(0, termios.TCSANOW)
        # Keys typed during a restart were meant for a view that is gone, not for an agent.
        if dropped := bool(restarted and select.select([0], [], [], 0)[0]):
            termios.tcflush(0, termios.TCIFLUSH)
        relay = _introduce(
            connection, {"read_only": read_only, "modes": saved[:4], "dropped": dropped}
        )
        end = _converse(connection, signals, relay)
    except ConnectionError:
        pass
    finally:
        signal.set_wakeup_fd(-1)
        for number, handler in handlers.items():
            signal.signal(number, handler)
        os.close(signals)
        os.close(signal_writer)
        try:
            if "error" not in end:
                _write(LEAVE)
            termios.tcsetattr(0, termios.TCSAFLUSH, saved)
        except (OSError, termios.error):
            end = {"end": "hang-up"}
    return end


def _introduce(connection: socket.socket, options: dict[str, object]) -> bool:
    """Send the request, with the terminal if it can be. Returns whether to relay instead."""
    try:
        # A descriptor of its own: O_NONBLOCK on the inherited one would change the user's shell.
        lent = [os.open(os.ttyname(0), os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)]
    except OSError:
        lent = []
    data = request(attach=options | {"size": _size()})
    sent = socket.send_fds(connection, [data], lent) if lent else 0
    _send(connection, data[sent:])
    for descriptor in lent:
        os.close(descriptor)
    return not lent


def _converse(connection: socket.socket, signals: int, relay: bool) -> dict[str, object]:
    frames = wire.FrameReader()
    sources = [connection.fileno(), signals, *([0] if relay else [])]
    leaving: dict[str, object] = {}
    while ready := select.select(sources, [], [], 2 if leaving else None)[0]:
        if signals in ready:
            for number in os.read(signals, 64):
                if number == signal.SIGWINCH:
                    _send(connection, wire.message(size=_size()))
                else:
                    leaving = {"end": "suspend" if number == signal.SIGTSTP else "signal"}
                    _send(connection, wire.message(**leaving))
        if 0 in ready:
            if not (typed := _read()):
                return {"end": "hang-up"}
            _send(connection, wire.frame(wire.BYTES, typed))
        if connection.fileno() in ready:
            if not (data := connection.recv(1 << 16)):
                break
            for kind, payload in frames.feed(data):
                if kind == wire.MESSAGE:
                    return wire.read_message(payload)
                _write(payload)
    return leaving


def _send(connection: socket.socket, data: bytes) -> None:
    try:
        connection.sendall(data)
    except ConnectionError:
        return  # The server has hung up, but its reason is still there to be read.


def _size() -> tuple[int, int]:
    try:
        columns, lines = os.get_terminal_size(0)
    except OSError:
        columns = lines = 0
    return columns or 80, lines or 24


def _read() -> bytes:
    try:
        return os.read(0, 1 << 16)
    except OSError:
        return b""


def _write(data: bytes) -> None:
    while data:
        select.select([], [1], [])
        data = data[os.write(1, data) :]
