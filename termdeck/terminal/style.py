"""How a cell looks.

A style is a string: canonical SGR parameters, then a space and the link if there is one.
The default is "". Strings compare and hash quickly and need no table of ids, so a row means the
same for ever, and a million colours are freed with the rows that used them.
"""

from collections.abc import Iterator
from dataclasses import field
from functools import lru_cache

from termdeck.core.dataclass import dataclass
from termdeck.terminal.colours import Colour, Depth, colour_sgr

BOLD, DIM, ITALIC, BLINK, REVERSE, HIDDEN, STRIKE, OVERLINE = 1, 2, 3, 5, 7, 8, 9, 53
_FLAGS = frozenset((BOLD, DIM, ITALIC, BLINK, REVERSE, HIDDEN, STRIKE, OVERLINE))
_ENDS = {
    22: (BOLD, DIM),
    23: (ITALIC,),
    25: (BLINK,),
    27: (REVERSE,),
    28: (HIDDEN,),
    29: (STRIKE,),
    55: (OVERLINE,),
}


@dataclass(slots=True)
class StyleParts:
    """A style taken apart. `underline` is 0 none, 1 single, 2 double, 3 curly, 4 or 5 broken."""

    flags: set[int] = field(default_factory=set)
    underline: int = 0
    foreground: Colour | None = None
    background: Colour | None = None
    underline_colour: Colour | None = None

    def sgr(self, depth: Depth = Depth.TRUE) -> str:
        """Its SGR parameters. Only terminals with truecolor are trusted with the colon forms."""
        codes = [str(flag) for flag in sorted(self.flags)]
        if self.underline:
            fancy = self.underline > 1 and depth is Depth.TRUE
            codes.append(f"4:{self.underline}" if fancy else "4")
        if self.foreground is not None and depth:
            codes.append(colour_sgr(self.foreground, depth, False))
        if self.background is not None and depth:
            codes.append(colour_sgr(self.background, depth, True))
        if (colour := self.underline_colour) is not None and depth is Depth.TRUE:
            codes.append(
                f"58:5:{colour}" if isinstance(colour, int) else "58:2::{}:{}:{}".format(*colour)
            )
        return ";".join(codes)


def _colour(values: Iterator[str]) -> Colour | None:
    kind = int(next(values, "") or 0)
    levels = [int(next(values, "") or 0) & 255 for _ in range({2: 3, 5: 1}.get(kind, 0))]
    if kind == 2:
        return levels[0], levels[1], levels[2]
    return levels[0] if levels else None


def _palette_index(code: int) -> int:
    """The codes from 90 up select the eight bright colours."""
    return code % 10 + 8 if code >= 90 else code % 10


def _applied(look: StyleParts, parameters: str) -> StyleParts:
    values = iter(parameters.split(";"))
    for value in values:
        head, *parts = value.split(":")
        code = int(head or 0)
        if code in (38, 48, 58):
            if len(parts) > 4:
                del parts[1]  # The colour space.
            rest = iter(parts) if parts else (each.partition(":")[0] for each in values)
            if (colour := _colour(rest)) is None:
                continue
            if code == 38:
                look.foreground = colour
            elif code == 48:
                look.background = colour
            else:
                look.underline_colour = colour
        elif code == 0:
            look = StyleParts()
        elif code in _FLAGS:
            look.flags.add(code)
        elif code in _ENDS:
            look.flags.difference_update(_ENDS[code])
        elif code == 4:
            kind = int(parts[0] or 1) if parts else 1
            look.underline = kind if kind <= 5 else 1
        elif code in (21, 24):
            look.underline = 2 if code == 21 else 0
        elif 30 <= code <= 39 or 90 <= code <= 97:
            look.foreground = None if code == 39 else _palette_index(code)
        elif 40 <= code <= 49 or 100 <= code <= 107:
            look.background = None if code == 49 else _palette_index(code)
        elif code == 59:
            look.underline_colour = None
    return look


def look_of(style: str) -> StyleParts:
    parameters = style.partition(" ")[0]
    return _applied(StyleParts(), parameters) if parameters else StyleParts()


def link_of(style: str) -> str:
    """The `parameters;URI` of the style's OSC 8 link, or ""."""
    return style.partition(" ")[2]


KEPT_INSIDE = "inside;"
"""A link that begins so is never drawn as one, so that only termdeck can open it."""


def linked(style: str, link: str) -> str:
    parameters = style.partition(" ")[0]
    return f"{parameters} {link}" if link else parameters


@lru_cache(maxsize=4096)
def restyled(style: str, parameters: str) -> str:
    """The style after an SGR sequence, which never ends a link."""
    return linked(_applied(look_of(style), parameters).sgr(), link_of(style))


@lru_cache(maxsize=1024)
def erased(style: str) -> str:
    """The style that erasing leaves behind: only the background."""
    return StyleParts(background=look_of(style).background).sgr()


@lru_cache(maxsize=256)
def inverted(style: str) -> str:
    return restyled(style, "27" if REVERSE in look_of(style).flags else "7")
