"""This end of a visit: ask another machine to do an action, and follow what its guest does.

The far end is not trusted. It gets the keyboard only while the user is with it, moves the focus
only among its own panes, and copies only in answer to a key or a click.
"""

import asyncio
import secrets
import time
from collections import deque
from contextlib import suppress
from dataclasses import asdict
from functools import partial

from termdeck.commands.forwarding import caller_of
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.core.timers import move_on_after
from termdeck.deck.events import Changed
from termdeck.deck.placement import Placement
from termdeck.deck.session import Session
from termdeck.machines.calls import RemoteCall, Unreachable
from termdeck.machines.machines import Machines
from termdeck.machines.messages import Call, Reply, checked
from termdeck.machines.remote_terminal import FRAME_LIMIT
from termdeck.ui.appearance import Appearance
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler, ScreenPart
from termdeck.ui.visits.guest_view import GuestView
from termdeck.ui.visits.messages import (
    COMMAND,
    Errand,
    GuestNews,
    GuestState,
    KeysAndColours,
    LayerName,
    rebound_in,
)

_LAYERS: tuple[LayerName, ...] = ("views", "pane")
_MOST_WISHED = 100
_ARRIVING_SECONDS = 3.0
_UNHEARD_SECONDS = 1.0
"""A link is marked as bad only after some seconds, and Esc must not wait for that."""


def visit(client: Client, where: Session | str, action: str, /, **arguments: object) -> None:
    """Do an action or an errand there. `where` is a remote session, or a machine's name."""
    client.open(Visit(client, where, action, arguments).hold("views"))


def visit_in_pane(
    client: Client, session: Session, action: str, /, **arguments: object
) -> GuestView:
    """Like `visit`, for one that opens a view in the pane. The caller puts the result there."""
    return Visit(client, session, action, arguments).hold("pane")


def where_it_runs(client: Client, session: Session, action: str, here: Handler) -> Handler:
    """Returns `here` for a session of this machine, and a visit for any other."""
    return partial(visit, client, session, action) if session.machine else here


