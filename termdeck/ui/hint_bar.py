"""The bottom line: hints for the keys, and the status line. Messages stand over it."""

from collections.abc import Callable, Sequence

from termdeck.ui.client import Client
from termdeck.ui.feature import StatusFigure
from termdeck.ui.keynames import Hint, hint_line
from termdeck.ui.status_line import status_line
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, clip, fit, layered, spread, wrap
from termdeck.ui.view import View

_MESSAGE_LINES = 5
_GAP = 2
_ROOMY = 100


class HintBar(View):
    def __init__(
        self,
        client: Client,
        figures: Callable[[], Sequence[StatusFigure]],
        hints: Callable[[], list[Hint]],
    ) -> None:
        super().__init__(client)
        self._figures, self._hints = figures, hints

    def lines(self, width: int, height: int) -> list[Line]:
        client = self.client
        lead: Line = [("text", " ")]
        if client.after_prefix:
            lead += [("match", " prefix "), ("text", " ")]
        figures = list(self._figures())
        for what in client.waiting_for[:1]:
            busy = clip([("accent", f"◌ {what}…")], width // 3)
            figures.insert(0, StatusFigure(busy, [("accent", "◌")], vital=True))
        hints, room = self._hints(), width - spans.width(lead) - 1
        # Over a pane the hints never change, so the first few will do if the status needs room.
        everyday = not (client.after_prefix or client.keyboard_view())
        needed = hints[: 4 if width >= _ROOMY else 2] if everyday else hints
        right = status_line(figures, room, spare=room - spans.width(_joined(needed)) - _GAP)
        room -= spans.width(right) + _GAP if right else 0
        while len(hints) > 1 and spans.width(_joined(hints)) > room:
            del hints[self._least_needed(hints, everyday)]
        left = _joined(hints) if spans.width(_joined(hints)) <= room else []
        return [spread([*lead, *left], [*right, ("text", " ")], width)]

    def _least_needed(self, hints: Sequence[Hint], everyday: bool) -> int:
        """Which hint to drop. A view keeps its way out longest, and then its help key."""
        client = self.client
        if client.after_prefix or everyday:
            return -1
        (to_keys,) = client.keymap.modes["view"].bindings
        kept = 2 if hints[-2][1] == to_keys.hint else 1
        return max(0, len(hints) - kept - 1)


def _joined(hints: Sequence[Hint]) -> Line:
    lines = (hint_line(hint) if hint[1] else [("key", hint[0])] for hint in hints)
    return [span for line in lines for span in (("text", " " * _GAP), *line)][1:]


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
