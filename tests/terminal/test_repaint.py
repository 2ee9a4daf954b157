import pytest

from termdeck.terminal.emulator import Terminal
from termdeck.terminal.repaint import repaint

OUTPUTS = {
    "styles": "a\x1b[1;38;2;1;2;3mb\x1b]8;;file:///a\x1b\\c\x1b]8;;\x1b\\\x1b[44m\x1b[K\r\nd\x1b[mé",
    "wrapping": "0123456789abcdefgh漢字xyz\r\n1\r\n2\r\n3\r\n0123456789!",
    "second screen": "shell\x1b[31m\x1b[?1049h\x1b[>1u\x1b[2;3Hvim\x1b[?25l\x1b[?1049lback",
    "margins": "top\x1b[2;3r\x1b[?6h\x1b[2;1Ha\nb\nc\x1b7\x1b[Hd\x1b8e\x1b[?6l\x1b[rf",
    "modes": "\x1b[?1;1002;1006;2004h\x1b=\x1b[4hab\rc\x1b[?7l0123456789ab\x1b[5 q\x1b[>4;2m",
    "tabs and lines": "\x1b[3g\x1b[4G\x1bH\r\tx\x1b)0\x0elqk\x0fq\x1b]2;title\x07\x1b[?2026hz",
}


def state(terminal):
    rows = terminal.text_rows()
    now = terminal.snapshot()
    pairs = (zip(row.cells, row.styles, strict=True) for row in now.rows)
    styles = [[(x, *cell) for x, cell in enumerate(row) if cell != (" ", "")] for row in pairs]
    return rows, styles, now.settings._replace(first_line=0, held_cursor=None)


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_terminal_that_joins_at_any_byte_ends_up_the_same(name):
    data = OUTPUTS[name].encode()
    for cut in range(len(data) + 1):
        original, joiner = Terminal(10, 4), Terminal(10, 4)
        original.feed(data[:cut])
        joiner.feed(b"\x1b[?1049h\x1b[7mleft over\x1b[")
        joiner.feed(repaint(original))
        assert state(joiner) == state(original), cut
        for terminal in (original, joiner):
            terminal.feed(data[cut:])
        assert state(joiner) == state(original), cut
