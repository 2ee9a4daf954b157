"""Styled lines as text for a terminal that termdeck does not own."""

from collections.abc import Mapping

from termdeck.config.themes import Theme
from termdeck.terminal.colours import Depth, OuterColours
from termdeck.terminal.outer import depth_of
from termdeck.terminal.style import look_of
from termdeck.ui.styles import Styles
from termdeck.ui.text.spans import Line


class Ansi:
    def __init__(self, theme: Theme, env: Mapping[str, str]) -> None:
        self._styles = Styles(theme, depth_of(env), OuterColours())

    def text(self, line: Line) -> str:
        """With NO_COLOR, or on a terminal without colours, there is no escape sequence at all."""
        return "".join(self._span(role, text) for role, text in line)

    def _span(self, role: str, text: str) -> str:
        depth = self._styles.depth
        if depth is Depth.NONE:
            return text
        sgr = look_of(self._styles.row([(role, " ")]).styles[0]).sgr(depth)
        return f"\x1b[{sgr}m{text}\x1b[m" if sgr else text
