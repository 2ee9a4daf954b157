"""A popup as one client shows it: a border, and a pane like any other inside."""

import os
from functools import partial

from termdeck.core.text import one_line
from termdeck.deck.popups import Popup, Popups
from termdeck.deck.tiling import Rect
from termdeck.ui.client import Client
from termdeck.ui.keynames import chord, hint_line, key_of
from termdeck.ui.pane import Pane
from termdeck.ui.screen_part import Handler, ScreenPart
from termdeck.ui.text import spans
from termdeck.ui.text.box import HEAVY, edge
from termdeck.ui.text.spans import Line
from termdeck.ui.view import View


class PopupPane(Pane):
    @property
    def modes(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("popup",) if self.session.record.ended_at else ()

    def handler(self, action: str) -> Handler | None:
        client = self.client
        return client.put_popup_away if action == "back" else partial(client.act, action)


class PopupBorder(View):
    dims_behind = True

    def __init__(self, client: Client, popup: Popup) -> None:
        super().__init__(client)
        self.popup, self.pane = popup, PopupPane(client, popup)

    def arranged(self, body: Rect) -> list[tuple[ScreenPart, Rect]]:
        client, popup = self.client, self.popup
        rect = body if popup.zoomed else popup.purpose.place(body)
        client.deck.part(Popups).fit(client.viewpoint, rect.inside())
        return [(self, rect), (client.pane_views.get(popup.id, self.pane), rect.inside())]

    def lines(self, width: int, height: int) -> list[Line]:
        popup = self.popup
        role = "error" if popup.has_failed else "accent"
        title: Line = [("strong", popup.label)]
        if popup.purpose.kind != "scratch":  # A shell moves, and its prompt says where to.
            folder = os.path.basename(popup.record.cwd) or "/"
            title.append(("muted", f" · {one_line(folder)}"))
        middle = [(role, HEAVY[5]), ("text", " " * (width - 2)), (role, HEAVY[5])]
        return [
            edge(HEAVY[:2], HEAVY[4], role, width, title, self._outcome()),
            *[middle] * (height - 2),
            edge(HEAVY[2:4], HEAVY[4], role, width, self._footer(width - 4), []),
        ]

    def _outcome(self) -> Line:
        record = self.popup.record
        if record.exit_code:
            return [("error", f"✗ exit {record.exit_code}")]
        return [("ok", "✓ done")] if record.ended_at else []

    def _footer(self, room: int) -> Line:
        keymap = self.client.keymap
        if self.popup.record.ended_at:
            hints = [(key_of(keymap, "popup", "back"), "close")]
        else:
            away = "scratch" if self.popup.purpose.kind == "scratch" else "popups"
            words = {away: "put away", "zoom": "zoom", "scrollback": "scroll", "close": "end it"}
            hints = [(chord(keymap, action), word) for action, word in words.items()]
        line: Line = []
        for hint in hints:
            longer = [*line, ("text", "  "), *hint_line(hint)] if line else hint_line(hint)
            if hint[0] and spans.width(longer) <= room:
                line = longer
        return line
