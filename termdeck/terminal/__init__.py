"""A terminal emulator for each pane, and the codec for the user's own terminal. It does no I/O.

A program's output becomes rows:

    Terminal.feed -> deferral -> parser -> sequences -> screen.Screen -> rows.Row -> painter

`Screen` is a `pyte.Screen`. It keeps pyte's interface, and inherits each method that is right and
off the hot path. The parser, the storage of cells (`grid`, `rows`, `style`, `widths`), scrollback
(`history`, `blocks`) and reflow are ours, because pyte's are too slow or absent. Whatever output
asks for besides drawing, such as a reply or a title, is returned from `feed` as `effects`.

Output that only draws is put off until someone looks (`deferral`), and two shortcuts then skip what
nobody could see: `jump` for lines that scroll straight off, and `overdraw` for cells that are drawn
again. So the cells, the cursor and the pen may lag behind what was fed, though modes never do. Read
them through `Terminal`, or through pyte's attributes, which all catch up first.

The user's keys go the other way:

    input.InputDecoder -> events -> keyboard.encode_input -> the bytes that the program asked for

`state` and `snapshot` save a terminal across a restart of the server. `repaint` brings another
terminal to the same state. `outer` holds what termdeck itself says to the user's terminal.
"""

from termdeck.core.lean_packages import make_lean

# Where wcwidth has its C extension, its tables in Python are 2 MB that nothing here reads.
_MEASURES = "wcwidth wcswidth width iter_graphemes iter_graphemes_reverse grapheme_boundary_before"
make_lean("wcwidth", dict.fromkeys(_MEASURES.split(), "._wcwidth_c"))
