"""Replies to queries, and everything else that output asks for."""

import base64

import pytest

from termdeck import __version__
from termdeck.terminal.colours import OuterColours
from termdeck.terminal.effects import (
    Bell,
    Clipboard,
    Directory,
    Notice,
    ProgramReport,
    ProgressBar,
    PromptMark,
    QueryReply,
    Title,
)
from termdeck.terminal.emulator import Terminal
from tests.terminal.samples import RECORDINGS, recording

STATUS_REPLY = "]7501;?:states=idle,working,done,blocked,error:kinds=permission,question,auth^\\"


def effects(text):
    """`^` stands for ESC."""
    terminal = Terminal(20, 5)
    terminal.colours = OuterColours((255, 0, 16), (0, 0, 1), palette={1: (1, 2, 3)})
    terminal.cell_size = (8, 16)
    return terminal.feed(text.replace("^", "\x1b").encode())


def coded(text):
    return base64.b64encode(text.encode()).decode()


@pytest.mark.parametrize(
    ("query", "reply"),
    [
        ("^]7501;?\a^[c", f"^{STATUS_REPLY}^[?62;22;52c"),
        ("^[>c^[5n", "^[>1;277;0c^[0n"),
        ("^[>0q", f"^P>|termdeck {__version__}^\\"),
        ("^[2;3H^[6n^[?6n", "^[2;3R^[?2;3R"),
        ("x" * 20 + "^[6n", "^[1;20R"),
        ("^[3;4r^[?6h^[6n", "^[1;1R"),
        ("^[?2026$p^[?2004h^[?2004$p^[4$p", "^[?2026;2$y^[?2004;1$y^[4;2$y"),
        ("^[?1016$p^[?2031$p^[?2027$p^[800$p", "^[?1016;0$y^[?2031;0$y^[?2027;3$y^[800;0$y"),
        ("^[?u^[>7u^[?u^[=8;2u^[?u^[<9u^[?u", "^[?0u^[?5u^[?13u^[?0u"),
        ("^[>1u^[?1049h^[?u^[?1049l^[?u", "^[?0u^[?1u"),
        ("^[>4;2m^[?4m^[>4m^[?4m", "^[>4;2m^[>4;0m"),
        ("^]10;?\a^]11;?^\\", "^]10;rgb:ffff/0000/1010\a^]11;rgb:0000/0000/0101^\\"),
        ("^]4;1;?;196;?;999;?\a", "^]4;1;rgb:0101/0202/0303\a^]4;196;rgb:ffff/0000/0000\a"),
        ("^[?996n", "^[?997;1n"),
        ("^[18t^[16t^[14t", "^[8;5;20t^[6;16;8t^[4;80;160t"),
        ("^[4:3m^P$qm^\\^P$qx^\\", "^P1$r0;4:3m^\\^P0$r^\\"),
        ("^P+q5463;6e6f;rm -rf^\\", "^P1+r5463^\\^P0+r6e6f^\\^P0+r^\\"),
        ("^]52;c;?\a^[21t^_Gi=1,a=q;AAAA^\\^]99;i=1:p=?;^\\", ""),
    ],
)
def test_replies(query, reply):
    assert b"".join(each.data for each in effects(query)) == reply.replace("^", "\x1b").encode()


def test_colours_that_are_not_known_are_not_made_up():
    assert Terminal(9, 9).feed(b"\x1b]11;?\a\x1b[16t\x1b[?996n") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\a^]2;a\u202e\x01b\a", [Bell(), Title("ab")]),
        ("^]0;a\a^[22t^]0;b\a^[23t", [Title("a"), Title("b"), Title("a")]),
        ("^]0;cancelled\x18", []),
        (f"^]52;c;{coded('é 1')}\a^]52;c;*\a", [Clipboard("é 1")]),
        ("^]7;file://host/a%20b\a^]7;file:///a%1bb\a^]7;nonsense\a", [Directory("/a b")]),
        ("^]9;hi\a^]9;1;50\a^]777;notify;a;b;c\a", [Notice("hi"), Notice("a: b;c")]),
        ("^]9;4;1;50\a^]9;4;3\a^]9;4;0;\a", [*map(ProgressBar, (True, True, False))]),
        ("^]133;A\a^]133;D;0\a", [PromptMark("A"), PromptMark("D")]),
        (
            f"^]7501;state=blocked:kind=auth:id=a/b:app=x:title={coded('T')}:msg={coded('é')}:z=1\a",
            [ProgramReport("blocked", "auth", "a/b", "x", "T", "é")],
        ),
        (
            "^]7501;state=done:kind=auth\a^]7501;state=clear^\\",
            [ProgramReport("done"), ProgramReport("clear")],
        ),
    ],
)
def test_effects(text, expected):
    assert effects(text) == expected


@pytest.mark.parametrize(
    "report",
    [
        "state=asleep",
        "app=x",
        "state=done:msg=*",
        "state=done:msg=/w==",
        "state=done:msg=" + coded("a\x1b[2J"),
        "state=done:msg=" + coded("a" * 2049),
        "state=done:title=" + coded("a" * 193),
        "state=done:other=" + "a" * 4096,
        "state=done:app=a\x01",
    ],
    ids=lambda report: report[:24],
)
def test_an_invalid_status_is_dropped_whole(report):
    assert effects(f"^]7501;{report}\a") == []


def test_every_status_that_an_agent_sent_is_valid():
    total = 0
    for path in RECORDINGS:
        columns, lines, output = recording(path)
        terminal = Terminal(columns, lines)
        found = sum(
            isinstance(each, ProgramReport) for piece in output for each in terminal.feed(piece)
        )
        assert found == b"".join(output).count(b"\x1b]7501;state="), path.name
        total += found
    assert total > 50


def test_a_flood_of_effects_is_thinned_and_crowds_out_nothing():
    found = effects("^]7501;state=done\a^[5n" + "".join(f"\a^]0;{n}\a" for n in range(5000)))
    assert found[:2] == [ProgramReport("done"), QueryReply(b"\x1b[0n")]
    assert found[-2:] == [Bell(), Title("4999")] and len(found) < 50
