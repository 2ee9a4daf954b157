"""Lend the terminal to one server, until it or the user ends that.

The server gets the terminal's descriptor and talks to it directly. Where the terminal cannot be
opened again (after `su`, say), the client relays the bytes instead.
"""

import os
import re
import select
import signal
import socket
import time
from contextlib import suppress

from termdeck.cli import own_terminal
from termdeck.cli.own_terminal import OwnTerminal, discard_typing, has_input, show_banner
from termdeck.core import wire
from termdeck.core.control import request
from termdeck.core.paths import Paths

_LOOK_SECONDS = 2.0
_FROZEN_SECONDS = 5.0
_FROZEN = "The server is frozen. Ctrl+C restarts it; programs and what you type are kept."
_CTRL_C = re.compile(rb"\x03|\x1b\[99;5(:1)?u|\x1b\[27;5;99~")
_MOST_HELD = 32 << 10

Fields = dict[str, object]


class Loan:
    def __init__(
        self, paths: Paths, terminal: OwnTerminal, read_only: bool, typing_in: object, held: str
    ) -> None:
        self._paths, self.terminal, self._read_only = paths, terminal, read_only
        self.typing_in = typing_in
        """The program that keys go to, as the server last said. None while a view has them."""
        self.held = bytes.fromhex(held)
        """Keys that were read while the server was frozen."""

    def lend(self, connection: socket.socket, again: bool) -> Fields:
        """Returns the server's last message, which is empty if it died."""
        # Keys that were meant for a view that is gone must not reach an agent instead.
        if dropped := bool(again and not self.typing_in and (self.held or has_input())):
            self.held = b""
            discard_typing()
        options = {
            "read_only": self._read_only,
            "modes": self.terminal.modes[:4],
            "size": own_terminal.size(),
            "again": again,
            "typing_in": self.typing_in if again else None,
            "dropped": dropped,
        }
        with connection:
            try:
                end = self._converse(connection, relay=not _introduce(connection, options))
            except ConnectionError:
                end = {}
            except OSError:
                end = {"end": "hang-up"}
        self.terminal.is_drawn_on |= "error" not in end
        return end

    def _converse(self, connection: socket.socket, relay: bool) -> Fields:
        frames, signals = wire.FrameReader(), self.terminal.signals
        leaving: Fields = {}
        pinged_at: float | None = time.monotonic()  # The server answers the request like a ping.
        frozen = False
        while True:
            reads_keys = frozen or (relay and not self.held)
            sources = [connection.fileno(), signals, *([0] if reads_keys else [])]
            ready = select.select(sources, [], [], _LOOK_SECONDS)[0]
            if leaving and not ready:
                return leaving
            if signals in ready:
                leaving = _pass_on(connection, os.read(signals, 64)) or leaving
            if 0 in ready:
                if not (typed := own_terminal.read()):
                    return {"end": "hang-up"}
                if not frozen:
                    _send(connection, wire.frame(wire.BYTES, typed))
                elif self._hold(typed):
                    return {}
            if connection.fileno() in ready:
                if not (data := connection.recv(1 << 16)):
                    return leaving
                for kind, payload in frames.feed(data):
                    if kind != wire.MESSAGE:
                        own_terminal.write(payload)
                    elif "typing_in" in (fields := wire.read_message(payload)):
                        self._heard_from_server(connection, fields, repaint=frozen)
                        pinged_at, frozen = None, False
                    else:
                        return fields
            if pinged_at is None:
                # Keys that lie unread in the terminal, or that were just relayed, call for a check.
                if 0 in ready or (not ready and has_input()):
                    pinged_at = time.monotonic()
                    _send(connection, wire.message(ping=True))
            elif not frozen and time.monotonic() - pinged_at > _FROZEN_SECONDS:
                frozen = self.terminal.is_drawn_on = True
                show_banner(_FROZEN)

    def _heard_from_server(self, connection: socket.socket, fields: Fields, repaint: bool) -> None:
        self.typing_in = fields["typing_in"]
        if self.held:
            _send(connection, wire.frame(wire.BYTES, self.held))
            self.held = b""
        if repaint:
            _send(connection, wire.message(size=own_terminal.size()))

    def _hold(self, typed: bytes) -> bool:
        """Returns whether the user has had the frozen server ended."""
        before, *after = _CTRL_C.split(typed, maxsplit=1)
        self.held = (self.held + before)[:_MOST_HELD]
        if after:
            from termdeck.core.stuck import end_holder

            end_holder(self._paths.server_lock, gently=False)
        return bool(after)


def _introduce(connection: socket.socket, options: Fields) -> bool:
    """Send the request, with the terminal if it can be. Returns whether it could."""
    try:
        # A descriptor of its own: O_NONBLOCK on the inherited one would change the user's shell.
        lent = [os.open(os.ttyname(0), os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)]
    except OSError:
        lent = []
    try:
        data = request(attach=options)
        sent = socket.send_fds(connection, [data], lent) if lent else 0
        _send(connection, data[sent:])
    finally:
        for descriptor in lent:
            os.close(descriptor)
    return bool(lent)


def _pass_on(connection: socket.socket, signals: bytes) -> Fields:
    """Tell the server of the client's signals. Returns the one to leave for, if any."""
    leaving: Fields = {}
    for number in signals:
        if number == signal.SIGWINCH:
            _send(connection, wire.message(size=own_terminal.size()))
        else:
            leaving = {"end": "suspend" if number == signal.SIGTSTP else "signal"}
            _send(connection, wire.message(**leaving))
    return leaving


def _send(connection: socket.socket, data: bytes) -> None:
    with suppress(ConnectionError):  # The server has hung up, but its reason can still be read.
        connection.sendall(data)
