"""The tints behind a diff's lines and words, derived from a theme's colours."""

from colorsys import hsv_to_rgb, rgb_to_hsv

from termdeck.config.schema import canonical
from termdeck.config.themes import Theme
from termdeck.terminal.colours import Colour, Depth, OuterColours, Rgb, standard_rgb

_KINDS = (("added", "ok", 2), ("removed", "error", 1))
"""Each kind of line, its colour's name in a theme, and the palette entry to use without one."""
_LINE_SHARE, _WORD_SHARE = 0.13, 0.32
"""How far a tint is from the background, in a theme whose text is `_FULL_CONTRAST` from it."""
_FULL_CONTRAST = 510
_CUBE_LEVELS = {True: ((1, 0), (2, 0)), False: ((5, 4), (5, 3))}
"""Among 256 colours, on dark and on light: the level of the hue's channel, and of the other two."""


def diff_roles(theme: Theme, depth: Depth, outer: OuterColours) -> dict[str, str]:
    """A tint needs a known background and over 16 colours. Otherwise the plain roles stay."""

    def rgb(name: str, usual: Colour | None) -> Rgb | None:
        colour = usual if colours[name] is None else colours[name]
        return (
            outer.palette.get(colour, standard_rgb(colour)) if isinstance(colour, int) else colour
        )

    colours = theme.named_colours()
    roles: dict[str, str] = {}
    back, fore = rgb("background", outer.background), rgb("foreground", outer.foreground)
    own = {canonical(role): words.lower() for role, words in theme.roles.items()}
    for kind, name, usual in _KINDS:
        if back and (colour := rgb(name, usual)) and depth > Depth.BASIC:
            looks = _mixed(colour, back, fore, name) if depth is Depth.TRUE else _cube(colour, back)
            roles |= {f"{kind}-{part}": look for part, look in looks.items()}
        if kind in own:
            roles[f"{kind}-line"] = roles[f"{kind}-number"] = own[kind]
    return roles


def _is_dark(background: Rgb) -> bool:
    return sum(background) < 384


def _mixed(colour: Rgb, background: Rgb, foreground: Rgb | None, name: str) -> dict[str, str]:
    """Only the hue is taken, since a pale or dark colour would mix to grey."""
    pure = hsv_to_rgb(rgb_to_hsv(*colour)[0], 0.8, 190 if _is_dark(background) else 230)
    contrast = abs(sum(foreground) - sum(background)) if foreground else _FULL_CONTRAST
    strength, channels = min(1, contrast / _FULL_CONTRAST), list(zip(background, pure, strict=True))
    line, word = (
        bytes(round(back + (fore - back) * share * strength) for back, fore in channels).hex()
        for share in (_LINE_SHARE, _WORD_SHARE)
    )
    return {"line": f"on #{line}", "word": f"bold on #{word}", "number": f"{name} on #{line}"}


def _cube(colour: Rgb, background: Rgb) -> dict[str, str]:
    """Tints for a terminal with 256 colours.

    The nearest of those to a soft tint is a grey. So stronger ones are used, with black or white
    text to keep it readable.
    """
    # The strongest channel gives the hue. Green is favoured, so that an olive counts as a green.
    _, weight = max((colour[0], 36), (colour[1] * 1.25, 6), (colour[2], 1))
    levels, text = _CUBE_LEVELS[_is_dark(background)], 231 if _is_dark(background) else 16
    line, word = (f"{text} on {16 + most * weight + rest * (43 - weight)}" for most, rest in levels)
    return {"line": line, "word": f"bold {word}", "number": line}
