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
