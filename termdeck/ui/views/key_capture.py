"""A dialog that takes a key by having it pressed."""

from collections.abc import Callable

from termdeck.terminal.events import Key
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint
from termdeck.ui.text.spans import Line, wrap
from termdeck.ui.views.dialog import DialogBox


class KeyCapture(DialogBox):
    modes = ()
    takes_every_key = True
    widest = 56

    def __init__(
        self, client: Client, title: str, purpose: str, note: str, accept: Callable[[str], object]
    ) -> None:
        super().__init__(client, title)
        self._purpose, self._note, self._accept = purpose, note, accept

    def body(self, width: int, height: int) -> list[Line]:
        return [
            *wrap([("accent", self._purpose)], width),
            [],
            *wrap([("muted", self._note)], width),
        ]

    def press(self, key: Key) -> None:
        self.close()
        if key.name != "esc":
            self._accept(key.name)

    def hints(self) -> list[Hint]:
        return [("Esc", "cancel")]
