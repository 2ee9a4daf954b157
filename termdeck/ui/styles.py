"""From roles to cells. termdeck's own text becomes the same rows that a pane has."""

from collections.abc import Sequence
from functools import lru_cache

from termdeck.config.schema import canonical
from termdeck.config.themes import ATTRIBUTES, ROLES, Theme, parse_colour
from termdeck.core.text import visible
from termdeck.terminal.colours import Depth, OuterColours, colour_sgr
from termdeck.terminal.rows import Row, make_row
from termdeck.terminal.style import restyled
from termdeck.terminal.widths import to_cells
from termdeck.ui.diff_tints import diff_roles
from termdeck.ui.text.spans import Line, Span

_SURFACE_TINT = 0.13


class Styles:
    """One client's theme, as its terminal can show it."""

    def __init__(self, theme: Theme, depth: Depth, outer: OuterColours) -> None:
        self.depth = depth
        colours = self._colours = theme.named_colours()
        if colours["surface"] is None and outer.background and outer.foreground:
            pairs = zip(outer.background, outer.foreground, strict=True)
            red, green, blue = (round(back + (fore - back) * _SURFACE_TINT) for back, fore in pairs)
            colours["surface"] = (red, green, blue)
        self._roles = dict(ROLES)
        if colours["surface"] is None or depth <= Depth.BASIC:
            # A reversed title would merge with a selected row below it, so underline it.
            self._roles |= {"selected": "plain reverse", "title": "underline"}
        if depth:
            self._roles |= diff_roles(theme, depth, outer)
            self._roles |= {canonical(role): words.lower() for role, words in theme.roles.items()}
        defaults = ((colours["foreground"], False), (colours["background"], True))
        codes = (colour_sgr(colour, depth, back) for colour, back in defaults if colour is not None)
        self.base = ";".join(filter(None, codes))
        """SGR parameters for the default colours."""
        self.reported = OuterColours(
            _rgb(colours["foreground"]) or outer.foreground,
            _rgb(colours["background"]) or outer.background,
            outer.cursor,
            outer.palette,
        )
        """What programs are told that the colours are."""
        self._style = lru_cache(256)(self._compute_style)
        self._row = lru_cache(1024)(self._compute_row)

    def row(self, line: Line) -> Row:
        return self._row(tuple(line))

    def of(self, role: str) -> str:
        """The style of a cell in this role."""
        return self._style(role)

    def dimmed(self, cells: Sequence[str]) -> Row:
        """These cells as they look behind a dialog."""
        return make_row(cells, [self._style("behind")] * len(cells), False)

    def _compute_row(self, line: tuple[Span, ...]) -> Row:
        cells: list[str] = []
        styles: list[str] = []
        for role, text in line:
            # The last guard: whatever a view was given, no control character reaches the terminal.
            if not text.isprintable():
                text = visible(text).replace("\n", " ").replace("\t", " ")
            made = text if text.isascii() else to_cells(text)
            cells += made
            styles += [self._style(role)] * len(made)
        return make_row(cells, styles, False)

    def _compute_style(self, roles: str) -> str:
        style, background = "", False
        # A match stays on top, or the selected row's background would become its text's colour.
        layers = sorted(roles.split(), key=lambda role: role == "match")
        for word in " ".join(self._roles[role] for role in layers).split():
            if word != "on":
                style = restyled(style, self._code(word, background))
            background = word == "on"
        return style

    def _code(self, word: str, background: bool) -> str:
        if word in ATTRIBUTES:
            return str(ATTRIBUTES[word])
        colour = self._colours[word] if word in self._colours else parse_colour(word)
        if word in ("muted", "border") and (colour is None or self.depth <= Depth.BASIC):
            return str(ATTRIBUTES["dim"])
        if colour is None:
            return "49" if background else "39"
        return colour_sgr(colour, Depth.TRUE, background)


def _rgb(colour: object) -> tuple[int, int, int] | None:
    return colour if isinstance(colour, tuple) else None
