"""The bottom line: hints for the keys, and the status line. Messages stand over it."""

from collections.abc import Callable, Sequence

from termdeck.ui.client import Client
from termdeck.ui.feature import Feature
from termdeck.ui.keynames import Hint, hint_line
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, clip, fit, layered, spread, wrap
from termdeck.ui.view import View

_MESSAGE_LINES = 5


class HintBar(View):
    def __init__(
        self, client: Client, features: Sequence[Feature], hints: Callable[[], list[Hint]]
    ) -> None:
        super().__init__(client)
        self._features, self._hints = features, hints

    def lines(self, width: int, height: int) -> list[Line]:
        client = self.client
        left: Line = [("text", " ")]
        if client.after_prefix:
            left += [("match", " prefix "), ("text", " ")]
        figures = [figure for one in self._features if one.status for figure in one.status(client)]
        shown = [line for _, line in sorted(figures, key=lambda figure: figure[0])]
        shown[:0] = [
            clip([("accent", f"◌ {what}…")], width // 3) for what in client.waiting_for[:1]
        ]
        # The first figure and the way out always have room; then the way to the other keys.
        wanted = self._hints()
        (to_keys,) = client.keymap.modes["view"].bindings
        kept = 2 if wanted[-2:-1] and wanted[-2][1] == to_keys.hint else 1
        hints = [[*hint_line(hint), ("text", "  ")] for hint in wanted]
        # Each hint counts the gap after it, which the last needs only before a figure.
        room = width - spans.width(left) - 1 + (-spans.width(shown[0]) if shown else 2)
        while len(hints) > 1 and sum(map(spans.width, hints)) > room:
            del hints[-1 if client.after_prefix else max(0, len(hints) - kept - 1)]
        left += [span for hint in hints for span in hint][:-1]
        right: Line = []
        for figure in shown:
            longer = [*right, ("muted", " · "), *figure] if right else figure
            if spans.width(left) + 2 + spans.width(longer) >= width:
                break
            right = longer
        return [spread(left, [*right, ("text", " ")], width)]


class MessageBar(View):
    """Stands over the bottom of the screen, above the hints, for a moment."""

    def wrapped(self, width: int) -> list[Line]:
        message = self.client.message
        if message is None:
            return []
        role, shape = ("error", "✗") if message.error else ("ok", "✓")
        lines = list(wrap([(role if message.error else "text", message.text)], width - 4))
        marks = [f" {shape} "] + ["   "] * (_MESSAGE_LINES - 1)
        return [[(role, mark), *line] for mark, line in zip(marks, lines, strict=False)]

    def lines(self, width: int, height: int) -> list[Line]:
        return [layered(fit(line, width), "selected") for line in self.wrapped(width)]
