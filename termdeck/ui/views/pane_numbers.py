"""Numbers in the panes' borders, until a key picks one."""

from termdeck.deck.tiling import Rect
from termdeck.terminal.events import Key
from termdeck.ui.keynames import Hint
from termdeck.ui.view import View


class PaneNumbers(View):
    numbers_panes = True

    def place(self, area: Rect) -> Rect:
        return area._replace(width=0)

    def hints(self) -> list[Hint]:
        return [("1-9", "pick a pane"), ("any other key", "back")]

    def help_hint(self) -> None:
        return None

    def press(self, key: Key) -> None:
        self.close()
        tab = self.client.deck.tabs.current(self.client.viewpoint)
        panes = {str(number): pane for number, pane in enumerate(tab.panes if tab else (), 1)}
        if key.name in panes:
            self.client.show_session(panes[key.name])
