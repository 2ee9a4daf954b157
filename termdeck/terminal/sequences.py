"""What each control character and escape sequence does."""

import re
from collections.abc import Callable
from typing import Any

from termdeck.terminal import modes, osc, replies
from termdeck.terminal.screen import Screen
from termdeck.terminal.style import restyled

LONGEST_SEQUENCE = 256
LONGEST_STRING = 2 << 20

# A function and its arguments after the screen. SGR, by far the commonest, has no function:
# the parser applies its parameters itself.
Action = tuple[Callable[..., None] | None, Any]

_CSI = re.compile(r"\x1b\[([<-?]?)([0-;]*)([ -/]*[@-~])")
_EARLY = re.compile(r"\x1b([\x00-\x1f\x7f]+)")
_EMBEDDED = re.compile(r"[\x00-\x1a\x1c-\x1f\x7f]")


def _ignore(screen: Screen) -> None:
    """For whatever is unknown, malformed or too long."""


def _each(screen: Screen, *actions: Action) -> None:
    for function, arguments in actions:
        if function is None:
            screen.pen = restyled(screen.pen, arguments)
        else:
            function(screen, *arguments)


def _string(screen: Screen, token: str) -> None:
    if token[-1] in "\x18\x1a" or len(token.encode()) > LONGEST_STRING:
        return
    if token[1] == "]":
        osc.run(screen, token[2:].removesuffix("\x07"), "\x07" if token[-1] == "\x07" else "\x1b\\")
    elif token.startswith("\x1bP$q"):
        replies.setting(screen, token[4:])
    elif token.startswith("\x1bP+q"):
        replies.capabilities(screen, token[4:])


_IGNORE: Action = (_ignore, ())
_FIXED: dict[str, Action] = {
    "\r\n": (Screen.next_line, ()),
    "\r": (Screen.carriage_return, ()),
    **dict.fromkeys("\n\v\f", (Screen.linefeed, ())),
    "\b": (Screen.cursor_back, ()),
    "\t": (Screen.tab, ()),
    "\a": (Screen.bell, ()),
    "\x0e": (Screen.shift_out, ()),
    "\x0f": (Screen.shift_in, ()),
    "\x1b7": (Screen.save_cursor, ()),
    "\x1b8": (Screen.restore_cursor, ()),
    "\x1bD": (Screen.index, ()),
    "\x1bE": (Screen.next_line, ()),
    "\x1bH": (Screen.set_tab_stop, ()),
    "\x1bM": (Screen.reverse_index, ()),
    "\x1bZ": (Screen.report_device_attributes, ()),
    "\x1bc": (Screen.reset, ()),
    "\x1b=": (Screen.switch, (modes.APPLICATION_KEYPAD, True)),
    "\x1b>": (Screen.switch, (modes.APPLICATION_KEYPAD, False)),
    "\x1b#8": (Screen.alignment_display, ()),
}
# By prefix, intermediates and final character: the function, and how many parameters it takes.
_CSI_FUNCTIONS: dict[str, tuple[Callable[..., None], int]] = {
    "@": (Screen.insert_characters, 1),
    "A": (Screen.cursor_up, 1),
    "B": (Screen.cursor_down, 1),
    "C": (Screen.cursor_forward, 1),
    "D": (Screen.cursor_back, 1),
    "E": (Screen.cursor_down1, 1),
    "F": (Screen.cursor_up1, 1),
    "G": (Screen.cursor_to_column, 1),
    "H": (Screen.cursor_position, 2),
    "I": (Screen.tab, 1),
    "J": (Screen.erase_in_display, 1),
    "K": (Screen.erase_in_line, 1),
    "L": (Screen.insert_lines, 1),
    "M": (Screen.delete_lines, 1),
    "P": (Screen.delete_characters, 1),
    "S": (Screen.scroll_up, 1),
    "T": (Screen.scroll_down, 1),
    "X": (Screen.erase_characters, 1),
    "Z": (Screen.back_tab, 1),
    "`": (Screen.cursor_to_column, 1),
    "a": (Screen.cursor_forward, 1),
    "b": (Screen.repeat, 1),
    "c": (Screen.report_device_attributes, 1),
    "d": (Screen.cursor_to_line, 1),
    "e": (Screen.cursor_down_freely, 1),
    "f": (Screen.cursor_position, 2),
    "g": (Screen.clear_tab_stop, 1),
    "n": (Screen.report_device_status, 1),
    "r": (Screen.set_margins, 2),
    "s": (Screen.save_cursor, 0),
    "t": (replies.window, 2),
    "u": (Screen.restore_cursor, 0),
    " q": (Screen.set_cursor_shape, 1),
    "!p": (Screen.soft_reset, 0),
    "$p": (replies.ansi_mode, 1),
    "?$p": (replies.private_mode, 1),
    "?J": (Screen.erase_in_display, 1),
    "?K": (Screen.erase_in_line, 1),
    "?m": (replies.key_modifiers, 1),
    "?n": (replies.private_status, 1),
    "?u": (replies.keyboard_flags, 0),
    ">c": (replies.secondary_attributes, 1),
    ">m": (Screen.set_key_modifiers, 2),
    ">n": (Screen.set_key_modifiers, 1),
    ">q": (replies.version, 1),
    ">u": (Screen.push_keyboard, 1),
    "<u": (Screen.pop_keyboard, 1),
    "=u": (Screen.set_keyboard, 2),
}


def action_of(token: str) -> Action:
    """What to do for one token: a control character, or a sequence whole or broken off."""
    if token in _FIXED:
        return _FIXED[token]
    if len(token) < 2:
        return _IGNORE
    if token[1] in "]PX^_":
        return _string, (token,)
    # A control character inside a sequence acts at once, and the sequence goes on.
    if early := _EARLY.match(token):
        return _each, (*map(action_of, early[1]), action_of("\x1b" + token[early.end() :]))
    if controls := _EMBEDDED.findall(token):
        return _each, (*map(action_of, controls), action_of(_EMBEDDED.sub("", token)))
    if len(token) == 3 and token[1] in "()":
        return Screen.define_charset, (token[2], token[1])
    match = _CSI.fullmatch(token) if len(token) <= LONGEST_SEQUENCE else None
    return _csi_action(match[1] + match[3], match[2]) if match else _IGNORE


def _csi_action(name: str, parameters: str) -> Action:
    if name == "m":
        return None, parameters
    numbers = [int(each.partition(":")[0] or 0) for each in parameters.split(";") if parameters]
    if name in ("h", "l", "?h", "?l"):
        if name[0] == "?":
            numbers = [modes.private(number) for number in numbers]
        else:
            numbers = [number for number in numbers if number < modes.private(1)]
        switches = tuple((Screen.switch, (mode, name[-1] == "h")) for mode in numbers)
        return switches[0] if len(switches) == 1 else (_each, switches)
    function, count = _CSI_FUNCTIONS.get(name, (_ignore, 0))
    return function, tuple(numbers[:count])
