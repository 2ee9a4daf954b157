import re

import pytest

from termdeck.terminal import widths
from termdeck.terminal.colours import Depth, colour_sgr
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.painter import Painter
from tests.harness.fuzzing import seeded_cases
from tests.terminal.samples import anything, seeded, styled_text

FAMILY = "👨\u200d👩\u200d👧"


def painted(text, depth=Depth.TRUE, base="", column=0, width=20, start=0):
    terminal = Terminal(40, 1)
    terminal.feed(text.encode())
    return Painter(depth, base).paint(terminal.rows()[0], column, width, start).decode()


def outer_row(output, column, columns=100):
    outer = Terminal(columns, 1)
    outer.feed(f"\x1b[?7l{'#' * columns}\x1b[1;45m\x1b[{column + 1}G{output}".encode())
    assert " " not in outer.screen.pen
    return outer.rows()[0]


@seeded_cases(60)
def test_painting_reproduces_the_cells_and_touches_nothing_else(seed):
    rng = seeded(seed)[0]
    terminal = Terminal(40, 6)
    terminal.feed(anything(rng, 40) + b"\x18" + styled_text(rng, 30).encode())
    for row in terminal.rows():
        column, width, start = rng.randint(0, 9), rng.randint(1, 50), rng.choice([0, 0, 1, 7])
        output = Painter(Depth.TRUE).paint(row, column, width, start).decode()
        outer = outer_row(output, column)
        assert set(outer.cells[:column] + outer.cells[column + width :]) == {"#"}
        cells, styles = [*row.cells, *" " * 60], [*row.styles, *[""] * 60]
        for x in range(width):
            cell = cells[start + x]
            if (x == 0 and not cell) or (x == width - 1 and not cells[start + width]):
                cell = " "
            if outer.cells[column + x] == cell:
                assert outer.styles[column + x] == styles[start + x]
            else:
                # Only a cluster that might spill over the edge is cut down.
                assert len(cell or cells[start + x - 1]) > 1 and x > width - 8


@pytest.mark.parametrize("cluster", [FAMILY, "❤\ufe0f", "👍🏽", "🇩🇪", "🚀", "🌡"])
@pytest.mark.parametrize("emoji_width", [1, 2])
@pytest.mark.parametrize("before", range(10))
def test_another_width_rule_shifts_nothing(cluster, emoji_width, before):
    """The outer terminal here measures code point by code point."""
    width = 10
    text = "a" * before + cluster + "z" * 10
    x, written = 3, {}
    for move, char in re.findall(
        r"\x1b\[(\d+)G|\x1b\[[\d;]*[mX]|(.)", painted(text, column=3, width=width)
    ):
        if move:
            x = int(move) - 1
        elif char:
            cells = emoji_width if char >= "\U0001f000" else widths.char_width(char)
            written.update(dict.fromkeys(range(x, x + cells), char))
            x += cells
    assert max(written) < 3 + width
    first = 3 + before + len(widths.to_cells(cluster))
    assert [x for x in sorted(written) if written[x] == "z"] == list(range(first, 3 + width))


def test_output_is_small():
    assert painted("plain 日本─   ") == "\x1b[mplain 日本─\x1b[9X"
    assert painted("") == "\x1b[m\x1b[20X"


def test_no_sequence_is_longer_than_tmux_reads():
    white = "2;255;255;255"
    style = f"\x1b[1;2;3;4:3;5;7;8;9;53m\x1b[38;{white};48;{white};58;{white}m"
    output = painted(style + "a", base="38;2;100;100;100;48;2;200;200;200")
    assert max(map(len, re.findall(r"\x1b\[([\d;:]*)m", output))) < 64
    assert outer_row(output, 0).styles[0] == outer_row(style + "a", 0).styles[0]


def test_the_base_stands_for_the_default_colours():
    row = outer_row(painted("a\x1b[31mb\x1b[42mc", base="37;44"), 0)
    assert row.styles[:4] == ("37;44", "31;44", "31;42", "44")


@pytest.mark.parametrize(
    ("depth", "codes"),
    [
        (Depth.TRUE, "1;4:3;38;2;255;0;0;48;5;21m\x1b[58:5:1"),
        (Depth.INDEXED, "1;4;38;5;196;48;5;21"),
        (Depth.BASIC, "1;4;91;104"),
        (Depth.NONE, "1;4"),
    ],
)
def test_styles_are_reduced_to_the_depth(depth, codes):
    assert (
        painted("\x1b[1;4:3;38;2;255;0;0;48;5;21;58;5;1mx", depth, width=1) == f"\x1b[0;{codes}mx"
    )


@pytest.mark.parametrize(
    ("colour", "depth", "codes"),
    [
        (3, Depth.TRUE, "33"),
        ((128, 128, 128), Depth.INDEXED, "38;5;244"),
        ((95, 135, 175), Depth.INDEXED, "38;5;67"),
        ((215, 119, 87), Depth.BASIC, "31"),
        ((130, 130, 130), Depth.BASIC, "90"),
        (9, Depth.NONE, ""),
    ],
)
def test_nearest_colours(colour, depth, codes):
    assert colour_sgr(colour, depth, background=False) == codes


def test_a_link_is_closed_and_holds_no_control():
    output = painted("\x1b]8;id=1:x=\x01;http://a/é \x9c\x08\x07x", width=1)
    assert output == "\x1b[m\x1b]8;id=1;http://a/%C3%A9%20%C2%9C%08\x1b\\x\x1b]8;;\x1b\\"
