"""A session's terminal: its screen, then its raw output; and keys, sizes and prompts coming in."""

from contextlib import ExitStack
from functools import partial

from termdeck.commands.declaration import option
from termdeck.core.errors import UsageError
from termdeck.deck.onlookers import Onlookers
from termdeck.deck.session import Session
from termdeck.deck.session_events import Ended, Fed, ScreenChanged
from termdeck.server.http.arguments import checked, json_object
from termdeck.server.http.caller import HttpCaller
from termdeck.server.http.route import Route, Socket
from termdeck.server.http.routes.session_events import tell_end
from termdeck.server.http.routes.sessions import INPUT
from termdeck.server.http.stream import ResponseStream
from termdeck.terminal.repaint import repaint

_SIDES = tuple(option(name, "", "", "int", required=True) for name in ("cols", "rows"))
_MESSAGES = {
    "input": ("send", INPUT),
    "resize": ("set-size", _SIDES),
    "submit": ("prompt", (option("text", "", "", required=True),)),
}


class _Mirror:
    """Keeps a client's terminal equal to the session's."""

    def __init__(self, session: Session, stream: ResponseStream) -> None:
        self._session, self._stream = session, stream
        self._was_fed = False
        self._size = self._size_now()

    def send_screen(self) -> None:
        self._size = self._size_now()
        self._stream.tell("screen", **self._size)
        self._stream.put(repaint(self._session.terminal))

    def fed(self, event: Fed) -> None:
        if event.session is self._session:
            self._was_fed = True
            self._stream.put(event.data)

    def printed(self, event: ScreenChanged) -> None:
        """What changes a screen without output is a resize, or a divider."""
        if event.session is not self._session:
            return
        if self._was_fed:
            self._was_fed = False
        elif self._size != self._size_now():
            self._size = self._size_now()
            self._stream.tell("resize", **self._size)
        else:
            self.send_screen()

    def _size_now(self) -> dict[str, int]:
        screen = self._session.terminal.screen
        return {"cols": screen.columns, "rows": screen.lines}


async def _terminal(caller: HttpCaller) -> Socket:
    session = caller.deck.sessions.find(caller.arguments["session"])
    await session.restored.wait()
    return Socket(partial(_produce, caller, session), partial(_hear, caller, session))


async def _produce(caller: HttpCaller, session: Session, stream: ResponseStream) -> None:
    mirror, events = _Mirror(session, stream), caller.deck.events
    stream.resynchronise = mirror.send_screen
    onlookers = caller.deck.part(Onlookers)
    with ExitStack() as listening:
        onlookers.show(mirror, session)
        listening.callback(onlookers.show, mirror)
        # Nothing is awaited between the screen and listening, so no byte is lost or doubled.
        mirror.send_screen()
        listening.callback(events.listen(Fed, mirror.fed))
        listening.callback(events.listen(ScreenChanged, mirror.printed))
        await events.until(lambda: session.record.ended_at, Ended)
    await stream.sent.wait()  # A client that is behind gets the last screen first.
    tell_end(stream, session.record)


async def _hear(caller: HttpCaller, session: Session, message: str | bytes) -> None:
    caller.check_may_change()
    if isinstance(message, bytes):
        await caller.run("send", session=session.id, text=message.decode(errors="surrogateescape"))
        return
    fields = json_object(message)
    if (kind := str(fields.pop("type", ""))) not in _MESSAGES:
        raise UsageError(f"a message's `type` is one of {', '.join(_MESSAGES)}")
    command, params = _MESSAGES[kind]
    arguments = checked(kind, params, fields)
    if kind == "submit" and not session.is_agent:
        command, arguments = "send", arguments | {"enter": True}
    await caller.run(command, session=session.id, **arguments)


ROUTE = Route(
    "GET", "/v1/sessions/{session}/terminal", "Show and type in a terminal.", _terminal, status=101
)
