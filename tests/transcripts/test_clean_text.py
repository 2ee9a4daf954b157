import json
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck.transcripts.clean_text import LONGEST_LINE, CleanText

CASES = [
    ("one\r\n\r\n\x1b[1;31mtwo\x1b[m 漢\r\n", ["one", "", "two 漢"]),
    ("10%\r50%\r100%\r\n", ["100%"]),
    ("a long line\rshort\x1b[K\r\n", ["short"]),
    ("$ lx\b \bs\a\r\n", ["$ ls"]),
    ("$ cat\b\b\x1b[P\x1b[@u\r\n", ["$ cut"]),
    ("a\r\n\x1b[?1049h\x1b[Hvim\r\n\x1b[?1049lb", ["a", "b"]),
    ("\x1b]0;title\x07\x1b]8;;url\x1b\\link\x1b]8;;\x1b\\\x1bPq#0\x1b\\\x1b(B\x1b=", ["link"]),
    ("\x1b]0;never ended\x1b[?25lshown", ["shown"]),
    ("kept\r\na 1\r\nb 1\r\n\x1b[2A\x1b[2Ka 2\r\n\x1b[2Kb 2\r\n", ["kept", "a 2", "b 2"]),
    ("before\r\n\x1b[H\x1b[2Jafter", ["before", "after"]),
    ("a\x1b[3Cb\x1b[2Gc", ["ac  b"]),
    ("kept\r\n" + "x" * 25 + "\x1b[A\r\x1b[Jnew", ["kept", "new"]),
    ("%" + " " * 19 + "\r \r$ ls", ["$ ls"]),
    ("".join(f"{n}\r\n" for n in range(300)), [str(n) for n in range(300)]),
]


@pytest.mark.parametrize(("raw", "lines"), CASES, ids=range(len(CASES)))
@pytest.mark.parametrize("piece", [1, 3, 10_000])
def test_lines_are_the_same_however_the_output_is_cut(raw, lines, piece):
    data, text, found = raw.encode(), CleanText(columns=20), []
    for start in range(0, len(data), piece):
        found += text.feed(data[start : start + piece])
        if start < 100:
            text = CleanText(**json.loads(json.dumps(asdict(text))))
    assert found + text.finish() == lines


@given(st.lists(st.binary(max_size=4) | st.sampled_from([c[0].encode()[:40] for c in CASES])))
def test_no_control_character_gets_through(pieces):
    text = CleanText(columns=7)
    lines = [line for piece in pieces for line in text.feed(piece)] + text.finish()
    assert not any(character < " " for line in lines for character in line.replace("\t", ""))


@pytest.mark.parametrize("start", [b"", b"\x1b]52;"])
def test_endless_output_keeps_the_state_small(start):
    text = CleanText()
    text.feed(start)
    for _ in range(100):
        text.feed(b"x" * 10_000)
    assert len(repr(text)) < 2 * LONGEST_LINE
