"""The tints behind a diff's lines and words, derived from a theme's colours."""

from colorsys import hsv_to_rgb, rgb_to_hsv

from termdeck.config.schema import canonical
from termdeck.config.themes import Theme
from termdeck.terminal.colours import Colour, Depth, OuterColours, Rgb, standard_rgb

_KINDS = (("added", "ok", 2), ("removed", "error", 1))
"""Each with its colour in a theme, and the terminal's own for a theme that has none."""
_SHARES = {"dark": (0.14, 0.32), "light": (0.12, 0.32)}
"""How far a line's tint and a word's are from the background."""
_CUBE_LEVELS = {"dark": ((1, 0), (2, 0)), "light": ((5, 4), (5, 3))}
"""The same among 256 colours, as the level of the strongest channel and of the other two."""


def diff_roles(theme: Theme, depth: Depth, outer: OuterColours) -> dict[str, str]:
    """A tint needs a known background and over 16 colours. Otherwise the plain roles stay."""

    def rgb(colour: Colour) -> Rgb:
        return (
            outer.palette.get(colour, standard_rgb(colour)) if isinstance(colour, int) else colour
        )

    colours, roles = theme.named_colours(), {}
    background = outer.background if colours["background"] is None else colours["background"]
    own = {canonical(role): words.lower() for role, words in theme.roles.items()}
    for kind, name, usual in _KINDS:
        if background is not None and depth > Depth.BASIC:
            line, word = _tints(rgb(colours[name] or usual), rgb(background), depth)
            # The cube's tints are too strong for highlighted code to be read on a word's.
            text = "foreground " if depth is Depth.INDEXED else ""
            roles[f"{kind}-line"] = f"on {line}"
            roles[f"{kind}-word"] = f"bold {text}on {word}"
            roles[f"{kind}-number"] = f"{text or name} on {line}"
        if kind in own:
            roles[f"{kind}-line"] = roles[f"{kind}-number"] = own[kind]
    return roles


def _tints(colour: Rgb, background: Rgb, depth: Depth) -> list[str]:
    shade = "dark" if sum(background) < 384 else "light"
    if depth is Depth.INDEXED:
        # The nearest of the 256 to a soft tint is a grey, so keep the hue instead.
        weight = (36, 6, 1)[colour.index(max(colour))]
        return [
            str(16 + most * weight + rest * (43 - weight)) for most, rest in _CUBE_LEVELS[shade]
        ]
    # Only the hue is taken: a pale or dark colour would mix to grey.
    hue = rgb_to_hsv(*colour)[0]
    pure = hsv_to_rgb(hue, 0.8, 190 if shade == "dark" else 230)
    channels = list(zip(background, pure, strict=True))
    return [
        "#" + bytes(round(back + (fore - back) * share) for back, fore in channels).hex()
        for share in _SHARES[shade]
    ]
