"""Replies to a program's queries. They advertise only features that work here."""

from termdeck import __version__
from termdeck.terminal import modes
from termdeck.terminal.colours import Rgb, standard_rgb
from termdeck.terminal.screen import Screen

_CAPABILITIES = {
    "TN": "xterm-256color",
    "Co": "256",
    "colors": "256",
    "RGB": "8/8/8",
    "Tc": "",
    "Ms": "\x1b]52;%p1%s;%p2%s\x07",
    "Smulx": "\x1b[4:%p1%dm",
    "Ss": "\x1b[%p1%d q",
    "Se": "\x1b[0 q",
}


def secondary_attributes(screen: Screen, request: int = 0) -> None:
    if request == 0:
        # From xterm patch 277 on, vim trusts a terminal with SGR mouse reports.
        screen.write_process_input("\x1b[>1;277;0c")


def version(screen: Screen, request: int = 0) -> None:
    if request == 0:
        screen.write_process_input(f"\x1bP>|termdeck {__version__}\x1b\\")


def private_status(screen: Screen, request: int = 0) -> None:
    if request == 996 and (background := screen.colours.background):
        red, green, blue = background
        light = 299 * red + 587 * green + 114 * blue > 127_500
        screen.write_process_input(f"\x1b[?997;{2 if light else 1}n")
    else:
        screen.report_device_status(request, "?")


def _mode_state(screen: Screen, mode: int) -> int:
    """0 unknown, 1 set, 2 reset, 3 always set."""
    if mode == modes.GRAPHEME_CLUSTERS:
        return 3
    if mode in modes.ALTERNATE:
        return 1 if screen.alternate else 2
    if mode in modes.KEPT:
        return 1 if mode in screen.mode else 2
    return 0


def ansi_mode(screen: Screen, number: int = 0) -> None:
    state = _mode_state(screen, number) if number < modes.private(1) else 0
    screen.write_process_input(f"\x1b[{number};{state}$y")


def private_mode(screen: Screen, number: int = 0) -> None:
    screen.write_process_input(f"\x1b[?{number};{_mode_state(screen, modes.private(number))}$y")


def keyboard_flags(screen: Screen) -> None:
    screen.write_process_input(f"\x1b[?{screen.keyboard_flags}u")


def key_modifiers(screen: Screen, resource: int = 0) -> None:
    if resource == 4:
        screen.write_process_input(f"\x1b[>4;{screen.modify_other_keys}m")


def window(screen: Screen, request: int = 0, which: int = 0) -> None:
    """Sizes and the title stack. The title is never reported: it could be a typed command."""
    if request == 18:
        screen.write_process_input(f"\x1b[8;{screen.lines};{screen.columns}t")
    elif request in (14, 16) and screen.cell_size:
        width, height = screen.cell_size
        if request == 14:
            width, height = width * screen.columns, height * screen.lines
        screen.write_process_input(f"\x1b[{request - 10};{height};{width}t")
    elif request == 22 and which != 1:
        screen.push_title()
    elif request == 23 and which != 1:
        screen.pop_title()


def colour(screen: Screen, slot: str, rgb: Rgb | None, terminator: str) -> None:
    if rgb:
        levels = "/".join(f"{level * 257:04x}" for level in rgb)
        screen.write_process_input(f"\x1b]{slot};rgb:{levels}{terminator}")


def palette_colour(screen: Screen, index: int, terminator: str) -> None:
    rgb = screen.colours.palette.get(index) or standard_rgb(index)
    colour(screen, f"4;{index}", rgb, terminator)


def setting(screen: Screen, name: str) -> None:
    """DECRQSS."""
    value = {
        "m": f"0;{screen.pen.partition(' ')[0]}".rstrip(";"),
        "r": f"{screen.top + 1};{screen.bottom + 1}",
        " q": str(screen.cursor_shape),
    }.get(name)
    screen.write_process_input(f"\x1bP1$r{value}{name}\x1b\\" if value else "\x1bP0$r\x1b\\")


def capabilities(screen: Screen, names: str) -> None:
    """XTGETTCAP. Only hexadecimal is ever echoed."""
    for coded in names.split(";")[:64]:
        try:
            name = bytes.fromhex(coded).decode()
        except ValueError:
            name = ""
        value = _CAPABILITIES.get(name)
        answer = (coded if name and coded.isalnum() else "") + (
            f"={value.encode().hex().upper()}" if value else ""
        )
        screen.write_process_input(f"\x1bP{int(value is not None)}+r{answer}\x1b\\")
