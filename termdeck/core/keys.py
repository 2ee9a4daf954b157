"""The one spelling of each key's name, and the spellings people use for it."""

import re
from collections.abc import Collection

from termdeck.core.errors import TermdeckError
from termdeck.core.text import nearest, one_line

MODIFIERS = ("ctrl", "alt", "shift", "super")
NAMED_KEYS = (
    *("space", "enter", "tab", "esc", "backspace", "insert", "delete"),
    *("up", "down", "left", "right", "home", "end", "pageup", "pagedown", "begin", "menu"),
    *(f"f{number}" for number in range(1, 36)),
)
_MODIFIER_SPELLINGS = {
    **dict.fromkeys(("ctrl", "control", "ctl", "c"), "ctrl"),
    **dict.fromkeys(("alt", "meta", "option", "opt", "m", "a"), "alt"),
    **dict.fromkeys(("shift", "s"), "shift"),
    **dict.fromkeys(("super", "cmd", "command", "win"), "super"),
}
_KEY_SPELLINGS = {
    **{name: name for name in NAMED_KEYS},
    **dict.fromkeys(("return", "ret", "cr"), "enter"),
    **dict.fromkeys(("bspace", "bs"), "backspace"),
    **dict.fromkeys(("pgup", "ppage", "prior"), "pageup"),
    **dict.fromkeys(("pgdn", "pgdown", "npage", "next"), "pagedown"),
    **dict.fromkeys(("del", "dc"), "delete"),
    **dict.fromkeys(("ins", "ic"), "insert"),
    "escape": "esc",
    "spc": "space",
    "plus": "+",
    "minus": "-",
    "backslash": "\\",
}
KEY_NAMES_ADVICE = (
    f"a key is one character or {', '.join(NAMED_KEYS[:15])} or f1 to f35, "
    f"after any of {' '.join(f'{modifier}+' for modifier in MODIFIERS)}"
)
_MODIFIER = re.compile(r"([A-Za-z]+)[+-](?=.)")


def key_name(key: str, modifiers: Collection[str] = ()) -> str:
    """The canonical name of a character or named key with these modifiers held."""
    held = set(modifiers)
    if key == " ":
        key = "space"
    elif len(key) == 1 and len(key.upper()) == len(key.lower()) == 1 and key.upper() != key.lower():
        if held & {"ctrl", "super"}:
            key = key.lower()
        elif "shift" in held:
            key = key.upper()
            held.remove("shift")
    return "".join(f"{modifier}+" for modifier in MODIFIERS if modifier in held) + key


def split_key(name: str) -> tuple[frozenset[str], str]:
    """A canonical name's modifiers and its key."""
    *modifiers, rest = name[:-1].split("+")
    return frozenset(modifiers), rest + name[-1:]


def normalise_key(name: str) -> str:
    """The canonical name for what someone typed, such as `ctrl+c` for `C-c`."""
    rest = name.strip() or name
    held = set()
    if len(rest) > 1 and rest[0] == "^":
        held.add("ctrl")
        rest = rest[1:]
    mistyped = False
    while len(name) < 100 and (match := _MODIFIER.match(rest)):
        word = match[1].lower()
        if word == "page":
            break
        if word not in _MODIFIER_SPELLINGS:
            mistyped = True
            if not (word := nearest(word, MODIFIERS)):
                raise _not_a_key(name, f"no modifier is called '{one_line(match[1], 20)}'")
        held.add(_MODIFIER_SPELLINGS[word])
        rest = rest[match.end() :]
    word = re.sub("[ _-]", "", rest.lower())
    if len(rest) == 1 and rest.isprintable():
        key = rest
    elif word in ("btab", "backtab"):
        key = "tab"
        held.add("shift")
    else:
        mistyped = mistyped or word not in _KEY_SPELLINGS
        if not (word := word if word in _KEY_SPELLINGS else nearest(word, _KEY_SPELLINGS)):
            raise _not_a_key(name, "no key has that name")
        key = _KEY_SPELLINGS[word]
    if mistyped:
        raise _not_a_key(name, f"did you mean '{key_name(key, held)}'?")
    return key_name(key, held)


def _not_a_key(name: str, cure: str) -> TermdeckError:
    return TermdeckError(f"'{one_line(name, 40)}' is not a key: {cure}")
