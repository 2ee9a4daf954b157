"""The supported modes. As in pyte, a private mode is its number shifted left by five."""

from pyte.modes import DECAWM, DECOM, DECTCEM, IRM, LNM


def private(number: int) -> int:
    return number << 5


INSERT, NEWLINE, ORIGIN, AUTOWRAP, CURSOR_VISIBLE = IRM, LNM, DECOM, DECAWM, DECTCEM
APPLICATION_CURSOR = private(1)
CURSOR_BLINK = private(12)
APPLICATION_KEYPAD = private(66)
FOCUS = private(1004)
MOUSE_UTF8 = private(1005)
MOUSE_SGR = private(1006)
WHEEL_ARROWS = private(1007)
SAVED_CURSOR = private(1048)
ALTERNATE_WITH_CURSOR = private(1049)
BRACKETED_PASTE = private(2004)
SYNCHRONIZED = private(2026)
GRAPHEME_CLUSTERS = private(2027)

MOUSE_TRACKING = frozenset(map(private, (9, 1000, 1002, 1003)))
ALTERNATE = frozenset(map(private, (47, 1047, 1049)))
DEFAULT = frozenset((AUTOWRAP, CURSOR_VISIBLE, WHEEL_ARROWS))
# The modes that `Screen.mode` records. The others act once, or are ignored.
KEPT = frozenset(
    (
        *(INSERT, NEWLINE, ORIGIN, APPLICATION_CURSOR, CURSOR_BLINK, APPLICATION_KEYPAD),
        *(FOCUS, MOUSE_UTF8, MOUSE_SGR, BRACKETED_PASTE, SYNCHRONIZED),
        *MOUSE_TRACKING,
        *DEFAULT,
    )
)
