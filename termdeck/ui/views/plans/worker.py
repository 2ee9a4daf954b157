"""The third level: a step's worker, live; and once it has ended, what it printed."""

import asyncio
from pathlib import Path

from termdeck.core.run import Run, StepRun
from termdeck.core.text import one_line
from termdeck.deck.session import Session
from termdeck.deck.session_events import ScreenChanged
from termdeck.deck.sizing import Sizing
from termdeck.plans.folder import RunFolder
from termdeck.terminal.events import Mouse
from termdeck.ui.client import Client
from termdeck.ui.pane import Pane
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.blocks import verbatim
from termdeck.ui.text.spans import Line, wrap
from termdeck.ui.toolkit import urwid
from termdeck.ui.views.page import Page, title_bar
from termdeck.ui.views.plans.badges import step_badge
from termdeck.ui.widgets.framed import FixedRows
from termdeck.ui.widgets.steps import wheel_step

_OUTPUT_SHOWN = 100_000
_WHILE_LIVE = ("open", "take-over", "scrollback")


class WorkerView(Page):
    """It follows the step, not the session, which goes on to other steps."""

    modes = ("worker", "list")

    def __init__(self, client: Client, run: Run, step: StepRun) -> None:
        super().__init__(client, "", self._kept_lines)
        self._step, self._folder = step, RunFolder.of(client.deck.paths, run.id)
        self._pane: Pane | None = None
        self._size = (1, 1)
        self._zoomed, self._zoomed_before = "", client.viewpoint.zoomed
        self._kept: str | None = None
        self._kept_of: tuple[int, float | None] | None = None
        self.listen(ScreenChanged, self._printed)

    @property
    def _session(self) -> Session | None:
        return self.client.deck.sessions.open.get(self._step.session)

    def _printed(self, event: ScreenChanged) -> None:
        if event.session.id == self._step.session:
            self.client.redraw()

    def closed(self) -> None:
        super().closed()
        if self.client.viewpoint.zoomed == self._zoomed:
            self.client.viewpoint.zoomed = self._zoomed_before

    def title_line(self, width: int, place: str) -> Line:
        step, badge = self._step, step_badge(self._step)
        title = [("muted", f"Runs › … › {step.id}  "), ("heading", step.title)]
        title.append(("muted", f" · {one_line(step.attempts[-1].agent, 30)}"))
        word = one_line(step.activity, 30) if self._session and step.activity else badge.word
        return title_bar(title, [(badge.role, f" {badge.shape} {word}")], width)

    def compose(self, width: int, height: int) -> urwid.Widget:
        if (session := self._session) is None:
            self._load_kept()
            return super().compose(width, height)
        if self._pane is None or self._pane.session is not session:
            self._pane = Pane(self.client, session)
        self._size = (width, max(1, height - 1))
        self._fit(session)
        return self.frame([self.title_line(width, "")], FixedRows(self._pane.rows_of(*self._size)))

    def _fit(self, session: Session) -> None:
        """Size the session to this view, unless another client's tab or lead decides that."""
        deck = self.client.deck
        tabs, viewpoint = deck.tabs, self.client.viewpoint
        if viewpoint.afar:
            return
        if (tab := tabs.current(viewpoint)) and session.id in tab.panes:
            if viewpoint.zoomed != session.id:
                tabs.focus(viewpoint, session.id)
                self._zoomed = viewpoint.zoomed = session.id  # Behind this view, to give it room.
                self.client.redraw()
            return
        tiled = any(one.area and session.id in tabs.shown(one, one.area) for one in tabs.attached)
        if deck.part(Sizing).desk is viewpoint and not tiled:
            deck.sessions.resize(session, *self._size)

    def _load_kept(self) -> None:
        attempt = self._step.attempts[-1]

        async def load() -> None:
            path = self._folder.attempt(self._step, attempt) / "output.txt"
            self._kept = await asyncio.to_thread(_end_of, path)
            self.refresh()
            self.text.scroll(_OUTPUT_SHOWN)

        if self._kept_of != (attempt.number, attempt.ended_at):
            self._kept_of = (attempt.number, attempt.ended_at)
            self.client.spawn(load())

    def _kept_lines(self, width: int) -> list[Line]:
        if self._kept is None:
            return []
        ended = f"The worker of attempt {self._step.attempts[-1].number} has ended."
        note = wrap([("muted", ended if self._kept else f"{ended} It printed nothing.")], width)
        return [*verbatim(self._kept, "text", width), [], *note]

    def handler(self, action: str) -> Handler | None:
        live = self._session is not None
        return (
            super().handler(action) if action == "back" or live == (action in _WHILE_LIVE) else None
        )

    def mouse(self, event: Mouse) -> None:
        if self._session is None:
            super().mouse(event)
        elif wheel_step(event) < 0:
            self.on_scrollback()

    def on_open(self) -> None:
        self.client.show_session(self._step.session)

    def on_take_over(self) -> None:
        async def take(session: str) -> None:
            await self.client.call("take-over", session=session)
            self.client.show_session(session)

        self.client.spawn(take(self._step.session))

    def on_scrollback(self) -> None:
        from termdeck.ui.views.scrollback import Scrollback

        if session := self._session:
            self.client.open(Scrollback(self.client, session, self._size))


def _end_of(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        start = file.seek(max(0, path.stat().st_size - _OUTPUT_SHOWN))
        text = file.read().decode(errors="replace").strip("\n")
    return f"… the start is in {path}\n{text}" if start else text
