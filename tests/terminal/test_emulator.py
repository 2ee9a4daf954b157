"""Scrollback, reflow, synchronized output, widths, styles and restarts."""

import pytest
from wcwidth import wcswidth

from termdeck.core.errors import TermdeckError
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.rows import highlighted
from termdeck.terminal.snapshot import encode_snapshot, restore_terminal
from tests.terminal.samples import all_rows


def fed(text, columns=10, lines=3, scrollback=10_000):
    terminal = Terminal(columns, lines, scrollback)
    terminal.feed(text.encode())
    return terminal


def everything(terminal):
    return [terminal.text(row) for row in all_rows(terminal)]


def shown(terminal):
    return [terminal.text(row) for row in terminal.rows()]


def numbered(start, stop):
    return "".join(f"line {number}\r\n" for number in range(start, stop))


@pytest.mark.parametrize("batch", [7, 3000])
def test_a_line_keeps_its_number_until_it_is_dropped(batch):
    terminal = Terminal(12, 3, scrollback=5000)
    for start in range(0, 9000, batch):
        terminal.feed(numbered(start, start + batch).encode())
        for number in terminal.first_line, terminal.top_line - 1, terminal.top_line + 1:
            assert terminal.text(terminal.line(number)) == f"line {number}"
    assert terminal.top_line - terminal.first_line == 5000
    assert terminal.text(terminal.line(terminal.first_line - 1)) == ""
    assert terminal.text(terminal.line(terminal.top_line + 99)) == ""


def test_only_a_region_at_the_top_feeds_the_scrollback():
    assert everything(fed("a\r\nb\r\nc\x1b[1;2r\x1b[2H\nx\x1b[S")) == ["a", "b", "x", "", "c"]
    assert everything(fed("a\r\nb\r\nc\x1b[2;3r\x1b[3H\nx")) == ["a", "c", "x"]


def test_the_alternate_screen_has_no_scrollback():
    terminal = fed(numbered(0, 5) + "\x1b[?1049h" + "alt\r\n" * 9000)
    assert everything(terminal) == ["alt", "alt", ""]
    terminal.feed(b"\x1b[?1049l")
    assert everything(terminal) == [*numbered(0, 5).splitlines(), ""]


def test_clearing_the_scrollback_keeps_line_numbers():
    terminal = fed(numbered(0, 200))
    top = terminal.top_line
    terminal.feed(b"\x1b[3J")
    assert terminal.first_line == terminal.top_line == top


def test_lines_reflow_with_their_styles_and_the_cursor():
    terminal = fed("\x1b[31m0123456789ab\x1b[mc\r\n$ ", lines=5)
    terminal.resize(5, 5)
    assert shown(terminal) == ["01234", "56789", "abc", "$", ""]
    assert [row.wrapped for row in terminal.rows()] == [True, True, False, False, False]
    assert terminal.rows()[2].styles == ("31", "31", "")
    assert terminal.shown_cursor() == (2, 3)
    terminal.resize(20, 5)
    assert shown(terminal)[:2] == ["0123456789abc", "$"]
    assert terminal.shown_cursor() == (2, 1)


def test_wide_characters_reflow_whole():
    terminal = fed("a日本語の端末x", columns=6, lines=4)
    assert shown(terminal) == ["a日本", "語の端", "末x", ""]
    terminal.resize(20, 4)
    assert shown(terminal)[0] == "a日本語の端末x"


def test_a_coloured_background_adds_no_rows_when_narrowed():
    terminal = fed("\x1b[44mab\x1b[K\x1b[m\r\ncd")
    terminal.resize(4, 3)
    assert shown(terminal) == ["ab", "cd", ""]
    assert terminal.rows()[0].styles == ("44",) * 4


@pytest.mark.parametrize("count", [300, 2000])
def test_squeezing_to_one_cell_and_back_loses_nothing(count):
    terminal = fed("".join(f"{n} 語 {'x' * (n % 50)}.\r\n" for n in range(count)) + "$ ", 40, 10)
    before, cursor = all_rows(terminal), terminal.shown_cursor()
    for size in (17, 4), (1, 1), (2, 30), (90, 3), (40, 10):
        terminal.resize(*size)
    assert all_rows(terminal) == before
    assert terminal.shown_cursor() == cursor


def test_a_taller_screen_takes_rows_back_unless_it_was_cleared():
    terminal = fed(numbered(0, 5) + "$")
    terminal.resize(10, 5)
    assert shown(terminal) == ["line 1", "line 2", "line 3", "line 4", "$"]
    terminal.feed(b"\x1b[H\x1b[2J$")
    terminal.resize(12, 6)
    assert shown(terminal) == ["$", "", "", "", "", ""]