class Visit:
    def __init__(
        self, client: Client, where: Session | str, action: str, arguments: dict[str, object]
    ) -> None:
        self._client, self._id = client, secrets.token_hex(16)
        self.session = None if isinstance(where, str) else where
        self.machine = where if isinstance(where, str) else where.machine
        self._replica = client.deck.part(Machines)[self.machine]
        self._replica.link.check_up()
        self.busy = ""
        self._layers = {name: GuestView(client, self, name) for name in _LAYERS}
        self._shown: set[LayerName] = set()
        self._state: GuestState | None = None
        self._going: asyncio.Task[None] | None = None
        self._is_dismissed = self._may_copy = False
        self._unheard: deque[float] = deque()
        self._began = time.monotonic()
        self._under = list(client.views)
        """The views that were open when the visit began."""
        self._aside: list[ScreenPart] = []
        """Those of `_under` that are hidden while the guest shows a pane, such as a commit's."""
        self._panes = {client.session, self.session}
        """The user is still in the visit while one of these has the focus and is not typed in."""
        columns, lines = client.viewpoint.screen
        there = self.session.id_there if self.session else None
        self._call = self._open(
            errand=asdict(Errand(action, arguments, there, _keys_and_colours(client)))
        )
        self._layers["views"].resize(columns, lines - 2)
        if self.session:
            self._layers["pane"].resize(self.session.record.columns, self.session.record.lines)
        self._task = client.deck.events.spawn(self._follow())

    @property
    def refusal(self) -> str:
        lost = "" if self._call.is_open else f"{self.machine} is not answering"
        return self._replica.link.refusal or lost

    @property
    def is_unheard(self) -> bool:
        waited = time.monotonic() - self._unheard[0] if self._unheard else 0
        return waited > _UNHEARD_SECONDS

    def hold(self, name: LayerName) -> GuestView:
        """The layer has the keyboard from the start, so that keys typed ahead are the guest's."""
        self._shown.add(name)
        return self._layers[name]

    def send(self, **input: object) -> None:
        self._call.send(**input)

    def send_input(self, **input: object) -> None:
        if self.refusal:
            raise Unreachable(f"{self.refusal}, so nothing was sent; Esc leaves")
        if "key" in input:
            self._unheard.append(time.monotonic())
        self._may_copy = True
        self.send(**input)

    def layer_closed(self, name: LayerName) -> None:
        if name in self._shown:  # The user has closed it here, and not the guest.
            self._shown.remove(name)
            self.send(layer=name, close=True)
            self._is_dismissed = not self._shown
            if self._is_dismissed and (self.refusal or self._client.ended.done()):
                self.leave()

    def leave(self) -> None:
        self.send(leave=True)
        self._call.on_reply = lambda _: None
        self._is_dismissed, self._state = True, None
        self._hide(*_LAYERS)
        if not self._call.is_open:  # To the far end, a cancelled call is only a drop.
            self._task.cancel()

    # --- The call ---

    def _open(self, **first: object) -> RemoteCall:
        asked = Call(COMMAND, {"id": self._id}, caller_of(self._client.context))
        call = self._replica.link.open(asked, FRAME_LIMIT)
        call.on_reply = self._heard
        call.send(**first)
        return call

    async def _follow(self) -> None:
        client, link, machines = self._client, self._replica.link, self._client.deck.part(Machines)

        def is_removed() -> bool:
            return machines.replicas.get(self.machine) is not self._replica

        def detached(_: object) -> None:
            self.leave()

        client.ended.add_done_callback(detached)
        try:
            while True:
                with suppress(Unreachable):
                    await self._call.last_reply()
                    return
                client.redraw()
                if self._is_dismissed:
                    return
                await client.deck.events.until(lambda: not link.refusal or is_removed(), Changed)
                if is_removed():
                    return
                self._call = self._open()
                self._unheard.clear()
                for name, layer in self._layers.items():
                    self.send(layer=name, size=layer.size)
        except TermdeckError as error:
            client.fail(error)
        finally:
            client.ended.remove_done_callback(detached)
            for view in self._aside:
                view.closed()
            self._hide(*_LAYERS)

    def _heard(self, reply: Reply) -> None:
        client, news = self._client, checked(reply.item, GuestNews)
        if news.heard and self._unheard:
            self._unheard.popleft()
        if news.frame is not None:
            self._layers[news.layer].take_frame(news)
        if news.said:
            client.say(f"{self.machine}: {one_line(news.said, 1000)}", news.error)
        if news.copied is not None and self._may_copy:
            self._may_copy = False
            client.copy(news.copied)
        if (pane := news.pane) and self._is_with_user and len(self._replica.wished) < _MOST_WISHED:
            wish = Placement(pane.split, pane.tab, focus=False)
            self._replica.wished[pane.session] = client.viewpoint, wish
        if news.focus:
            if self._going:
                self._going.cancel()
            self._going = client.deck.events.spawn(self._go_to(news.focus))
        if news.state:
            self._state = news.state
            self._follow_state()
        if self._shown and not news.heard:
            client.redraw()

    # --- Views and the focus ---

    @property
    def _is_with_user(self) -> bool:
        client = self._client
        if self._is_dismissed or "views" in self._shown:
            return not self._is_dismissed
        if any(view not in self._under for view in client.views):
            return False
        session = client.session
        return session is None or (session in self._panes and session.last_input <= self._began)

    async def _go_to(self, id: str) -> None:
        """Focus a pane of that machine.

        A new session may reach this end after the news that names it. Until then the guest keeps
        the keyboard.
        """
        client, mirrors = self._client, self._replica.mirrors
        async with move_on_after(_ARRIVING_SECONDS):
            await client.deck.events.until(lambda: id in mirrors, Changed)
        self._going = None
        if id in mirrors and self._is_with_user:
            self._aside += (view for view in client.views if view in self._under)
            client.views = [view for view in client.views if view not in self._under]
            client.put_popup_away()
            client.in_sidebar = False
            self._panes.add(mirrors[id])
            client.deck.tabs.focus(client.viewpoint, mirrors[id].id)
        self._follow_state()

    def _follow_state(self) -> None:
        if self._going or (state := self._state) is None:
            return
        self.busy = one_line(state.busy, 60)
        self._hide(*(name for name in _LAYERS if name not in state.layers))
        for name, told in state.layers.items():
            self._layers[name].take_state(told)
            if name not in self._shown:
                self._show(name)
        if state.done:
            self.leave()

    def _show(self, name: LayerName) -> None:
        client, layer = self._client, self._layers[name]
        if not self._is_with_user or (name == "pane" and self.session is None):
            self.send(layer=name, close=True)
        elif name == "pane" and self.session:
            client.open_in_pane(self.session, self.hold(name))
        else:
            client.views, self._aside = self._aside + client.views, []
            opened_by = layer.opened_by
            client.open(self.hold(name))
            layer.opened_by = opened_by

    def _hide(self, *names: LayerName) -> None:
        for name in names:
            self._shown.discard(name)
            self._client.close(self._layers[name])


def _keys_and_colours(client: Client) -> KeysAndColours:
    keymap, outer = client.keymap, client.styles.reported
    return KeysAndColours(
        keymap.prefixes,
        dict(keymap.direct),
        rebound_in(keymap),
        client.deck.part(Appearance).theme,
        client.styles.depth,
        outer.foreground,
        outer.background,
        list(outer.palette.items()),
    )
