import random

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from termdeck.core.keys import MODIFIERS, NAMED_KEYS, normalise_key
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.events import ColourReport, Focus, Key, Mouse, Paste
from termdeck.terminal.input import PASTE_LIMIT, InputDecoder
from termdeck.terminal.keyboard import encode_input
from termdeck.terminal.keycodes import make_key
from tests.harness.fuzzing import seeded_cases
from tests.terminal.samples import pieces


def decoded(*reads):
    decoder = InputDecoder()
    return [event for data in reads for event in decoder.feed(data)] + decoder.flush()


def both_ways(text):
    """`^` stands for ESC. The events must not depend on how the bytes are split."""
    data = text.replace("^", "\x1b").encode()
    events = decoded(data)
    assert decoded(*(bytes([byte]) for byte in data)) == events
    return events


KEYS = {
    "ctrl+space": ["\0", "^[32;5u", "^[27;5;32~", "^[32;133u"],
    "ctrl+\\": ["\x1c", "^[92;5u", "^[27;5;92~"],
    "ctrl+c": ["\x03", "^[99;5u", "^[99;69u", "^[1089::99;5u", "^[99;5:2u"],
    "ctrl+shift+c": ["^[99:67;6u", "^[27;6;67~"],
    "shift+enter": ["^[13;2u", "^[27;2;13~"],
    "enter": ["\r", "^OM", "^[57414u"],
    "alt+enter": ["^\r", "^[13;3u"],
    "ctrl+j": ["\n"],
    "esc": ["^", "^[27u", "^[27;129u"],
    "backspace": ["\x7f", "^[127u"],
    "shift+tab": ["^[Z", "^[9;2u", "^[27;2;9~"],
    "N": ["N", "^[27;2;78~", "^[110:78;2u", "^[78;2u"],
    "%": ["%", "^[27;2;37~", "^[53:37;2u"],
    "alt+N": ["^N", "^[110:78;4u"],
    "alt+é": ["^é"],
    "alt+[": ["^["],
    "alt+O": ["^O"],
    "alt+]": ["^]"],
    "語": ["語"],
    "up": ["^[A", "^OA", "^[1;129A"],
    "alt+left": ["^[1;3D"],
    "ctrl+up": ["^Oa", "^[1;5A"],
    "home": ["^[H", "^OH", "^[1~", "^[7~"],
    "shift+delete": ["^[3;2~", "^[3$"],
    "f1": ["^OP", "^[P", "^[11~", "^[[A"],
    "f12": ["^[24~"],
    "super+k": ["^[107;9u"],
}


@pytest.mark.parametrize(("name", "forms"), KEYS.items())
def test_a_key_has_one_name_under_every_protocol(name, forms):
    text = name if len(name) == 1 else ""
    assert [both_ways(form) for form in forms] == [[Key(name, text)]] * len(forms)


@pytest.mark.parametrize(
    ("text", "events"),
    [
        ("^^[<0;3;4M", [Key("esc"), Mouse("press", 1, 2, 3)]),
        ("^[<2;1;1m^[<32;300;9M", [Mouse("release", 3, 0, 0), Mouse("drag", 1, 299, 8)]),
        ("^[<35;2;2M^[<67;1;1M", [Mouse("move", 0, 1, 1), Mouse("scroll", 7, 0, 0)]),
        ("^[<81;1;1M", [Mouse("scroll", 5, 0, 0, frozenset({"ctrl"}))]),
        ("^[M !#", [Mouse("press", 1, 0, 2)]),
        ("^[I^[O", [Focus(True), Focus(False)]),
        ("^]11;rgb:ffff/80/0^\\", [ColourReport("background", (255, 128, 0))]),
        ("^]4;12;rgb:0101/0202/0303\a", [ColourReport(12, (1, 2, 3))]),
        ("^[?62;22c^[?1u^[12;40R^P>|tmux 3^\\^[?2026;2$y^[97;1:3u^[57441;2u ", [Key("space", " ")]),
        ("^[200~a\0^[A\r^[201~b", [Paste(b"a\0\x1b[A\r"), Key("b", "b")]),
        ("^[200~a^[201~^[200~b^[201~", [Paste(b"a"), Paste(b"b")]),
        ("^^", [Key("esc"), Key("esc")]),
    ],
)
def test_events(text, events):
    assert both_ways(text) == events


