"""Text and cursor, as both tmux and xterm.js have them."""

import json
import unicodedata
from pathlib import Path

import pyte
import pytest

from termdeck.terminal.emulator import Terminal

CASES = [
    json.loads(line)
    for line in (Path(__file__).parents[1] / "data/terminal/cases.jsonl").read_bytes().splitlines()
]


def composed(rows):
    return [unicodedata.normalize("NFC", row) for row in rows]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case_under_any_split(case):
    data = case["input"].encode()
    splits = [[data[:at], data[at:]] for at in range(len(data))]
    for pieces in [*splits, [bytes([byte]) for byte in data]]:
        terminal = Terminal(case["cols"], case["rows"])
        for piece in pieces:
            terminal.feed(piece)
        assert composed(terminal.text_rows()) == composed(case["screen"]), pieces
        assert [terminal.screen.cursor.x, terminal.screen.cursor.y] == case["cursor"], pieces


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("carriage_return", []),
        *((name, [n]) for name in ("cursor_forward", "cursor_to_column") for n in (0, 1, 3, 6, 9)),
    ],
)
def test_what_is_ours_only_for_speed_does_what_pytes_does(name, arguments):
    for text in (b"", b"abc", b"abcde", b"abcdef"):
        ours, theirs = Terminal(6, 2), Terminal(6, 2)
        ours.feed(text)
        theirs.feed(text)
        getattr(ours.screen, name)(*arguments)
        getattr(pyte.Screen, name)(theirs.screen, *arguments)
        assert ours.screen.cursor.x == theirs.screen.cursor.x


def test_backspaces_in_a_flood_are_parsed_once():
    """pyte's backspace reads `cursor`, which must not parse the backlog from within."""
    terminal = Terminal(20, 3)
    terminal.feed(b"".join(b"x\b%d\r\n" % number for number in range(5000)))
    numbers = range(terminal.first_line, terminal.top_line + 2)
    assert [terminal.line(number).text for number in numbers] == list(map(str, range(5000)))


def test_the_screen_keeps_pytes_interface():
    screen = Terminal(6, 2).screen
    assert isinstance(screen, pyte.Screen)
    assert screen.dirty == {0, 1}
    screen.dirty.clear()
    pyte.Stream(screen).feed("\x1b[2;2H\x1b[1;31;48;5;196ma日\x1b]2;name\x07\x1b[?25l")
    assert screen.display == ["      ", " a日  "]
    assert screen.dirty == {1}
    assert screen.buffer[1][1] == pyte.screens.Char("a", "red", "ff0000", bold=True)
    assert screen.buffer[0][5] == screen.default_char
    assert (screen.cursor.x, screen.cursor.hidden, screen.cursor.attrs.fg) == (4, True, "red")
    assert screen.title == "name"
    assert pyte.modes.DECAWM in screen.mode
