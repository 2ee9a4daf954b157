"""A dialog of labelled inputs."""

from collections.abc import Awaitable, Callable, Container, Sequence
from functools import partial

from termdeck.terminal.events import Mouse
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint
from termdeck.ui.screen_part import Handler
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, Span, wrap
from termdeck.ui.views.dialog import DialogBox
from termdeck.ui.widgets.field import Field

_AIRY_FROM = 50
_TALLEST_FIELD = 6
_TALLEST_CHOICE = 4
_LEAST_NOTE, _TALLEST_NOTE = 2, 4


class ChoiceField:
    """One of a few words: arrows step through them, and typing picks one by its start."""

    cursor = None

    def __init__(
        self,
        options: Callable[[], Sequence[str]],
        chosen: str = "",
        faint: Container[str] = (),
        changed: Handler = lambda: None,
    ) -> None:
        """Those in `faint` can be chosen, but are not expected to work."""
        self._faint, self._changed = faint, changed
        self._options, self._chosen, self._typed = options, chosen, ""

    @property
    def text(self) -> str:
        options = self._options()
        return self._chosen if self._chosen in options else options[0]

    def set_text(self, option: str) -> None:
        """Choose for the user, so that `changed` is not called."""
        self._chosen = option

    def insert(self, text: str) -> None:
        for typed in (self._typed + text.lower(), text.lower()):
            matches = (one for one in self._options() if one.lower().startswith(typed))
            if match := next(matches, None):
                self._typed, self._chosen = typed, match
                self._changed()
                return
        if text == " ":
            self._step(1)

    def move_line(self, key: str) -> bool:
        return False

    def handler(self, action: str) -> Handler | None:
        return {"left": partial(self._step, -1), "right": partial(self._step, 1)}.get(action)

    def hints(self) -> list[Hint]:
        return [("←→", "choose")]

    def lines(self, width: int, most: int = 1) -> list[Line]:
        """Of a long list, the lines around the chosen option."""
        lines: list[Line] = [[]]
        chosen, chosen_line = self.text, 0
        for option in self._options():
            word = spans.clip([self.word(option, option == chosen)], width)
            if lines[-1] and spans.width(lines[-1] + word) > width:
                lines.append([])
            lines[-1] += word
            if option == chosen:
                chosen_line = len(lines) - 1
        most = min(most, _TALLEST_CHOICE)
        top = max(0, min(chosen_line - 1, len(lines) - most))
        shown = lines[top : top + most]
        if top + most < len(lines):
            shown[-1] = spans.clip([*shown[-1], ("muted", "…")], width)
        return shown

    def word(self, option: str, chosen: bool) -> Span:
        role = "muted" if option in self._faint else "text"
        return ("key", f"[{option}]") if chosen else (role, f" {option} ")

    def _step(self, step: int) -> None:
        options = self._options()
        self._typed, self._chosen = "", options[(options.index(self.text) + step) % len(options)]
        self._changed()


Input = Field | ChoiceField


class Form(DialogBox):
    widest = 76

    def __init__(
        self,
        client: Client,
        title: str,
        inputs: dict[str, Input],
        submit: Callable[[dict[str, str]], Awaitable[object]],
    ) -> None:
        """The form stays open, with the reason, when `submit` raises."""
        super().__init__(client, title)
        self.inputs, self._submit = inputs, submit
        self._index = self._top = 0
        self._problem = ""
        self._busy = False
        self._owners: list[int] = []

    @property
    def label(self) -> str:
        return list(self.inputs)[self._index]

    @property
    def input(self) -> Input:
        return self.inputs[self.label]

    def show_inputs(self, inputs: dict[str, Input]) -> None:
        """Replace them. The cursor stays on its input, if that is still there."""
        label, labels = self.label, list(inputs)
        self.inputs = inputs
        self._index = labels.index(label) if label in inputs else min(self._index, len(labels) - 1)

    def note(self) -> Line:
        """Help for the input that has the cursor."""
        return []

    def body(self, width: int, height: int) -> list[Line]:
        indent = max(map(spans.cells, self.inputs)) + 4
        # On a narrow screen the choices and the note need the lines that the gaps would take.
        is_airy = height >= 2 * len(self.inputs) + 6 and width >= _AIRY_FROM
        gap: list[Line] = [[]] if is_airy else []
        lines: list[Line] = [*gap]
        self._owners = [-1] * len(lines)
        focus_line = 0
        for index, (label, one) in enumerate(self.inputs.items()):
            focused = index == self._index
            if focused:
                focus_line = len(lines) + (one.cursor[1] if one.cursor else 0)
            first = len(lines)
            lead = (
                ("heading", f"› {label}".ljust(indent))
                if focused
                else ("text", f"  {label}".ljust(indent))
            )
            for line in one.lines(width - indent, _TALLEST_FIELD):
                lines.append([lead if len(lines) == first else ("text", " " * indent), *line])
            if focused and one.cursor:
                self.cursor = (indent + one.cursor[0], first + one.cursor[1])
            lines += gap
            self._owners += [index] * (len(lines) - first)
        note = [("error", self._problem)] if self._problem else self.note()
        noted = [[("text", "  "), *line] for line in wrap(note, width - 2)]
        noted = noted[: max(_TALLEST_NOTE, height - len(lines))]
        if len(lines) + len(noted) <= height:
            return lines + noted
        # The inputs scroll under the cursor, and the note stays in sight.
        noted = (noted + [[]] * _LEAST_NOTE)[: max(len(noted), _LEAST_NOTE)] if height > 8 else []
        room = max(1, height - len(noted) - 1)
        hidden = self._top = max(
            min(self._top, focus_line, len(lines) - room), focus_line + 1 - room, 0
        )
        self.cursor = self.cursor and (self.cursor[0], self.cursor[1] - hidden)
        self._owners = self._owners[hidden : hidden + room]
        more = [("↑", hidden > 0), ("↓", hidden + room < len(lines))]
        arrows = "".join(arrow for arrow, holds in more if holds)
        rule = [("muted", f"  {arrows} more")] if arrows else []
        return [*lines[hidden : hidden + room], rule, *noted][:height]

    def hints(self) -> list[tuple[str, str]]:
        *first, last = super().hints() or [("", "")]
        choosing = self.input.hints() if isinstance(self.input, ChoiceField) else []
        moving = [("↑↓", "field")] if len(self.inputs) > 1 else []
        return [*first, *moving, *choosing, last]

    def handler(self, action: str) -> Handler | None:
        return super().handler(action) or self.input.handler(action)

    def typed(self, text: str) -> None:
        self._problem = ""
        self.input.insert(text)

    def mouse(self, event: Mouse) -> None:
        if event.action == "press" and 0 < event.y <= len(self._owners):
            self._index, self._problem = max(0, self._owners[event.y - 1]), ""

    def on_next(self) -> None:
        if not self.input.move_line("down"):
            self.next_input()

    def next_input(self) -> None:
        self._index, self._problem = (self._index + 1) % len(self.inputs), ""

    def on_complete(self) -> None:
        self.next_input()

    def on_previous(self) -> None:
        if not self.input.move_line("up"):
            self._index, self._problem = (self._index - 1) % len(self.inputs), ""

    def on_accept(self) -> None:
        if not self._busy:
            self._busy = True
            self.client.spawn(self._send())

    async def _send(self) -> None:
        try:
            with self.client.busy("working"):
                await self._submit({label: one.text for label, one in self.inputs.items()})
        except Exception as error:
            if self not in self.client.views:
                raise
            self._problem = self.client.deck.events.describe(error)
        else:
            self.close()
        finally:
            self._busy = False
