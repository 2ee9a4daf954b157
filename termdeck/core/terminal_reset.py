"""The sequences that restore the user's terminal. They undo `termdeck.terminal.outer.ENTER`."""

LEAVE = (
    b"\x1b[?2026l"
    # Entering first makes a second LEAVE harmless: the keyboard flags popped are the alternate
    # screen's, and the cursor restored is where it is now.
    b"\x1b[?1049h"
    b"\x1b[<u\x1b[>4m\x1b>"
    b"\x1b[?1003l\x1b[?1002l\x1b[?1000l\x1b[?1006l\x1b[?1004l\x1b[?2004l"
    b"\x1b]8;;\x1b\\"
    b"\x1b[?1049l"
    b"\x1b[0m\x1b[0 q\x1b[?7h\x1b[?25h"
    b"\x1b]7501;state=clear\x07\x1b[23;2t"
)
