"""Connect a client's terminal to a screen of the deck, until one of them leaves."""

import asyncio
import os
import termios
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from termdeck.commands.context import Context
from termdeck.commands.registry import Registry
from termdeck.core import wire
from termdeck.core.errors import TermdeckError
from termdeck.core.terminal_reset import LEAVE
from termdeck.deck.deck import Deck
from termdeck.deck.environment import follow_ssh_agent
from termdeck.deck.events import ClientAttached, ClientDetached, StopAsked
from termdeck.deck.popups import Popups
from termdeck.server.connection import Connection
from termdeck.ui.attached import AttachedClient
from termdeck.ui.outlet import Outlet

_LARGEST_SIDE = 2000


async def attach(
    connection: Connection,
    context: Context,
    options: dict[str, Any],
    registry: Registry,
    stopping: asyncio.Future[StopAsked],
    notice: str | None,
) -> None:
    popups = context.deck.part(Popups)
    if context.pane in context.deck.sessions.open or popups.get(context.pane):
        raise TermdeckError(
            "this is a pane of termdeck, which cannot show itself; "
            "use `termdeck new` here, or attach from another terminal"
        )
    context = replace(context, read_only=bool(options.get("read_only")))
    if not context.read_only:
        follow_ssh_agent(context.env, context.paths)
    loop = asyncio.get_running_loop()
    terminal = connection.descriptors[0] if connection.descriptors else None
    write: Callable[[bytes], None]
    if terminal is None:
        outlet, write = connection.outlet, lambda data: outlet.write(wire.frame(wire.BYTES, data))
    else:
        outlet = Outlet(terminal)
        write = outlet.write
    typing_in = options.get("typing_in")
    popup = next((one for one in popups if one.launch_key == typing_in), None)
    if popup:
        await popup.restored.wait()
    if (
        typing_in
        and not (popup and popup.program)
        and not await _focus_program(context.deck, typing_in)
    ):
        connection.send(wire.message(end="pane-gone"))
        return
    if options.get("again"):
        write(LEAVE)  # The last server left the terminal in its modes, which must not pile up.
    attached = AttachedClient(
        context, registry, outlet, write, _size(options), _erases_with_ctrl_h(terminal)
    )
    ended = attached.client.ended
    if popup:
        popups.show(attached.client.viewpoint, popup)
    elif not (typing_in or context.read_only):
        popups.welcome(attached.client.viewpoint)
    context.deck.events.emit(ClientAttached(context.env, bool(options.get("again"))))

    def say_where_keys_go() -> None:
        connection.send(wire.message(typing_in=attached.typing_in))

    attached.on_keyboard_moved = say_where_keys_go
    say_where_keys_go()
    if options.get("dropped"):
        notice = "the server has restarted, and what you typed meanwhile was dropped"
    if notice:
        attached.client.say(notice, error=True)

    def hear(kind: int, payload: bytes) -> None:
        try:
            if kind == wire.BYTES:
                attached.receive(payload)
            elif "size" in (fields := wire.read_message(payload)):
                attached.resize(_size(fields))
            elif "ping" in fields:
                say_where_keys_go()
            else:
                attached.client.end(str(fields.get("end")))
        except wire.WireError as error:  # It concerns this client, and not the others.
            connection.send(wire.message(error=str(error), exit_code=1))
            attached.client.end("hang-up")

    def read(descriptor: int) -> None:
        try:
            data = os.read(descriptor, 1 << 16)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if data:
            attached.receive(data)
        else:
            attached.client.end("hang-up")

    if terminal is not None:
        loop.add_reader(terminal, read, terminal)
    try:
        connection.listen(hear)
        endings: list[asyncio.Future[Any]] = [ended, connection.closed, stopping]
        await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
        reason = ended.result() if ended.done() else None
    finally:
        attached.close()
        context.deck.events.emit(ClientDetached(stopping.done()))
        if terminal is not None:
            loop.remove_reader(terminal)
            outlet.close()
    if reason:
        connection.send(wire.message(end=reason))
    elif stopping.done():
        connection.send(wire.message(end="restart" if stopping.result().restart else "stop"))
    elif terminal is not None:
        _restore(terminal, options.get("modes"))


async def _focus_program(deck: Deck, key: object) -> bool:
    """Make ready for the keys that were typed for this program while no server ran."""
    session = next((one for one in deck.sessions if one.launch_key == key), None)
    if session is None:
        return False
    await session.restored.wait()  # Its screen says how keys are to be encoded.
    if session.is_alive:
        deck.tabs.focus(deck.tabs.viewpoint, session.id)
    return session.is_alive


def _size(fields: dict[str, Any]) -> tuple[int, int]:
    match fields.get("size"):
        case [int(columns), int(lines)] if columns > 0 and lines > 0:
            return min(columns, _LARGEST_SIDE), min(lines, _LARGEST_SIDE)
    raise wire.WireError("a terminal's size must be two positive numbers")


def _erases_with_ctrl_h(terminal: int | None) -> bool:
    with suppress(termios.error):
        return terminal is not None and termios.tcgetattr(terminal)[6][termios.VERASE] == b"\b"
    return False


def _restore(terminal: int, modes: Any) -> None:
    """The client was killed, so nobody else will give the user a working terminal back."""
    with suppress(OSError, termios.error, TypeError):
        os.write(terminal, LEAVE)
        now = termios.tcgetattr(terminal)
        if not now[1] & termios.OPOST:  # Still raw: no shell has taken it over.
            termios.tcsetattr(terminal, termios.TCSANOW, [*modes, *now[4:]])
