"""Put one client together, and pass it what its terminal sends."""

import asyncio
from collections import deque
from collections.abc import Callable
from functools import partial

from termdeck.commands.context import Context
from termdeck.commands.registry import Registry
from termdeck.config.sections.terminal import TerminalSettings
from termdeck.core.timers import Alarm
from termdeck.deck.deck import Reloaded
from termdeck.deck.events import Changed, Message
from termdeck.deck.session_events import (
    Closed,
    Effected,
    PopupEffected,
    RemoteClosed,
    RemoteEffected,
    ScreenChanged,
)
from termdeck.inbox.signals import Raised, RemoteRaised, RemoteResolved, Resolved
from termdeck.terminal import outer
from termdeck.terminal.colours import OuterColours
from termdeck.terminal.effects import Bell, Clipboard
from termdeck.terminal.events import ColourReport, Focus, InputEvent, Key, Mouse, Paste
from termdeck.terminal.input import InputDecoder
from termdeck.terminal.painter import Painter
from termdeck.ui.appearance import Appearance
from termdeck.ui.client import Client
from termdeck.ui.feature import all_features
from termdeck.ui.frames import FrameScheduler
from termdeck.ui.keyboard import Keyboard
from termdeck.ui.outlet import Outlet
from termdeck.ui.pointer import Pointer
from termdeck.ui.presence import Presence
from termdeck.ui.root import Root
from termdeck.ui.screen import ClientScreen
from termdeck.ui.styles import Styles
from termdeck.ui.toolkit import urwid
from termdeck.ui.visits.rule import actions_of

_ESCAPE_SECONDS = 0.01
_TYPE_AHEAD_SECONDS = 0.5
"""How long keys wait for a command that an earlier key started, since it may move the focus."""
_OPENING_SECONDS = 10.0
"""How long keys wait for a new pane or view, so that they are not typed into the old pane."""
_EVENTS_A_TURN = 256
_BACKLOG_LIMIT = 8 << 20
"""A terminal that is this many bytes behind is sent no more bells or copies."""


