"""Themes: a few named colours, and how each role of text on the screen uses them."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import fields
from itertools import pairwise
from pathlib import Path

from termdeck.config.files import naming, read_toml
from termdeck.config.schema import ConfigError, Table, as_table, build, canonical, setting, unknown
from termdeck.core.dataclass import dataclass
from termdeck.core.overrides import user_overrides
from termdeck.core.paths import Paths
from termdeck.core.text import name_advice, nearest, one_line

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
    "behind": "dim muted",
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
    # Where the terminal can show tints, `ui.diff_tints` puts them in place of these six.
    "added-line": "ok",
    "removed-line": "error",
    "added-word": "plain reverse ok",
    "removed-word": "plain reverse error",
    "added-number": "reverse ok",
    "removed-number": "reverse error",
    "match": "plain reverse warning",
    "selected": "on surface",
    "title": "on surface",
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
    word = re.sub(r"^bright[-_ ]?", "bright-", text.strip().lower())
    if word in ("", "default"):
        return None
    if match := re.fullmatch(r"#([0-9a-f]{3})|#?([0-9a-f]{6})", word):
        digits = match[2] or "".join(digit * 2 for digit in match[1])
        red, green, blue = bytes.fromhex(digits)
        return red, green, blue
    if re.fullmatch(r"[0-9]{1,3}", word) and int(word) < 256:
        return int(word)
    if word in _NAMED:
        return _NAMED[word]
    raise ConfigError(
        f"`{one_line(text)}` is no colour; give #rrggbb, 0 to 255, or a name such as "
        f"`{nearest(word, [*_NAMED, *ATTRIBUTES]) or 'blue'}`"
    )


@dataclass(frozen=True)
class Colours:
    foreground: str = setting("", "Text, also in panes.", check=parse_colour)
    background: str = setting("", "The background, also in panes.", check=parse_colour)
    surface: str = setting("", "The background of what is selected.", check=parse_colour)
    muted: str = setting("", "Text that matters less.", check=parse_colour)
    border: str = setting("", "The borders of panes without the focus.", check=parse_colour)
    accent: str = setting("", "The focus, keys and headings.", check=parse_colour)
    ok: str = setting("", "What has finished or was added.", check=parse_colour)
    warning: str = setting("", "What waits for you.", check=parse_colour)
    error: str = setting("", "What has failed or was removed.", check=parse_colour)
    special: str = setting("", "Code, and the agent's messages.", check=parse_colour)


@dataclass(frozen=True)
class Theme:
    description: str = setting("", "A few words about the theme.")
    colours: Colours = setting(Colours(), "The theme's colours.")
    roles: Mapping[str, str] = setting({}, "Roles to draw differently, such as `bold red on 236`.")

    def named_colours(self) -> dict[str, Colour | None]:
        return {f.name: parse_colour(getattr(self.colours, f.name)) for f in fields(Colours)}


def theme_files(paths: Paths) -> dict[str, Path]:
    """The themes' files by name. The user's own hide the built-in ones."""
    package = Path(__file__).parent.parent
    # A wheel carries the themes inside the package; a checkout has them beside it.
    built_in = package / "themes" if (package / "themes").is_dir() else package.parent / "themes"
    found = (path for folder in (built_in, paths.user_themes) for path in sorted(folder.glob("*")))
    # Editors and file managers leave hidden files beside the real ones.
    themes = (path for path in found if path.suffix.lower() == ".toml" and path.name[0] != ".")
    return {path.stem.strip().lower(): path for path in themes}


def load_theme(paths: Paths, name: str) -> Theme:
    files = theme_files(paths)
    path = files.get(name.strip().lower())
    if path is None:
        where = "" if user_overrides(os.environ) else f"{paths.config_file}: "
        raise ConfigError(f"{where}`theme` cannot be `{one_line(name)}`{name_advice(name, files)}")
    with naming(path):
        theme = build(Theme, _as_declared(read_toml(path)))
        for role, words in theme.roles.items():
            if canonical(role) not in ROLES:
                raise unknown("role", "roles", role, ROLES)
            with naming(f"`roles.{role}`"):
                _check_role(words.lower().split())
    return theme


def _as_declared(table: Table) -> Table:
    """`[colors]` is `[colours]`, and a colour's number needs no quotes."""
    names = [name for name in table if canonical(name) in ("colours", "colors")]
    if len(names) > 1:
        raise ConfigError(f"has both `{names[0]}` and `{names[1]}`; keep one table of colours")
    others = {name: value for name, value in table.items() if name not in names}
    given = as_table(table[names[0]], names[0]) if names else {}
    colours = {name: str(one) if type(one) is int else one for name, one in given.items()}
    return others | {"colours": colours}


def _check_role(words: Sequence[str]) -> None:
    own = {field.name for field in fields(Colours)}
    for word, following in pairwise([*words, "on"]):
        if word == "on":
            if following in ("on", *ATTRIBUTES):
                raise ConfigError("`on` needs a colour after it")
        elif word not in ATTRIBUTES and word not in own:
            parse_colour(word)
