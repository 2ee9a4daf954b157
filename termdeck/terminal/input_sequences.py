"""Decode one character or sequence from the user's terminal into an event."""

import re
from functools import lru_cache

from termdeck.core.keys import split_key
from termdeck.terminal.events import (
    ColourReport,
    ColourSlot,
    Focus,
    InputEvent,
    Key,
    Mouse,
    MouseAction,
)
from termdeck.terminal.keycodes import (
    CODES,
    KEYPAD,
    LETTERS,
    MOUSE_MODIFIERS,
    TILDES,
    make_key,
    modifiers_of,
)

_BY_LETTER = {letter: key for key, letter in LETTERS.items()}
_BY_KEYPAD_LETTER = {letter: key for key, letter in KEYPAD.items()}
_BY_TILDE = {
    **{number: key for key, number in TILDES.items()},
    1: "home",
    4: "end",
    7: "home",
    8: "end",
    11: "f1",
    12: "f2",
    13: "f3",
    14: "f4",
}
_KITTY_KEYPAD = (
    *"0123456789./*-+",
    *("enter", "=", ",", "left", "right", "up", "down", "pageup", "pagedown", "home", "end"),
    *("insert", "delete", "begin"),
)
_BY_CODE = {
    **{code: key for key, code in CODES.items()},
    **dict(enumerate(_KITTY_KEYPAD, 57399)),
    8: "backspace",
}
_RXVT_ENDINGS = {"$": 2, "^": 5, "@": 6}
_SLOTS: dict[bytes, ColourSlot] = {b"10": "foreground", b"11": "background", b"12": "cursor"}
_COLOUR = re.compile(
    rb"\x1b\](?:(1[012])|4;(\d{1,3}));rgba?:" + b"/".join([rb"([\da-fA-F]{1,4})"] * 3)
)
_CAPS_LOCK = 64
_RELEASE = 3


@lru_cache(maxsize=1024)
def character_key(char: str) -> Key:
    code = ord(char)
    if code in (9, 13, 27, 127):
        return Key(_BY_CODE[code])
    if code < 32:
        return make_key(chr(code + 64) if code else "space", ("ctrl",))
    return make_key(char)


def with_alt(key: Key) -> Key:
    held, name = split_key(key.name)
    return make_key(name, held | {"alt"})


def ss3_key(modifier: str, letter: str) -> Key | None:
    if letter in _BY_KEYPAD_LETTER:
        return make_key(_BY_KEYPAD_LETTER[letter], keypad=True)
    if letter in "abcd":
        return make_key(_BY_LETTER[letter.upper()], ("ctrl",))
    key = _BY_LETTER.get(letter)
    return make_key(key, modifiers_of(int(modifier or 1))) if key else None


def mouse(code: int, x: int, y: int, released: bool) -> Mouse:
    # The low two bits number the button within a group, which bit 64 or 128 selects.
    button = (code & 3) + (8 if code & 128 else 4) if code & 192 else (code + 1) & 3
    action: MouseAction
    if code & 32:
        action = "drag" if button else "move"
    elif released or not button:
        action = "release"
    else:
        action = "scroll" if 4 <= button <= 7 else "press"
    held = frozenset(name for name, bit in MOUSE_MODIFIERS.items() if code & bit)
    return Mouse(action, button, max(0, x - 1), max(0, y - 1), held)


def colour_report(string: bytes) -> ColourReport | None:
    if not (match := _COLOUR.match(string)):
        return None
    red, green, blue = (
        round(int(level, 16) * 255 / (16 ** len(level) - 1)) for level in match.groups()[2:]
    )
    return ColourReport(_SLOTS[match[1]] if match[1] else int(match[2]), (red, green, blue))


@lru_cache(maxsize=256)
def csi_event(parameters: str, final: str) -> InputEvent | None:
    """None for a reply, a key release, or anything unknown."""
    if match := re.fullmatch(r"<(\d+);(-?\d+);(-?\d+)", parameters):
        code, x, y = map(int, match.groups())
        return mouse(code, x, y, final == "m") if final in "Mm" else None
    if not re.fullmatch("[0-;]*", parameters):
        return None
    fields = [[int(part or 0) for part in field.split(":")] for field in parameters.split(";")]
    first = fields[0][0]
    modifier, *kind = fields[1] if len(fields) > 1 else [_RXVT_ENDINGS.get(final, 1)]
    if kind == [_RELEASE]:
        return None
    if final == "u":
        return _coded_key(modifier, *fields[0][:3])
    if final == "~" and first == 27 and len(fields) == 3:
        # modifyOtherKeys names the character that Shift made.
        return _coded_key(modifier, fields[2][0], fields[2][0])
    held = modifiers_of(modifier)
    if final in "~$^@":
        return make_key(_BY_TILDE[first], held) if first in _BY_TILDE else None
    if final in "IO" and not parameters:
        return Focus(final == "I")
    if final == "Z":
        return make_key("tab", held | {"shift"})
    if final in "abcd" and not parameters:
        return make_key(_BY_LETTER[final.upper()], ("shift",))
    return make_key(_BY_LETTER[final], held) if final in _BY_LETTER and first <= 1 else None


def _character(code: int) -> str:
    """Empty for controls and for the private numbers that kitty gives to keys."""
    printable = 32 <= code < 0x110000 and not (127 <= code < 160 or 0xD800 <= code < 0xF900)
    return chr(code) if printable else ""


def _coded_key(modifier: int, code: int, shifted: int = 0, base_layout: int = 0) -> Key | None:
    held = modifiers_of(modifier)
    if code in _BY_CODE:
        return make_key(_BY_CODE[code], held)
    if 0 < code < 32:
        return make_key(chr(code + 64), held | {"ctrl"})
    if not (key := _character(code)):
        return None
    if "ctrl" in held and code > 127 and 32 < base_layout < 127:
        return make_key(chr(base_layout), held)  # Ctrl+C on a Cyrillic layout.
    if "shift" in held and not key.isalpha() and (symbol := _character(shifted)):
        return make_key(symbol, held - {"shift"}, unshifted=key if key != symbol else "")
    if not held and max(0, modifier - 1) & _CAPS_LOCK:
        held = {"shift"} if key.isalpha() else held
    return make_key(key, held)
