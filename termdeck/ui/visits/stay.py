"""The far end of one visit: give the guest its input, and send what it draws."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from typing import get_args

from termdeck.commands.context import Context, LinkCaller
from termdeck.core.timers import Alarm
from termdeck.machines.messages import checked
from termdeck.ui.visits.guest import Guest
from termdeck.ui.visits.messages import Errand, GuestState, LayerName, VisitInput
from termdeck.ui.visits.sheets import SheetSender

_FRAME_SECONDS = 1 / 60
_OPENING_SECONDS = 3.0
"""How long the visitor's keys are kept for a view that is still being opened."""
_TYPE_AHEAD_SECONDS = 0.5
_UNTOLD = 20


class Stay:
    def __init__(self, context: Context, errand: Errand) -> None:
        self.guest = guest = Guest(context, errand, self._tell)
        guest.redraw = guest.repaint = self._redraw
        self._link: LinkCaller | None = None
        self._untold: deque[dict[str, object]] = deque(maxlen=_UNTOLD)
        """What the guest has said while the link was down."""
        self._sizes: dict[LayerName, tuple[int, int]] = {}
        self._sheets: dict[LayerName, SheetSender] = {}
        self._state: GuestState | None = None
        self._is_opening = True
        self._inputs: asyncio.Queue[VisitInput] = asyncio.Queue()
        self._drawn_at = 0.0
        self._alarm = Alarm(self._draw)
        guest.cleanup.callback(guest.deck.events.spawn(self._act(errand)).cancel)

    @property
    def is_served(self) -> bool:
        return self._link is not None

    async def serve(self, link: LinkCaller) -> None:
        """Returns when the visitor leaves. It is cancelled when the link drops."""
        self._hang_up()  # The last link may not know yet that it is dead.
        self._link, self._state = link, None
        for name in get_args(LayerName):
            self._sheets[name] = SheetSender(self.guest, partial(_send, link, layer=name))
        while self._untold:
            link.send(self._untold.popleft())
        self._redraw()
        try:
            while not (given := checked(await link.inputs.get(), VisitInput)).leave:
                if self._link is link:
                    self._hear(given)
        finally:
            if self._link is link:
                self._hang_up()

    def _hang_up(self) -> None:
        self._link = None
        for sheet in self._sheets.values():
            sheet.close()

    def _tell(self, **news: object) -> None:
        if self._link is None:
            self._untold.append(news)
        else:
            self._link.send(news)

    # --- Input ---

    def _hear(self, given: VisitInput) -> None:
        if given.size:
            self._sizes[given.layer] = given.size
            self._redraw()
        if given.drawn:
            self._sheets[given.layer].drawn(given.drawn)
        if given.key:
            self._tell(heard=True)
        if given.close or (given.is_the_users and not given.late):
            self._inputs.put_nowait(given)

    async def _act(self, errand: Errand) -> None:
        await self._do(partial(self.guest.begin, errand), _OPENING_SECONDS)
        self._is_opening = False
        self._redraw()
        while True:
            await self._do(partial(self._take, await self._inputs.get()), _TYPE_AHEAD_SECONDS)

    async def _do(self, work: Callable[[], object], patience: float) -> None:
        """Keys that follow wait for what it starts, as they do at a terminal."""
        begun = self.guest.tasks_begun_by(work)
        self._redraw()
        if begun:
            opening = self.guest.opening in begun
            await asyncio.wait(begun, timeout=_OPENING_SECONDS if opening else patience)
        await asyncio.sleep(0)

    def _take(self, given: VisitInput) -> None:
        if given.close:
            self.guest.close_layer(given.layer)
        elif event := given.mouse:
            if event.action == "press":
                self._draw()  # The click must land on what the last key opened.
            sheet, views = self._sheets[given.layer], self.guest.layer(given.layer)
            is_held = event.action in ("drag", "release")
            if views and (is_held or views[-1].follows_mouse or sheet.is_on_top(event)):
                self.guest.take(replace(given, mouse=sheet.aimed(event)))
        else:
            self.guest.take(given)

    # --- Drawing ---

    def _redraw(self, _cause: object = None) -> None:
        if self._link:
            self._alarm.by(self._drawn_at + _FRAME_SECONDS)

    def _draw(self) -> None:
        self._alarm.cancel()
        guest, self._drawn_at = self.guest, time.monotonic()
        if self._link is None:
            return
        guest.clock_seconds = 0.0
        layers = {
            name: self._sheets[name].draw(views, size)
            for name, size in self._sizes.items()
            if (views := guest.layer(name))
        }
        if guest.clock_seconds:
            self._alarm.by(self._drawn_at + guest.clock_seconds)
        if not layers and (self._is_opening or guest.keyboard_view()):
            return
        for task in () if layers else guest.running:
            task.remove_done_callback(self._redraw)
            task.add_done_callback(self._redraw)
        busy = "".join(guest.waiting_for[:1])[:100]
        state = GuestState(layers, busy, done=not (layers or guest.running))
        if state != self._state:
            self._state = state
            self._tell(state=asdict(state))


def _send(link: LinkCaller, **news: object) -> int:
    return link.send(news)
