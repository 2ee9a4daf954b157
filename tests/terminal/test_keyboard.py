import pytest

from termdeck.core.keys import NAMED_KEYS
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.events import Focus, Mouse, Paste
from termdeck.terminal.input import InputDecoder
from termdeck.terminal.keyboard import encode_input, key_named

KITTY, LEVEL_1, LEVEL_2 = "^[>1u", "^[>4;1m", "^[>4;2m"


def sent(event, asked=""):
    """`^` stands for ESC."""
    terminal = Terminal(300, 50)
    terminal.feed(asked.replace("^", "\x1b").encode())
    return encode_input(event, terminal.screen).decode(errors="replace").replace("\x1b", "^")


@pytest.mark.parametrize(
    ("name", "legacy", "level_1", "level_2", "kitty"),
    [
        ("é", "é", "é", "é", "é"),
        ("N", "N", "N", "N", "N"),
        ("enter", "\r", "\r", "\r", "\r"),
        ("shift+enter", "\r", "^[27;2;13~", "^[27;2;13~", "^[13;2u"),
        ("alt+enter", "^\r", "^\r", "^[27;3;13~", "^[13;3u"),
        ("esc", "^", "^", "^", "^[27u"),
        ("ctrl+c", "\x03", "\x03", "^[27;5;99~", "^[99;5u"),
        ("ctrl+shift+c", "\x03", "\x03", "^[27;6;67~", "^[99;6u"),
        ("ctrl+space", "\0", "\0", "^[27;5;32~", "^[32;5u"),
        ("ctrl+/", "\x1f", "\x1f", "^[27;5;47~", "^[47;5u"),
        ("ctrl+1", "1", "^[27;5;49~", "^[27;5;49~", "^[49;5u"),
        ("alt+N", "^N", "^N", "^[27;4;78~", "^[110;4u"),
        ("ctrl+alt+h", "^\b", "^\b", "^[27;7;104~", "^[104;7u"),
        ("ctrl+backspace", "\b", "\b", "^[27;5;127~", "^[127;5u"),
        ("shift+tab", "^[Z", "^[Z", "^[Z", "^[9;2u"),
        ("super+k", "", "^[27;9;107~", "^[27;9;107~", "^[107;9u"),
        ("up", "^[A", "^[A", "^[A", "^[A"),
        ("ctrl+delete", "^[3;5~", "^[3;5~", "^[3;5~", "^[3;5~"),
        ("f3", "^OR", "^OR", "^OR", "^[13~"),
        ("f13", "^[1;2P", "^[1;2P", "^[1;2P", "^[57376u"),
    ],
)
def test_keys_as_the_program_asked(name, legacy, level_1, level_2, kitty):
    forms = [sent(key_named(name), asked) for asked in ("", LEVEL_1, LEVEL_2, KITTY)]
    assert forms == [legacy, level_1, level_2, kitty]


def test_kittys_further_flags():
    assert sent(key_named("N"), "^[>29u") == "^[110:78;2;78u"
    assert sent(key_named("a"), "^[>24u") == "^[97;;97u"
    assert sent(key_named("enter"), "^[>8u") == "^[13u"
    (key,) = InputDecoder().feed(b"\x1b[53:37;4u")
    assert (sent(key, "^[>5u"), sent(key)) == ("^[53:37;4u", "^%")


def test_application_cursor_and_keypad():
    assert sent(key_named("home"), "^[?1h") == "^OH"
    assert sent(key_named("shift+up"), "^[?1h") == "^[1;2A"
    five, enter = InputDecoder().feed(b"\x1bOu\x1bOM")
    assert (sent(five), sent(enter), sent(five, "^="), sent(enter, "^=")) == (
        "5",
        "\r",
        "^Ou",
        "^OM",
    )


@pytest.mark.parametrize("modifiers", ["", "alt+", "ctrl+shift+"])
def test_every_key_survives_the_kitty_protocol(modifiers):
    for name in (*NAMED_KEYS, "a", "é", "/"):
        key = key_named(modifiers + name)
        assert InputDecoder().feed(sent(key, KITTY).replace("^", "\x1b").encode()) == [key]


@pytest.mark.parametrize(
    ("event", "asked", "expected"),
    [
        (Mouse("press", 1, 2, 3), "", ""),
        (Mouse("press", 1, 2, 3), "^[?1000h", "^[M #$"),
        (Mouse("release", 3, 2, 3), "^[?1000h", "^[M##$"),
        (Mouse("release", 3, 2, 3), "^[?9h", ""),
        (Mouse("press", 1, 250, 3), "^[?1000h", ""),
        (Mouse("press", 1, 250, 3), "^[?1000;1005h", "^[M ě$"),
        (Mouse("release", 3, 250, 3), "^[?1000;1006h", "^[<2;251;4m"),
        (Mouse("drag", 1, 0, 0), "^[?1000;1006h", ""),
        (Mouse("drag", 1, -4, 99), "^[?1002;1006h", "^[<32;1;50M"),
        (Mouse("move", 0, 0, 0), "^[?1002;1006h", ""),
        (Mouse("move", 0, 0, 0), "^[?1003;1006h", "^[<35;1;1M"),
        (Mouse("scroll", 5, 0, 0, frozenset({"ctrl"})), "^[?1000;1006h", "^[<81;1;1M"),
        (Mouse("scroll", 4, 0, 0), "", ""),
        (Mouse("scroll", 4, 0, 0), "^[?1049;1h", "^OA" * 3),
        (Mouse("scroll", 4, 0, 0), "^[?1049h^[?1007l", ""),
        (Focus(True), "", ""),
        (Focus(False), "^[?1004h", "^[O"),
        (Paste(b"a\r\nb\n"), "", "a\rb\r"),
        (Paste(b"a\nb"), "^[?2004h", "^[200~a\nb^[201~"),
        (Paste(b"\x1b[20\x1b[201~1~\xc2\x9b201~"), "^[?2004h", "^[200~^[20␛[201~1~␛[201~^[201~"),
    ],
)
def test_mouse_focus_and_paste(event, asked, expected):
    assert sent(event, asked) == expected
