"""A transcript that stands in for a full-screen agent's scrollback, and is left like one."""

from termdeck.core.session import SessionRecord
from termdeck.terminal.events import Key, Mouse, Paste
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint, chord
from termdeck.ui.views.transcripts.reader import Reader
from termdeck.ui.widgets.steps import wheel_step

_TEXT_KEYS_BY_MOUSE = ("search", "back")


class ScrolledTranscript(Reader):
    def __init__(self, client: Client, record: SessionRecord, by_mouse: bool) -> None:
        super().__init__(client, record)
        self._by_mouse = by_mouse
        """Opened with the wheel, it closes at the bottom, or when the user types."""

    def _action(self, key: Key) -> str | None:
        actions = (self.client.keymap.action(mode, key.name) for mode in self.modes)
        return next(filter(None, actions), None)

    def press(self, key: Key) -> None:
        action = self._action(key)
        if self._by_mouse and action not in _TEXT_KEYS_BY_MOUSE and (key.text or not action):
            self.close()
            self.client.send_input(key)
        else:
            self._by_mouse = self._by_mouse and action != "search"
            super().press(key)

    def pasted(self, paste: Paste) -> None:
        self.close()
        self.client.paste(paste)

    def mouse(self, event: Mouse) -> None:
        if self._by_mouse and wheel_step(event) > 0 and not self._window.spare[1]:
            self.close()
        else:
            super().mouse(event)

    def hints(self) -> list[Hint]:
        hints = super().hints()
        if self._by_mouse:
            hints = [hint for hint in hints if hint[1] in _TEXT_KEYS_BY_MOUSE]
        keys = chord(self.client.keymap, "scrollback")
        return [(keys, "its screen"), *hints] if keys else hints

    def help_hint(self) -> Hint | None:
        return None if self._by_mouse else super().help_hint()
