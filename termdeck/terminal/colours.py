"""Colours, and their nearest match on a terminal that has fewer."""

from dataclasses import field
from enum import IntEnum

from pyte.graphics import FG_BG_256

from termdeck.core.dataclass import dataclass

Rgb = tuple[int, int, int]
Colour = int | Rgb


class Depth(IntEnum):
    NONE = 0
    BASIC = 16
    INDEXED = 256
    TRUE = 1 << 24


@dataclass
class OuterColours:
    """What the user's terminal said its colours are."""

    foreground: Rgb | None = None
    background: Rgb | None = None
    cursor: Rgb | None = None
    palette: dict[int, Rgb] = field(default_factory=dict)


def standard_rgb(index: int) -> Rgb:
    """A palette entry as xterm has it."""
    red, green, blue = bytes.fromhex(FG_BG_256[index])
    return red, green, blue


def _distance(rgb: Rgb, index: int) -> int:
    red, green, blue = standard_rgb(index)
    # The eye is most sensitive to green, and least to blue.
    return 3 * (rgb[0] - red) ** 2 + 4 * (rgb[1] - green) ** 2 + 2 * (rgb[2] - blue) ** 2


def _nearest_indexed(rgb: Rgb) -> int:
    """The nearer of the closest colour in xterm's 6x6x6 cube and the closest of its 24 greys."""
    red, green, blue = (0 if level < 48 else max(1, (level - 35) // 40) for level in rgb)
    cube = 16 + 36 * red + 6 * green + blue
    grey = 232 + min(23, max(0, (sum(rgb) // 3 - 3) // 10))
    return cube if _distance(rgb, cube) <= _distance(rgb, grey) else grey


def _nearest_basic(rgb: Rgb) -> int:
    """It goes by hue, because by distance alone most soft colours would turn grey."""
    low, high = min(rgb), max(rgb)
    if high - low < 40:
        return min((0, 8, 7, 15), key=lambda index: _distance(rgb, index))
    hue = sum(1 << bit for bit, level in enumerate(rgb) if 2 * level > low + high)
    return hue + 8 if high > 230 else hue


def colour_sgr(colour: Colour, depth: Depth, background: bool) -> str:
    """The SGR parameters that select this colour, or the nearest one at this depth."""
    if depth is Depth.NONE:
        return ""
    first = 40 if background else 30
    if not isinstance(colour, int):
        if depth is Depth.TRUE:
            return f"{first + 8};2;{colour[0]};{colour[1]};{colour[2]}"
        colour = _nearest_indexed(colour) if depth is Depth.INDEXED else _nearest_basic(colour)
    elif colour > 15 and depth is Depth.BASIC:
        colour = _nearest_basic(standard_rgb(colour))
    if colour > 15:
        return f"{first + 8};5;{colour}"
    return str(first + colour if colour < 8 else first + 52 + colour)
