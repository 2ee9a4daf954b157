import shutil
import subprocess
import sys

import pytest

from termdeck.core.terminal_reset import LEAVE
from termdeck.terminal import outer
from termdeck.terminal.colours import Depth, OuterColours
from termdeck.terminal.effects import Clipboard
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.events import ColourReport, Key
from termdeck.terminal.input import InputDecoder
from tests.terminal.hosted import Hosted


def test_leave_undoes_enter_and_is_harmless_twice():
    terminal = Terminal(20, 4)
    terminal.feed(b"\x1b[>1u$ termdeck\r\n")
    modes = set(terminal.screen.mode)
    terminal.feed(
        outer.ENTER + outer.all_motion(True) + b"\x1b[?2026h\x1b[?25l\x1b[31m\x1b[3 qdeck"
    )
    terminal.feed(LEAVE + b"detached\r\n" + LEAVE + b"$")
    screen = terminal.screen
    assert terminal.text_rows() == ["$ termdeck", "detached", "$", ""]
    assert (screen.mode, screen.pen, screen.cursor_shape) == (modes, "", 0)
    assert (screen.keyboard_flags, screen.modify_other_keys) == (1, 0)
    assert screen.alternate_page.keyboard == (0,)


def test_drags_are_still_reported_after_all_motion():
    terminal = Terminal(9, 9)
    terminal.feed(outer.ENTER + outer.all_motion(True) + outer.all_motion(False))
    assert terminal.screen.mouse_tracking == 1002


def test_queries_and_clipboard_are_understood():
    terminal = Terminal(9, 9)
    terminal.colours = OuterColours((1, 2, 3), (4, 5, 6), (7, 8, 9))
    reports = InputDecoder().feed(b"".join(reply.data for reply in terminal.feed(outer.QUERIES)))
    assert reports[1:4] == [
        ColourReport("background", (4, 5, 6)),
        ColourReport("cursor", (7, 8, 9)),
        ColourReport(0, (0, 0, 0)),
    ]
    assert terminal.feed(outer.clipboard("é\a\n")) == [Clipboard("é\a\n")]


@pytest.mark.parametrize(
    ("env", "depth"),
    [
        ({"TERM": "xterm-256color", "COLORTERM": "truecolor", "NO_COLOR": "1"}, Depth.NONE),
        ({"TERM": "xterm-256color", "COLORTERM": "truecolor", "NO_COLOR": ""}, Depth.TRUE),
        ({"TERM": "xterm-kitty"}, Depth.TRUE),
        ({"TERM": "tmux-256color"}, Depth.INDEXED),
        ({"TERM": "linux"}, Depth.BASIC),
        ({"TERM": "dumb"}, Depth.NONE),
    ],
)
def test_depth(env, depth):
    assert outer.depth_of(env) == depth


RECORD_INPUT = f"""
import os, sys, tty
tty.setraw(0)
os.write(1, {outer.ENTER!r} + b"ready")
data = b""
while not data.endswith(b"."):
    data += os.read(0, 999)
with open(sys.argv[1], "wb") as file:
    file.write(data)
os.write(1, b" saved")
os.read(0, 1)
"""


@pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")
def test_keys_keep_their_names_through_tmux(tmp_path):
    names = ["ctrl+space", "ctrl+\\", "shift+enter", "N", "%", "ctrl+c", "alt+left", "enter", "."]
    (tmp_path / "conf").write_text("set -s extended-keys on\nset -as terminal-features '*:extkeys'")
    tmux = ["tmux", "-u", "-f", tmp_path / "conf", "-S", "socket"]
    command = [*tmux, "new", sys.executable, "-c", RECORD_INPUT, "input"]
    with Hosted(command, cwd=tmp_path) as program:
        try:
            program.wait_for("ready")
            program.wait_for(lambda: program.terminal.screen.modify_other_keys)
            program.press(*names)
            program.wait_for("saved")
        finally:
            subprocess.run([*tmux, "kill-server"], cwd=tmp_path, check=False)
    events = InputDecoder().feed((tmp_path / "input").read_bytes())
    assert [event.name for event in events if isinstance(event, Key)] == names
