"""Output that is broken or huge leaves a small terminal, and `reset` recovers it."""

import random

import pytest

from termdeck.terminal.emulator import Terminal
from termdeck.terminal.sequences import LONGEST_STRING
from termdeck.terminal.snapshot import encode_snapshot

BILLIONS = b"".join(b"x\x1b[1000000000%c" % final for final in range(0x40, 0x7F))
OUTPUT = {
    "garbage": lambda: random.Random(1).randbytes(400_000),
    "open OSC": lambda: b"\x1b]52;c;" + b"A" * (3 * LONGEST_STRING),
    "open DCS": lambda: b"\x1bP" + b"line\a\r\n" * LONGEST_STRING,
    "open CSI": lambda: b"\x1b[" + b"1;" * 2_000_000,
    "billions": lambda: BILLIONS + BILLIONS.replace(b"0" * 9, b"9" * 200),
    "colours": lambda: b"".join(b"\x1b[38;2;%d;%d;7mx" % divmod(n, 256) for n in range(30_000)),
    "one line": lambda: b"0123456789" * 400_000,
    "one cell": lambda: ("e" + "\u0301" * 100_000).encode(),
    "stacks": lambda: b"\x1b[>1u\x1b[22t\x1b7" * 10_000,
    "modes": lambda: b"".join(b"\x1b[?%dh" % number for number in range(20_000)),
    "links": lambda: b"".join(b"\x1b]8;;%d%s\ax" % (n, b"a" * 3000) for n in range(1000)),
}


@pytest.mark.parametrize("name", OUTPUT)
def test_state_stays_small_and_reset_recovers(name):
    terminal, data = Terminal(80, 24, scrollback=100), OUTPUT[name]()
    for at in range(0, len(data), 65_536):
        terminal.feed(data[at : at + 65_536])
    snapshot = terminal.snapshot()
    assert len(snapshot.pending) <= LONGEST_STRING + 65_536
    assert len(encode_snapshot(snapshot._replace(pending=b"", backlog=b""))) < 100_000
    assert len(snapshot.backlog) <= 131_072 and len(repr(snapshot.settings)) < 2000
    assert max(len(row.text) for row in terminal.rows()) < 80 * 32
    terminal.feed(b"\x1bcok")
    assert terminal.rows()[0] == ("ok", ("o", "k"), ("", ""), False, False)
    assert terminal.text_rows()[1:] == [""] * 23 and terminal.shown_cursor() == (2, 0)


def test_a_string_past_the_limit_is_dropped_whole():
    terminal = Terminal(10, 1)
    assert terminal.feed(b"\x1b]52;c;" + b"A" * (2 * LONGEST_STRING) + b"\aafter") == []
    assert terminal.text_rows() == ["after"]
    (copied,) = terminal.feed(b"\x1b]52;c;" + b"YWJj" * 300_000 + b"\a")
    assert copied.text == "abc" * 300_000


def test_the_scrollback_has_a_limit_in_bytes():
    terminal = Terminal(80, 24, scrollback=2000)
    for _ in range(40):
        terminal.feed((b"\x1b[0m" * 500 + b"x\r\n") * 50)
    assert 1_000_000 < sum(len(block.data) for block in terminal.snapshot().blocks) <= 1_600_000


def test_a_string_that_never_ends_freezes_nothing_after_an_escape():
    terminal = Terminal(10, 2)
    terminal.feed(b"\x1b]0;title")
    terminal.feed(b"\x1b[m$ ")
    assert terminal.text_rows() == ["$", ""]


@pytest.mark.parametrize("cut", range(5))
def test_ctrl_c_in_mid_sequence_does_not_swallow_the_prompt(cut):
    terminal, data = Terminal(10, 2), b"a\x1b^C\r\n$"
    terminal.feed(data[:cut])
    terminal.feed(data[cut:])
    assert terminal.text_rows() == ["aC", "$"]
