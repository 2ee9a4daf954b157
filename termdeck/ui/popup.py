"""A popup as one client shows it: a border, and a pane like any other inside."""

from functools import partial

from termdeck.core.text import one_line
from termdeck.deck.layout import Rect
from termdeck.deck.popups import Popup, Popups
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint, chord, hint_line, key_of
from termdeck.ui.pane import Pane
from termdeck.ui.screen_part import Handler, ScreenPart
from termdeck.ui.text.box import HEAVY, edge
from termdeck.ui.text.paths import abbreviated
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
            folder = abbreviated(popup.record.cwd, self.client.context.env)
            title.append(("muted", f" · {one_line(folder)}"))
        middle = [(role, HEAVY[5]), ("text", " " * (width - 2)), (role, HEAVY[5])]
        key = key_of(self.client.keymap, "popup", "back") if popup.record.ended_at else ""
        footer = hint_line((key, "close")) if key else []
        return [
            edge(HEAVY[:2], HEAVY[4], role, width, title, self._outcome()),
            *[middle] * (height - 2),
            edge(HEAVY[2:4], HEAVY[4], role, width, footer, []),
        ]

    def _outcome(self) -> Line:
        record = self.popup.record
        if record.exit_code:
            return [("error", f"✗ exit {record.exit_code}")]
        return [("ok", "✓ done")] if record.ended_at else []

    def hints(self) -> list[Hint]:
        keymap = self.client.keymap
        away = "scratch" if self.popup.purpose.kind == "scratch" else "popups"
        words = {"scrollback": "scroll", "zoom": "zoom", "close": "end it", away: "put away"}
        hints = [(chord(keymap, action), word) for action, word in words.items()]
        return [hint for hint in hints if hint[0]]