class AttachedClient:
    def __init__(
        self,
        context: Context,
        registry: Registry,
        outlet: Outlet,
        write: Callable[[bytes], None],
        size: tuple[int, int],
        erases_with_ctrl_h: bool = False,
    ) -> None:
        urwid.set_encoding("utf-8")
        self._appearance = context.deck.part(Appearance)
        self._depth, self._colours = outer.depth_of(context.env), OuterColours()
        self._outlet = outlet
        features = all_features()
        actions = actions_of(features)
        client = self.client = Client(context, registry, actions, self._styles(), write)
        root = self._root = Root(client, features)
        self._screen = ClientScreen(write, size, self._painter())
        self._presence = Presence(client, root, size)
        self._frames = FrameScheduler(client, root, self._screen, outlet, self._drawn)
        self._keyboard, self._pointer = Keyboard(client, root), Pointer(client, root)
        self._decoder = InputDecoder(erases_with_ctrl_h=erases_with_ctrl_h)
        self.typing_in = self._keys_go_to()
        """The program that the next key would reach, by its launch key; None if a view has it."""
        self.on_keyboard_moved: Callable[[], None] = lambda: None
        self._events: deque[InputEvent] = deque()
        self._paused: asyncio.Task[None] | None = None
        self._escape_timer = Alarm(lambda: self._take(self._decoder.flush()))
        client.redraw, client.repaint = self._frames.redraw, self._frames.repaint
        client.paste, client.keyboard_view = self._keyboard.paste, root.keyboard_view
        client.cleanup.callback(client.deck.events.listen(ScreenChanged, self._printed))
        client.listen(Changed, lambda _: self._frames.changed())
        for urgent in (Raised, Resolved, RemoteRaised, RemoteResolved):
            client.listen(urgent, lambda _: client.redraw())
        client.listen(Message, lambda message: client.say(message.text, message.error))
        client.listen(Reloaded, lambda _: self._restyle())
        client.listen(Effected, self._effected)
        client.listen(PopupEffected, self._effected)
        client.listen(RemoteEffected, self._effected)
        client.listen(Closed, lambda closed: client.close_in_pane(closed.session))
        client.listen(RemoteClosed, lambda closed: client.close_in_pane(closed.session))
        write(outer.ENTER + b"\x1b[?25l" + outer.QUERIES)
        self._lead()
        for feature in features:
            if feature.attached:
                feature.attached(client)
        client.redraw()

    def receive(self, data: bytes) -> None:
        self._escape_timer.cancel()
        self._take(self._decoder.feed(data))
        if self._decoder.pending:
            self._escape_timer.after(_ESCAPE_SECONDS)

    def resize(self, size: tuple[int, int]) -> None:
        self._screen.size = size
        self._presence.resized(size)
        self._frames.repaint()

    def close(self) -> None:
        client = self.client
        self._frames.close()
        self._pointer.forget_click()
        client.end("closed")
        client.cleanup.close()
        for view in [*client.views, *client.pane_views.values()]:
            client.close(view)
        self._presence.leave()

    # --- Input ---

    def _take(self, events: list[InputEvent]) -> None:
        """Handle events in order. If one starts a command, those that follow wait for it."""
        self._events += events
        client, colours = self.client, False
        for _ in range(_EVENTS_A_TURN):
            if self._paused or not self._events or client.ended.done():
                break
            if self._keyboard.passthrough.holds(self._events[0]):
                self._paused = client.deck.events.spawn(self._await_key_answer())
                break
            event = self._events.popleft()
            colours = colours or isinstance(event, ColourReport)
            if begun := client.tasks_begun_by(partial(self._handle, event)):
                self._paused = client.deck.events.spawn(self._pause(begun))
        else:
            # The turn's share of events is used up, so let the loop run before taking more.
            self._paused = self._paused or client.deck.events.spawn(self._pause(set()))
        if colours:
            self._restyle()
        self._follow_keyboard()

    def _keys_go_to(self) -> str | None:
        session = self.client.popup or self.client.session
        taken = self.client.after_prefix or self._root.keyboard_view()
        return session.launch_key if session and not taken else None

    def _follow_keyboard(self) -> None:
        if (now := self._keys_go_to()) != self.typing_in:
            self.typing_in = now
            self.on_keyboard_moved()

    async def _pause(self, commands: set[asyncio.Task[None]]) -> None:
        if commands:
            opening = self.client.opening in commands
            await asyncio.wait(
                commands, timeout=_OPENING_SECONDS if opening else _TYPE_AHEAD_SECONDS
            )
        self._paused = None
        self._take([])

    async def _await_key_answer(self) -> None:
        await self._keyboard.passthrough.settled()
        await self._pause(set())

    def _handle(self, event: InputEvent) -> None:
        if isinstance(event, Key):
            self._lead()
            self._pointer.forget_click()
            self._frames.awaiting_echo = self._keyboard.press(event)
        elif isinstance(event, Paste):
            self._lead()
            self._keyboard.paste(event)
        elif isinstance(event, Mouse):
            if event.action == "press":
                self._lead()
                self._keyboard.repeat.end()
                if self.client.after_prefix:
                    self.client.after_prefix = False
                    self.client.redraw()
                self._frames.draw()  # The click must land on what the last key opened.
            self._pointer.handle(event)
        elif isinstance(event, Focus):
            self._presence.set_in_front(event.gained)
            self.client.redraw()
        elif isinstance(event.slot, int):
            self._colours.palette[event.slot] = event.rgb
        else:
            setattr(self._colours, event.slot, event.rgb)

    def _lead(self) -> None:
        """Make this the client that was used last, whose colours programs are told."""
        if self._presence.take_lead():
            self._appearance.report(self.client.styles.reported)

    # --- Output ---

    def _drawn(self) -> None:
        self._presence.update()
        self._follow_keyboard()

    def _styles(self) -> Styles:
        return Styles(self._appearance.theme, self._depth, self._colours)

    def _painter(self) -> Painter:
        return Painter(self._depth, self.client.styles.base)

    def _restyle(self) -> None:
        client = self.client
        client.styles = self._styles()
        if client.deck.tabs.viewpoint is client.viewpoint:
            self._appearance.report(client.styles.reported)
        if client.styles.base != self._screen.painter.base:
            self._screen.painter = self._painter()
            client.repaint()
        client.redraw()

    def _printed(self, event: ScreenChanged) -> None:
        self._frames.printed(event)
        if event.session is self._root.typing_in:
            self._presence.follow_mouse_mode()

    def _effected(self, event: Effected) -> None:
        client, effect = self.client, event.effect
        if event.replayed or self._outlet.backlog > _BACKLOG_LIMIT:
            return
        if isinstance(effect, Bell):
            client.write(b"\a")
        elif (
            isinstance(effect, Clipboard)
            and client.deck.tabs.viewpoint is client.viewpoint
            and client.deck.settings[TerminalSettings].clipboard
        ):
            client.kept.copied = effect.text
            client.deck.events.spawn(client.desktop.copy(effect.text))