@pytest.mark.parametrize("mode", [47, 1049])
def test_the_main_screen_reflows_under_the_alternate_one(mode):
    terminal = fed(f"0123456789ab\r\n$ \x1b[?{mode}h\x1b[Habcd日")
    terminal.resize(5, 3)
    assert shown(terminal) == ["abcd", "", ""]
    terminal.feed(f"\x1b[?{mode}l".encode())
    assert everything(terminal) == ["01234", "56789", "ab", "$"]
    assert terminal.shown_cursor() == (2, 2) or mode == 47


def test_half_a_frame_is_never_shown():
    terminal = fed("one\x1b[?2026h\x1b[?25l\rtw")
    assert (shown(terminal)[0], terminal.shown_cursor()) == ("one", (3, 0))
    assert terminal.screen.held and terminal.text_rows()[0] == "twe"
    terminal.feed(b"o\x1b[?2026l\x1b[?2026h\rthr\x1b[?2026h")
    assert (shown(terminal)[0], terminal.shown_cursor()) == ("two", None)
    terminal.resize(2, 1)
    assert shown(terminal) == ["tw"]
    terminal.resize(10, 3)
    terminal.end_synchronized()
    assert shown(terminal)[0] == "thr" and not terminal.screen.held


@pytest.mark.parametrize(
    "cluster", ["❤\ufe0f", "👨\u200d👩\u200d👧", "🇩🇪", "👍🏽", "1\ufe0f\u20e3", "का"]
)
def test_a_cluster_takes_two_cells_as_in_wcwidth(cluster):
    assert wcswidth(cluster) == 2
    assert list(fed(f"{cluster}{cluster}x").rows()[0].cells) == [cluster, "", cluster, "", "x"]
    assert shown(fed(f"012345678{cluster}"))[:2] == ["012345678", cluster]


def test_repeating_a_wide_character_from_its_right_half():
    assert list(fed("語\b\x1b[2b").rows()[0].cells) == [" ", "語", "", "語", ""]


def test_marks_that_reorder_a_line_are_dropped():
    assert shown(fed("a\u202eb\x9bc"))[0] == "abc"


@pytest.mark.parametrize(
    ("sequence", "style"),
    [
        ("1;2;3;9", "1;2;3;9"),
        ("1;2;22", ""),
        ("38;2;1;2;3;48:2::4:5:6", "38;2;1;2;3;48;2;4;5;6"),
        ("38:2:1:2:3", "38;2;1;2;3"),
        ("38;5;9;48;5;200", "91;48;5;200"),
        ("4:3;58;2;255;0;0", "4:3;58:2::255:0:0"),
        ("4:3;58:5:1;4:0;59", ""),
        ("31;;42", "42"),
        (">4;2", ""),
    ],
)
def test_styles(sequence, style):
    assert fed(f"\x1b[{sequence}mx").rows()[0].styles == (style,)


def test_erasing_leaves_only_the_background():
    assert fed("ab\x1b[1;31;44m\x1b[K", columns=4).rows()[0].styles == ("", "", "44", "44")


def test_modes_are_readable():
    screen = fed("\x1b[5 q\x1b[?1000;1003;2004;1049h").screen
    assert (screen.cursor_shape, screen.mouse_tracking) == (5, 1003)
    assert screen.bracketed_paste and screen.alternate


def test_highlighting_takes_whole_characters_and_pads():
    terminal = fed("a日\x1b[7mb")
    row = highlighted(terminal.rows()[0], 2, 6)
    assert row.styles == ("", "7", "7", "", "7", "7")
    assert terminal.text(row) == "a日b"
    assert len({row, terminal.rows()[0], terminal.rows()[0]}) == 2


def test_restart_keeps_the_output_above_a_divider():
    terminal = fed("old\r\nmore\x1b[H\x1b[?1049;1002;2026h\x1b[>1u\x1b[?25l\x1b(0\x1b]0;cut", 16)
    terminal.restart("resumed\x1b[31m")
    terminal.feed(b"new")
    assert everything(terminal) == ["old", "more", "── resumed ─────", "new"]
    assert set(terminal.rows()[1].styles) == {"2"} and set(terminal.rows()[2].styles) == {""}
    assert terminal.shown_cursor() == (3, 2)
    assert terminal.screen.mouse_tracking == terminal.screen.keyboard_flags == 0


def test_a_damaged_snapshot_is_refused():
    data = encode_snapshot(fed(numbered(0, 100)).snapshot())
    flipped = data[:-9] + bytes([data[-9] ^ 1]) + data[-8:]
    later = b"termdeck screen 9\n" + data.partition(b"\n")[2]
    for damaged in b"", data[:20], data[:22], data[:-1], flipped, later:
        with pytest.raises(TermdeckError, match="damaged"):
            restore_terminal(damaged, 100)


def test_a_snapshot_restores_into_a_shorter_scrollback():
    terminal = restore_terminal(encode_snapshot(fed(numbered(0, 900)).snapshot()), 100)
    assert everything(terminal) == [*numbered(798, 900).splitlines(), ""]
