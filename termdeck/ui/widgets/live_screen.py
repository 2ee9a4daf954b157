"""A session's live screen inside a view. It only looks: the pty keeps its size."""

import asyncio
from functools import lru_cache

from termdeck.deck.onlookers import Onlookers
from termdeck.deck.session import Session
from termdeck.deck.session_events import ScreenChanged
from termdeck.terminal.rows import Row, make_row
from termdeck.ui.canvas import fitted
from termdeck.ui.narrowed import narrowed
from termdeck.ui.pane import last_screen
from termdeck.ui.text.box import ROUND, edge
from termdeck.ui.text.spans import Line
from termdeck.ui.view import View

LEAST_ROWS = 4
"""A border, and two rows of the screen."""
_FRAME_SECONDS = 1 / 20
"""Each change costs a whole frame, so a flood is shown less often here than in its pane."""


class LiveScreen:
    def __init__(self, view: View) -> None:
        self._client = view.client
        self._watched: Session | None = None
        """The session last drawn. A change clears it, so a hidden view asks for only one frame."""
        self._view, self._listening = view, False

    def rows(self, session: Session, width: int, height: int) -> list[Row]:
        """The screen in a border, in `height` rows. The view is redrawn as it changes."""
        onlookers = self._client.deck.part(Onlookers)
        onlookers.show(self, aside=[session])
        if not self._listening:
            self._listening = True
            self._view.cleanup.callback(onlookers.show, self)
            self._view.listen(ScreenChanged, self._changed)
        self._watched, row = session, self._client.styles.row
        is_live = session.pid and not session.offline
        title: Line = [("muted", "its pane, live" if is_live else "its last screen")]
        side = row([("border", ROUND[5])])
        shown = session.terminal.rows()
        shown = last_screen(self._client, shown) if session.offline else shown
        inside = fitted(narrowed(shown, None, width - 2, height - 2)[0], height - 2)
        return [
            row(edge(ROUND[:2], ROUND[4], "border", width, title, [])),
            *(_between(side, one, width - 2) for one in inside),
            row(edge(ROUND[2:4], ROUND[4], "border", width, [], [])),
        ]

    def _changed(self, event: ScreenChanged) -> None:
        if event.session is self._watched:
            self._watched = None
            asyncio.get_running_loop().call_later(_FRAME_SECONDS, self._client.redraw)


@lru_cache(maxsize=512)
def _between(side: Row, row: Row, columns: int) -> Row:
    """`row`, padded to `columns`, with `side` at both ends."""
    cells, styles, missing = row.cells, row.styles, columns - len(row.cells)
    return make_row(
        [*side.cells, *cells, *" " * missing, *side.cells],
        [*side.styles, *styles, *[""] * missing, *side.styles],
        False,
    )
