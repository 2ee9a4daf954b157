"""How terminals spell the keys that type nothing. Decoding and encoding share these tables."""

from collections.abc import Collection

from termdeck.core.keys import key_name, split_key
from termdeck.terminal.events import Key

# CSI 1 ; modifiers LETTER, or SS3 LETTER
LETTERS = {
    "up": "A",
    "down": "B",
    "right": "C",
    "left": "D",
    "begin": "E",
    "end": "F",
    "home": "H",
    "f1": "P",
    "f2": "Q",
    "f3": "R",
    "f4": "S",
}
# CSI NUMBER ; modifiers ~
TILDES = {
    "insert": 2,
    "delete": 3,
    "pageup": 5,
    "pagedown": 6,
    "menu": 29,
    **{f"f{n}": code for n, code in enumerate((15, 17, 18, 19, 20, 21, 23, 24), 5)},
}
# CSI NUMBER ; modifiers u
CODES = {
    "tab": 9,
    "enter": 13,
    "esc": 27,
    "space": 32,
    "backspace": 127,
    "menu": 57363,
    **{f"f{n}": 57363 + n for n in range(13, 36)},
}
# SS3 LETTER, in application keypad mode
KEYPAD = {
    **dict(zip("*+,-./0123456789", "jklmnopqrstuvwxy", strict=True)),
    "=": "X",
    "enter": "M",
}
MOUSE_MODIFIERS = {"shift": 4, "alt": 8, "ctrl": 16}
_KEY_MODIFIERS = {"shift": 1, "alt": 2, "ctrl": 4, "super": 8}


def modifier_number(modifiers: Collection[str]) -> int:
    return 1 + sum(_KEY_MODIFIERS[modifier] for modifier in modifiers)


def modifiers_of(number: int) -> set[str]:
    """Meta counts as Alt. Caps Lock and Num Lock do not count."""
    bits = max(0, number - 1)
    bits |= 2 if bits & 32 else 0
    return {name for name, bit in _KEY_MODIFIERS.items() if bits & bit}


def make_key(
    key: str, modifiers: Collection[str] = (), keypad: bool = False, unshifted: str = ""
) -> Key:
    name = key_name(key, modifiers)
    held, key = split_key(name)
    text = " " if key == "space" else key if len(key) == 1 else ""
    return Key(name, text if held <= {"shift"} else "", keypad, unshifted)
