"""One attached terminal: what it has open, and what a view may ask of it."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Container, Coroutine, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from termdeck.commands.context import Context
from termdeck.commands.dispatch import run_command
from termdeck.commands.registry import Registry
from termdeck.config.keymap import Keymap
from termdeck.config.sections.sidebar import SidebarSettings
from termdeck.core.errors import as_user_error
from termdeck.core.text import one_line, without_escapes
from termdeck.deck.events import Message
from termdeck.deck.popups import Popup, Popups
from termdeck.deck.session import Session
from termdeck.deck.sizing import Sizing
from termdeck.terminal.events import Key, Paste
from termdeck.ui.desktop import Desktop
from termdeck.ui.held_key import HeldKey
from termdeck.ui.kept_text import KeptText
from termdeck.ui.screen_part import ScreenPart
from termdeck.ui.styles import Styles
from termdeck.ui.view_stack import PASSING, STACKED, acting

E = TypeVar("E")

_MESSAGE_SECONDS = 3.0
_ERROR_SECONDS = 15.0
_BUSY_SECONDS = 0.3
_AGES_SECONDS = 30


class Client:
    def __init__(
        self,
        context: Context,
        registry: Registry,
        actions: Mapping[str, Callable[[Client], object]],
        styles: Styles,
        write: Callable[[bytes], None],
    ) -> None:
        self.deck = context.deck
        self.viewpoint = self.deck.tabs.viewpoint.copy()
        self.context = replace(context, client=self.viewpoint, notice=partial(self.say, error=True))
        self.registry = registry
        self.styles = styles
        self.write = write
        """Sends bytes to the user's terminal as they are."""
        self.desktop = Desktop(context.env, write)
        self.actions = actions
        """What the keys after the prefix do, by their names in the keymap."""
        self.popup_actions: Mapping[str, Callable[[Client], object]] = {}
        """What some of those keys do instead while a popup has the keyboard."""
        self.background_actions: Container[str] = ()
        """The user's own commands that show nothing, and so leave the open views in place."""
        self.views: list[ScreenPart] = []
        """Dialogs and full-screen views; the last is on top, and has the keyboard."""
        self.pane_views: dict[str, ScreenPart] = {}
        """By session: what is shown inside its pane instead of its screen."""
        self.sidebar_shown = self.deck.settings[SidebarSettings].show
        self.in_sidebar = False
        self.after_prefix = False
        self.held_key = HeldKey()
        self.message: Message | None = None
        self.kept = KeptText(self.deck) if context.read_only else self.deck.part(KeptText)
        self.waiting_for: list[str] = []
        """The slow actions that the hint bar names, oldest first."""
        self.keyboard_view: Callable[[], ScreenPart | None] = lambda: None
        """The view that has the keyboard; None when a program has it."""
        self.redraw: Callable[[], None] = lambda: None
        self.repaint: Callable[[], None] = lambda: None
        """Like `redraw`, but writes every row, changed or not."""
        self.paste: Callable[[Paste], None] = lambda _: None
        """Pastes into whatever has the keyboard."""
        self.enter: Callable[[Session, Key | Paste], None] = self.deck.sessions.enter
        """Gives a program what is typed. A file for another machine is copied there on the way."""
        self.toggle_rail: Callable[[], None] = lambda: None
        self.clock_seconds = 0.0
        """How soon the frame that is being drawn goes out of date, or 0 if it never does."""
        self.cleanup = ExitStack()
        self.ended: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self.running: set[asyncio.Task[None]] = set()
        self.opening: asyncio.Task[None] | None = None
        """The task that is opening a pane or a view. Keys typed ahead are for that, and wait."""
        self.key_keepers: list[Callable[[Session, Key | Paste], bool]] = []
        """Each keeps the keys typed for a pane that another machine is still opening.

        It returns whether it took the key.
        """

    @property
    def keymap(self) -> Keymap:
        return self.deck.settings.keymap

    @property
    def session(self) -> Session | None:
        """The session in the focused pane."""
        sessions, pane = self.deck.sessions, self.deck.tabs.focused(self.viewpoint) or ""
        return sessions.open.get(pane) or sessions.remote.get(pane)  # A ChainMap is slow.

    @property
    def popup(self) -> Popup | None:
        """The popup that stands over the panes and takes their keys. Views stand over it."""
        return self.deck.part(Popups).shown.get(self.viewpoint)

    # --- Views ---

    def put_popup_away(self) -> None:
        self.deck.part(Popups).put_away(self.viewpoint)

    def open(self, view: ScreenPart) -> None:
        view.opened_by = acting.get() or (self.views[-1].opened_by if self.views else "")
        self.views.append(view)
        self._opened(view)

    def open_in_pane(self, session: Session, view: ScreenPart) -> None:
        self.close_in_pane(session)
        self.pane_views[session.id] = view
        self._opened(view)

    def close_in_pane(self, session: Session) -> None:
        if view := self.pane_views.get(session.id):
            self.close(view)

    def _opened(self, view: ScreenPart) -> None:
        # Work such as a landing outlasts the client that began it. Nothing else would close the
        # view that it then opens, so that view would listen to the deck for ever.
        if self.ended.done():
            self.close(view)
        else:
            self.redraw()

    def close(self, view: ScreenPart) -> None:
        if view in self.views or view in self.pane_views.values():
            self.views = [one for one in self.views if one is not view]
            self.pane_views = {key: one for key, one in self.pane_views.items() if one is not view}
            view.closed()
            self.redraw()

    def back_to_panes(self) -> None:
        for view in reversed(self.views):
            self.close(view)
        self.put_popup_away()
        self.in_sidebar = False
        self.redraw()

    def show_session(self, session_id: str) -> None:
        self.back_to_panes()
        self.run("focus", session=session_id)

    def tick(self, seconds: float) -> None:
        """Call while drawing something that ages, to be drawn again within `seconds`."""
        self.clock_seconds = min(seconds, self.clock_seconds or seconds)

    def tick_ages(self) -> None:
        """Like `tick`, for ages in minutes. All of them fall due together, and share one frame."""
        self.tick(_AGES_SECONDS - time.time() % _AGES_SECONDS)

    # --- Doing things ---

    def send_input(self, event: Key | Paste) -> Session | None:
        """Send it to the focused pane's program. Returns the session, or None if refused."""
        session = self.popup or self.session
        if session is None:
            return None
        if self.context.read_only:
            self.say("this client is read-only; attach without --read-only to type", error=True)
            return None
        if session.guarded:
            self.say("this pane is read-only; take it over to type in it", error=True)
            return None
        if not isinstance(session, Popup):
            self.deck.part(Sizing).typed_in(self.viewpoint, session)
        self.enter(session, event)
        if session.notice:
            session.notice = ""
            self.redraw()
        return session

    def act(self, action: str) -> None:
        """Do one of the actions that follow the prefix."""
        self.redraw()
        if self.popup and not self.views and action in self.popup_actions:
            self.popup_actions[action](self)
            return
        if action in STACKED:
            for view in [one for one in reversed(self.views) if one.opened_by == action]:
                self.close(view)
        elif action not in PASSING and action not in self.background_actions:
            self.back_to_panes()
        token = acting.set(action if action in STACKED else "")
        try:
            self.actions[action](self)
        finally:
            acting.reset(token)

    async def call(self, command: str, /, **arguments: object) -> Any:
        return await run_command(self.registry[command], self.context, arguments)

    async def call_in(self, folder: str, command: str, /, **arguments: object) -> Any:
        """As if the command were typed in `folder`."""
        context = replace(self.context, cwd=folder)
        return await run_command(self.registry[command], context, arguments)

    def run(self, command: str, /, **arguments: object) -> None:
        async def shown() -> None:
            with self.busy(command):
                await self.call(command, **arguments)

        self.spawn(shown())

    def spawn(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        """Do `work` in the background, then redraw. Its failure is told to this client."""

        async def guarded() -> None:
            try:
                await work
            except Exception as error:
                self.fail(error)
            self.redraw()

        task = self.deck.events.spawn(guarded())
        self.running.add(task)
        task.add_done_callback(self.running.discard)
        # If the task is cancelled before it begins, Python would warn that `work` never ran.
        task.add_done_callback(lambda _: work.close())
        return task

    def spawn_opening(self, work: Coroutine[Any, Any, object]) -> None:
        """As `spawn`, for work that opens a pane or a view which then has the keyboard."""
        self.opening = self.spawn(work)

    def tasks_begun_by(self, work: Callable[[], object]) -> set[asyncio.Task[None]]:
        """Do `work` now, and return what it has spawned. Its failure is told to this client."""
        before = set(self.running)
        try:
            work()
        except Exception as error:
            self.fail(error)
        return self.running - before

    @contextmanager
    def busy(self, what: str) -> Iterator[None]:
        """Name `what` in the hint bar while the block runs, unless it ends at once."""

        def show() -> None:
            shown.callback(self.redraw)
            shown.callback(self.waiting_for.remove, what)
            self.waiting_for.append(what)
            self.redraw()

        with ExitStack() as shown:
            shown.callback(asyncio.get_running_loop().call_later(_BUSY_SECONDS, show).cancel)
            yield

    def listen(self, kind: type[E], listener: Callable[[E], object]) -> None:
        """Listen to the deck's events for as long as the client is attached."""
        self.cleanup.callback(self.deck.events.listen(kind, listener))

    def copy(self, text: str) -> None:
        self.kept.copied = text = without_escapes(text)
        self.spawn(self._copy(text))

    async def _copy(self, text: str) -> None:
        """A terminal never says whether it took the text, so "copied" needs a program's success."""
        handover, lines = await self.desktop.copy(text), len(text.splitlines())
        amount = f"{lines} lines" if lines > 1 else f"{len(text)} characters"
        told = f"copied {amount}" if handover.taken else f"asked your terminal to copy {amount}"
        self.say("; ".join(filter(None, (handover.problem, told))), error=bool(handover.problem))

    def say(self, text: str, error: bool = False) -> None:
        message = self.message = Message(one_line(text, 1000), error)
        seconds = _ERROR_SECONDS if error else _MESSAGE_SECONDS
        asyncio.get_running_loop().call_later(seconds, self._expire, message)
        self.redraw()

    def fail(self, error: Exception) -> None:
        self.say(self.deck.events.describe(as_user_error(error) or error), error=True)

    def end(self, reason: str) -> None:
        if not self.ended.done():
            self.ended.set_result(reason)

    def _expire(self, message: Message) -> None:
        if self.message is message:
            self.message = None
            self.redraw()