def test_an_end_mark_inside_a_paste_stays_text():
    assert decoded(b"\x1b[200~a\x1b[201~\0x\x1b[201~") == [Paste(b"a\x1b[201~\0x")]


def test_only_what_may_be_a_key_is_pending():
    for data, pending in (b"\x1b", True), (b"\x1b[<0;1", False), (b"\x1b[200~a\x1b", False):
        decoder = InputDecoder()
        assert decoder.feed(data) == [] and decoder.pending == pending
        assert decoder.flush() == ([Key("esc")] if pending else [])
        assert not decoder.pending


def test_a_large_paste_comes_whole_and_a_larger_one_is_refused():
    block = b"0123456\n" * 8192
    assert decoded(b"\x1b[200~", *[block] * 80, b"\x1b[201~") == [Paste(block * 80)]
    too_many = [block] * (PASTE_LIMIT // len(block) + 1)
    events = decoded(b"\x1b[200~", *too_many, b"\x1b[201~a")
    assert events == [Paste(b"", refused=True), Key("a", "a")]


@pytest.mark.parametrize(
    ("silence", "later", "events"),
    [
        (9, b"\x03", [Paste(b"a long line\r"), Key("ctrl+c")]),
        (1, b"\x03", []),
        (9, b"more, on a link that stalled\r", []),
        (9, b"b\r\x1b[201~", [Paste(b"a long line\rb\r")]),
    ],
)
def test_a_paste_that_lost_its_end_gives_the_keyboard_back(silence, later, events):
    now = 100
    decoder = InputDecoder(lambda: now)
    assert decoder.feed(b"\x1b[200~a long line\r") == []
    now += silence
    assert decoder.feed(later) == events


GARBAGE = [
    *(b"\x1b", b"\x1b[", b"\x1b[", b"\x1b[", b"\x1bO", b"\x1b]", b"\x1bP", b"\x1b\\", b"\x1b[M"),
    *(b"27", b"9" * 9, b"57376", b"57398", b"57414", b"223", b"304", b"55296", b"1114111"),
    *(b"11;rgb:", b"4;", b"ff/", b"\a", "İß語".encode(), b"\xe6"),
    *(bytes([byte]) for byte in b"1235679;;;:<uuu~mMAZ$^+-"),
]


@seeded_cases(20)
def test_garbage_gives_the_same_events_however_split_and_they_can_be_passed_on(seed):
    rng = random.Random(seed)
    data = b"".join(rng.choice([*GARBAGE, rng.randbytes(2)]) for _ in range(3000))
    terminal = Terminal(9, 9)
    terminal.feed(rng.choice([b"", b"\x1b[>31u", b"\x1b[>4;2m"]) + b"\x1b[?1003h\x1b=")
    events = decoded(*pieces(rng, data, 40))
    assert len(events) > 100 and events == decoded(data)
    for event in events:
        assert isinstance(encode_input(event, terminal.screen), bytes)
        if isinstance(event, Key) and event.name.isprintable():
            assert normalise_key(event.name) == event.name


@pytest.mark.fuzz
@given(
    key=st.sampled_from(NAMED_KEYS) | st.characters(categories=["L", "N", "P", "S"]),
    held=st.sets(st.sampled_from(MODIFIERS)),
    flags=st.sampled_from([5, 13, 29]),
)
def test_a_key_passes_unchanged_through_a_nested_termdeck(key, held, flags):
    assume("shift" not in held or key in NAMED_KEYS or key.isascii())
    sent = make_key(key, held)
    terminal = Terminal(9, 9)
    terminal.feed(b"\x1b[>%du" % flags)
    (received,) = decoded(encode_input(sent, terminal.screen))
    assert (received.text or received) == (sent.text or sent)
