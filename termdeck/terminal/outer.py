"""What termdeck says to the user's own terminal. `termdeck.core.terminal_reset` undoes `ENTER`."""

import binascii
from collections.abc import Mapping

from termdeck.core.text import one_line
from termdeck.terminal.colours import Depth
from termdeck.terminal.effects import ProgramReport

ENTER = (
    b"\x1b[22;2t"  # Save the title.
    b"\x1b[?1049h\x1b[?7l"
    b"\x1b[?1000h\x1b[?1002h\x1b[?1006h\x1b[?2004h\x1b[?1004h"
    # Application keypad, modifyOtherKeys (xterm, tmux), then kitty's protocol with shifted and
    # base-layout keys. A terminal takes the best that it knows.
    b"\x1b=\x1b[>4;2m\x1b[>5u"
)
QUERIES = b"".join(
    b"\x1b]%s;?\x1b\\" % slot for slot in (b"10", b"11", b"12", *(b"4;%d" % n for n in range(16)))
)
_TRUECOLOR_TERMS = ("direct", "truecolor", "kitty", "ghostty", "alacritty", "wezterm", "foot")


def all_motion(on: bool) -> bytes:
    """Ask for, or stop, reports of a mouse that moves with no button down."""
    return b"\x1b[?1003h" if on else b"\x1b[?1003l\x1b[?1000h\x1b[?1002h"


def mouse(on: bool) -> bytes:
    """Take the mouse, or leave it to the terminal."""
    return b"\x1b[?1000h\x1b[?1002h" if on else b"\x1b[?1003l\x1b[?1002l\x1b[?1000l"


def clipboard(text: str) -> bytes:
    """Put `text` on the system clipboard."""
    return b"\x1b]52;c;%s\x07" % binascii.b2a_base64(text.encode(errors="replace"), newline=False)


def depth_of(env: Mapping[str, str]) -> Depth:
    """How many colours the terminal with this environment shows."""
    term = env.get("TERM", "")
    if env.get("NO_COLOR") or term in ("dumb", "vt100", "vt102", "vt220"):
        return Depth.NONE
    if env.get("COLORTERM", "").lower() in ("truecolor", "24bit"):
        return Depth.TRUE
    if any(word in term for word in _TRUECOLOR_TERMS):
        return Depth.TRUE
    return Depth.INDEXED if "256" in term else Depth.BASIC


def desktop_notice(title: str, body: str, env: Mapping[str, str]) -> bytes:
    """A notice in the one dialect that this terminal speaks, since some would show two."""
    title, body = one_line(title).replace(";", ","), one_line(body)
    who = (
        f"{env.get('TERM', '')} {env.get('TERM_PROGRAM', '')} {env.get('LC_TERMINAL', '')}".lower()
    )
    if "kitty" in who or "KITTY_WINDOW_ID" in env:
        sequence = f"\x1b]99;;{title}: {body}\x07"
    elif "foot" in who or "rxvt" in who or "VTE_VERSION" in env:
        sequence = f"\x1b]777;notify;{title};{body}\x07"
    else:
        # Never a digit first: OSC 9 followed by a number is a command in some terminals.
        sequence = f"\x1b]9;termdeck: {title}: {body}\x07"
    return (_through_tmux(sequence) if "TMUX" in env else sequence).encode()


def title(text: str) -> bytes:
    return f"\x1b]2;{one_line(text)}\x07".encode()


def status_report(report: ProgramReport, env: Mapping[str, str]) -> bytes:
    """OSC 7501. A terminal that does not know it ignores it."""
    message = binascii.b2a_base64(one_line(report.message).encode(), newline=False).decode()
    fields = {"state": report.state, "app": report.app, "kind": report.kind, "msg": message}
    body = ":".join(f"{name}={value}" for name, value in fields.items() if value)
    sequence = f"\x1b]7501;{body}\x07"
    return (sequence + _through_tmux(sequence) if "TMUX" in env else sequence).encode()


def _through_tmux(sequence: str) -> str:
    return f"\x1bPtmux;\x1b{sequence}\x1b\\"
