"""Themes: a few named colours, and how each role of text on the screen uses them."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path

from termdeck.config.files import naming, read_toml
from termdeck.config.schema import ConfigError, build, canonical, setting, unknown
from termdeck.core.overrides import user_overrides
from termdeck.core.paths import Paths
from termdeck.core.text import nearest, one_line

Colour = int | tuple[int, int, int]

ATTRIBUTES = {
    "plain": 0,
    "bold": 1,
    "dim": 2,
    "italic": 3,
    "underline": 4,
    "reverse": 7,
    "strike": 9,
}
_ANSI = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
_NAMED = {
    f"{shade}{name}": number + add
    for shade, add in (("", 0), ("bright-", 8))
    for number, name in enumerate(_ANSI)
}

ROLES = {
    "text": "",
    "muted": "muted",
    "border": "border",
    "accent": "accent",
    "ok": "ok",
    "warning": "warning",
    "error": "error",
    "strong": "bold",
    "emphasis": "italic",
    "strike": "strike",
    "heading": "bold accent",
    "link": "underline accent",
    "code": "special",
    "quote": "italic muted",
    "user": "bold accent",
    "assistant": "bold special",
    "tool": "warning",
    "added": "ok",
    "removed": "error",
    "match": "plain reverse warning",
    "selected": "on surface",
    "key": "bold accent",
    "keyword": "special",
    "string": "ok",
    "number": "warning",
    "comment": "italic muted",
    "function": "accent",
    "type": "warning",
    "operator": "",
}


def parse_colour(text: str) -> Colour | None:
    word = canonical(text).replace("_", "-")
    if word in ("", "default"):
        return None
    if match := re.fullmatch(r"#([0-9a-f]{3}|[0-9a-f]{6})", word):
        digits = match[1] if len(match[1]) == 6 else "".join(digit * 2 for digit in match[1])
        red, green, blue = bytes.fromhex(digits)
        return red, green, blue
    if re.fullmatch(r"[0-9]{1,3}", word) and int(word) < 256:
        return int(word)
    if word in _NAMED:
        return _NAMED[word]
    raise ConfigError(
        f"`{one_line(text)}` is no colour; give #rrggbb, 0 to 255, or a name such as "
        f"`{nearest(word, [*_NAMED, *ATTRIBUTES])}`"
    )


@dataclass(frozen=True)
class Colours:
    foreground: str = setting("", "Text, also in panes.", check=parse_colour)
    background: str = setting("", "Behind everything, also in panes.", check=parse_colour)
    surface: str = setting("", "Behind what is selected.", check=parse_colour)
    muted: str = setting("", "Text that matters less.", check=parse_colour)
    border: str = setting("", "The borders of panes without the focus.", check=parse_colour)
    accent: str = setting("", "The focus, keys and headings.", check=parse_colour)
    ok: str = setting("", "What has finished or was added.", check=parse_colour)
    warning: str = setting("", "What waits for you.", check=parse_colour)
    error: str = setting("", "What has failed or was removed.", check=parse_colour)
    special: str = setting("", "Code, and the agent's voice.", check=parse_colour)


@dataclass(frozen=True)
class Theme:
    description: str = setting("", "A few words about it.")
    colours: Colours = setting(Colours(), "Its named colours.")
    roles: Mapping[str, str] = setting({}, "Roles to draw differently, such as `bold red on 236`.")

    def named_colours(self) -> dict[str, Colour | None]:
        return {f.name: parse_colour(getattr(self.colours, f.name)) for f in fields(Colours)}


def theme_files(paths: Paths) -> dict[str, Path]:
    """By name. The user's own hide the built-in ones."""
    package = Path(__file__).parent.parent
    # A wheel carries the themes inside the package; a checkout has them beside it.
    built_in = package / "themes" if (package / "themes").is_dir() else package.parent / "themes"
    found = (path for folder in (built_in, paths.user_themes) for path in sorted(folder.glob("*")))
    return {path.stem.lower(): path for path in found if path.suffix.lower() == ".toml"}


def load_theme(paths: Paths, name: str) -> Theme:
    files = theme_files(paths)
    path = files.get(name.strip().lower())
    if path is None:
        where = "" if user_overrides(os.environ) else f"{paths.config_file}: "
        raise ConfigError(
            f"{where}`theme` cannot be `{one_line(name)}`; the nearest valid name is "
            f"`{nearest(name, files)}` (there are {', '.join(files)})"
        )
    with naming(path):
        theme = build(Theme, read_toml(path))
        known = {"on", *ATTRIBUTES, *theme.named_colours()}
        for role, words in theme.roles.items():
            if canonical(role) not in ROLES:
                raise unknown("role", "roles", role, ROLES)
            with naming(f"`roles.{role}`"):
                for word in set(words.lower().split()) - known:
                    parse_colour(word)
    return theme
