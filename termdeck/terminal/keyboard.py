"""Input for a program, in the form that it asked for."""

from termdeck.core.keys import normalise_key, split_key
from termdeck.terminal import modes
from termdeck.terminal.events import Focus, Key, Mouse, Paste
from termdeck.terminal.keycodes import (
    CODES,
    KEYPAD,
    LETTERS,
    MOUSE_MODIFIERS,
    TILDES,
    make_key,
    modifier_number,
)
from termdeck.terminal.screen import Screen

_DISAMBIGUATE, _ALTERNATES, _ALL_KEYS, _WITH_TEXT = 1, 4, 8, 16
_WHEEL_ARROWS = 3
_CONTROL_CHARACTERS = {
    **{chr(code).lower(): chr(code - 64) for code in range(64, 96)},
    **dict(zip(" `2345678/-?~", "\0\0\0\x1b\x1c\x1d\x1e\x1f\x7f\x1f\x1f\x7f\x1e", strict=True)),
    "\x7f": "\b",
}


def key_named(name: str) -> Key:
    """The key with this name, in any spelling that `normalise_key` takes."""
    modifiers, key = split_key(normalise_key(name))
    return make_key(key, modifiers)


def encode_input(event: Key | Mouse | Paste | Focus, screen: Screen) -> bytes:
    """The bytes for the program on `screen`: none if it did not ask for such events."""
    if isinstance(event, Key):
        return _key(event, screen).encode(errors="surrogateescape")
    if isinstance(event, Mouse):
        return _mouse(event, screen)
    if isinstance(event, Paste):
        return _paste(event.data, screen)
    if modes.FOCUS in screen.mode:
        return b"\x1b[I" if event.gained else b"\x1b[O"
    return b""


def _key(event: Key, screen: Screen) -> str:
    flags = screen.keyboard_flags
    kitty = flags & (_DISAMBIGUATE | _ALL_KEYS)
    if event.keypad and modes.APPLICATION_KEYPAD in screen.mode and not kitty:
        return "\x1bO" + KEYPAD[event.name]
    if event.text and not flags & _ALL_KEYS:
        return event.text
    held, key = split_key(event.name)
    if key in LETTERS or key in TILDES or CODES.get(key, 0) > 127:
        return _function_key(key, held, bool(kitty), screen)
    character = chr(CODES[key]) if key in CODES else key
    if kitty and (held or key == "esc" or flags & _ALL_KEYS):
        return _kitty_key(event, character, held, flags)
    if _needs_number(character, held, screen.modify_other_keys):
        if "shift" in held and len(character.upper()) == 1:
            character = character.upper()
        elif character != character.lower() or event.unshifted:
            held |= {"shift"}
        return f"\x1b[27;{modifier_number(held)};{ord(character)}~"
    return _legacy_key(character, held, screen)


def _function_key(key: str, held: frozenset[str], kitty: bool, screen: Screen) -> str:
    suffix = f";{modifier_number(held)}" if held else ""
    if kitty and key in CODES:
        return f"\x1b[{CODES[key]}{suffix}u"
    if kitty and key == "f3":
        return f"\x1b[13{suffix}~"  # CSI R is a cursor report.
    if key in TILDES:
        return f"\x1b[{TILDES[key]}{suffix}~"
    if key not in LETTERS:
        # As in terminfo, F13 to F24 are the first twelve with Shift, and the rest with Ctrl.
        bank, number = divmod(int(key[1:]) - 1, 12)
        return _function_key(f"f{number + 1}", held | {("shift", "ctrl")[bank - 1]}, False, screen)
    if held:
        return f"\x1b[1{suffix}{LETTERS[key]}"
    ss3 = not kitty and (key[0] == "f" or modes.APPLICATION_CURSOR in screen.mode)
    return ("\x1bO" if ss3 else "\x1b[") + LETTERS[key]


def _kitty_key(event: Key, character: str, held: frozenset[str], flags: int) -> str:
    # A capital such as İ is not what Shift makes of its small letter.
    small = character.lower()
    base = event.unshifted or (small if small.upper() == character else character)
    if base != character:
        held |= {"shift"}
    shifted = character.upper()[0] if base == character else character
    code = str(ord(base))
    if flags & _ALTERNATES and "shift" in held and shifted != base:
        code += f":{ord(shifted)}"
    number = str(modifier_number(held)) if held else ""
    text = ":".join(str(ord(char)) for char in event.text) if flags & _WITH_TEXT else ""
    return "\x1b[" + f"{code};{number};{text}".rstrip(";") + "u"


def _needs_number(character: str, held: frozenset[str], level: int) -> bool:
    """Whether modifyOtherKeys applies. Level 1 spares the keys that have a well-known form."""
    if not (level and held) or (character == "\t" and held == {"shift"}):
        return False
    if level == 2:
        return True
    if character in "\r\t\x1b":
        return held != {"alt"}
    return "super" in held or ("ctrl" in held and character not in _CONTROL_CHARACTERS)


def _legacy_key(character: str, held: frozenset[str], screen: Screen) -> str:
    if "super" in held:
        return ""  # It has no legacy form, and the bare key is not what was meant.
    if character == "\t" and "shift" in held:
        character = "\x1b[Z"
    elif character == "\r" and modes.NEWLINE in screen.mode:
        character = "\r\n"
    elif "ctrl" in held:
        character = _CONTROL_CHARACTERS.get(character, character)
    return "\x1b" + character if "alt" in held else character


def _mouse(event: Mouse, screen: Screen) -> bytes:
    tracking, action, button = screen.mouse_tracking, event.action, event.button
    if not tracking:
        if button in (4, 5) and screen.alternate and modes.WHEEL_ARROWS in screen.mode:
            return encode_input(Key("up" if button == 4 else "down"), screen) * _WHEEL_ARROWS
        return b""
    # The lowest mouse mode, by its number, in which each kind of event is reported.
    needed = {"press": 9, "scroll": 1000, "release": 1000, "drag": 1002, "move": 1003}[action]
    if tracking < needed:
        return b""
    sgr = modes.MOUSE_SGR in screen.mode
    if not button or (action == "release" and not sgr):
        code = 3
    else:
        code = button - 1 if button < 4 else button // 4 * 64 + button % 4
    code += 32 if action in ("drag", "move") else 0
    if tracking != 9:
        code += sum(MOUSE_MODIFIERS.get(modifier, 0) for modifier in event.modifiers)
    x = max(1, min(event.x + 1, screen.columns))
    y = max(1, min(event.y + 1, screen.lines))
    if sgr:
        return b"\x1b[<%d;%d;%d%s" % (code, x, y, b"m" if action == "release" else b"M")
    report = "\x1b[M" + "".join(chr(32 + value) for value in (code, x, y))
    if modes.MOUSE_UTF8 in screen.mode:
        return report.encode()
    return report.encode("latin-1") if max(x, y) < 224 else b""


def _paste(data: bytes, screen: Screen) -> bytes:
    if not data:
        return b""
    if not screen.bracketed_paste:
        return data.replace(b"\r\n", b"\r").replace(b"\n", b"\r")
    # An end mark in the text would let the rest run as keys. It is replaced and not removed,
    # because removing one could join its neighbours into another.
    for mark in (b"\x1b[201~", "\x9b201~".encode()):
        data = data.replace(mark, "␛[201~".encode())
    return b"\x1b[200~" + data + b"\x1b[201~"
