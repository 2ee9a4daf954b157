"""A client that stands for a user on another machine. It is not attached, so it sizes no pane."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace

from termdeck import __version__
from termdeck.commands.context import Context
from termdeck.commands.registry import Registry
from termdeck.config.keymap import Keymap, build_keymap
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.deck.events import Changed, Message
from termdeck.deck.placement import Placed
from termdeck.deck.session import Session
from termdeck.deck.tabs import Viewpoint
from termdeck.machines.messages import NewPane
from termdeck.terminal.colours import OuterColours
from termdeck.terminal.events import Key, Paste
from termdeck.ui.client import Client
from termdeck.ui.feature import all_features
from termdeck.ui.screen_part import ScreenPart
from termdeck.ui.styles import Styles
from termdeck.ui.visits.messages import Errand, KeysAndColours, LayerName, VisitInput
from termdeck.ui.visits.rule import actions_of


class Guest(Client):
    def __init__(self, context: Context, errand: Errand, tell: Callable[..., None]) -> None:
        """`tell` takes the fields of a `GuestNews`."""
        home = context.deck.sessions.find(errand.session) if errand.session else None
        features, preferred = all_features(), errand.preferred
        outer = OuterColours(
            preferred.foreground, preferred.background, None, dict(preferred.palette)
        )
        styles = Styles(preferred.theme, preferred.depth, outer)
        super().__init__(context, Registry(), actions_of(features), styles, lambda _: None)
        self._errands = {name: do for one in features for name, do in one.errands.items()}
        self._tell, self._keymap = tell, _keymap_of(preferred)
        self.viewpoint = Viewpoint([home.id] if home else [], sizes_panes=False, afar=True)
        folder = home.record.with_typed_agent().cwd if home else context.cwd
        self.context = replace(self.context, cwd=folder, client=self.viewpoint)
        self._focus = self._home = home
        self.keyboard_view = lambda: next(reversed(self.views or self.layer("pane")), None)
        self.paste = self._paste
        self.listen(Changed, self._changed)
        self.listen(Placed, self._placed)
        self.listen(Message, self._heard)

    @property
    def keymap(self) -> Keymap:
        return self._keymap

    @property
    def session(self) -> Session | None:
        """The session that it last went to, and only ever one of this machine."""
        return next(filter(None, map(self.deck.sessions.open.get, self.viewpoint.recent)), None)

    def layer(self, name: LayerName) -> Sequence[ScreenPart]:
        return self.views if name == "views" else list(self.pane_views.values())

    def begin(self, errand: Errand) -> None:
        if errand.action in self._errands:
            self._errands[errand.action](self, **errand.arguments)
        elif errand.action in self.actions:
            self.act(errand.action)
        else:
            raise TermdeckError(
                f"its termdeck, {__version__}, cannot do `{one_line(errand.action)}`; "
                "`termdeck machine install` puts this version there"
            )

    def leave(self) -> None:
        """Close its views. The work that it has started goes on."""
        self.end("closed")
        self.cleanup.close()
        self.close_layer("views")
        self.close_layer("pane")

    def close_layer(self, name: LayerName) -> None:
        for view in reversed(self.layer(name)):
            self.close(view)

    # --- Input ---

    def take(self, given: VisitInput) -> None:
        view = self.keyboard_view()
        if given.mouse:
            for pointed in self.layer(given.layer)[-1:]:
                clicked = {2: pointed.double_click, 3: pointed.triple_click}
                clicked.get(given.clicks, pointed.mouse)(given.mouse)
        elif view is None:
            self._type_ahead(given)
        elif given.key:
            self._press(view, given.key)
        elif given.paste is not None:
            view.pasted(Paste(given.paste))
        elif handler := view.handler(given.action):
            handler()

    def _press(self, view: ScreenPart, key: Key) -> None:
        if self.held_key.is_repeat(key.name):
            self.say("that key was held or pressed twice, so it counted once", error=True)
        else:
            view.press(key)

    def _type_ahead(self, given: VisitInput) -> None:
        """Pass on a key that came after the last view closed, if it was meant for a pane."""
        typed = given.key or (None if given.paste is None else Paste(given.paste))
        if typed and (given.layer == "pane" or self.session is not self._home):
            self.send_input(typed)

    def _paste(self, paste: Paste) -> None:
        if view := self.keyboard_view():
            view.pasted(paste)
        else:
            self.send_input(paste)

    def send_input(self, event: Key | Paste) -> Session | None:
        """Unlike a client that is attached, it does not become the one that sizes the pane."""
        if (session := self.session) is None:
            return None
        if self.context.read_only or session.guarded:
            # The base class refuses, and says why.
            return super().send_input(event)
        self.deck.sessions.enter(session, event)
        return session

    # --- What the visitor is told ---

    def say(self, text: str, error: bool = False) -> None:
        self._tell(said=one_line(text, 1000), error=error)

    def copy(self, text: str) -> None:
        self._tell(copied=text)

    def show_session(self, session_id: str) -> None:
        """It only looks, so a read-only visitor may too."""
        self.viewpoint.recent.insert(0, self.deck.sessions.find(session_id).id)
        self._tell(focus=self.viewpoint.recent[0])
        self._focus = self.session
        self.back_to_panes()

    def _changed(self, _: Changed) -> None:
        # A new pane is `Placed` just after this event, and the visitor must hear of it first.
        asyncio.get_running_loop().call_soon(self._follow_focus)
        self.redraw()

    def _follow_focus(self) -> None:
        before, self._focus = self._focus, self.session
        # When a pane closes, the visitor's own deck decides where the focus goes.
        if self._focus and self._focus is not before and not (before and before.record.closed):
            self._tell(focus=self._focus.id)

    def _placed(self, event: Placed) -> None:
        if event.viewpoint is self.viewpoint:
            wish = event.placement
            self._tell(pane=asdict(NewPane(event.session.id, wish.split, wish.tab, wish.focus)))

    def _heard(self, message: Message) -> None:
        if message.error:  # A view that cannot be drawn is reported this way.
            self.say(message.text, error=True)


def _keymap_of(preferred: KeysAndColours) -> Keymap:
    keymap = build_keymap({})
    modes = {}
    for name, mode in keymap.modes.items():
        keys = preferred.rebound.get(name, {})
        bindings = (one._replace(keys=keys.get(one.action, one.keys)) for one in mode.bindings)
        modes[name] = mode._replace(bindings=tuple(bindings))
    return replace(keymap, prefixes=preferred.prefixes, modes=modes, direct=preferred.direct)
