"""Keys with no prefix, keys that pass through, and keys that repeat."""

import re
import termios
from pathlib import Path

import pytest

from tests.harness.product import PROGRAM

PAGE = (Path(__file__).parents[2] / "docs" / "coming-from-tmux.md").read_text()
SHOW_INPUT = """
import os, tty
tty.setraw(0)
print("ready", end="\\r\\n")
while data := os.read(0, 1):
    print(data.hex(), end=" ", flush=True)
"""


def snippet(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def await_focus(termdeck, console, name):
    console.until(lambda: termdeck.focused() == name)


def row_of_panes(termdeck, *names):
    for name in names:
        termdeck.python(SHOW_INPUT, name=name, split="right")
        termdeck.see(name, "ready")


def got(termdeck, name):
    return bytes.fromhex(termdeck.screen(name).removeprefix("ready").replace("\n", ""))


@pytest.mark.parametrize(
    ("ctrl_h", "ctrl_j"),
    [("\b", "\n"), ("\x1b[104;5u", "\x1b[106;5u"), ("\x1b[27;5;104~", "\x1b[27;5;106~")],
    ids=["legacy", "kitty", "xterm"],
)
def test_ctrl_h_and_j_move_while_backspace_and_enter_are_typed(termdeck, ctrl_h, ctrl_j):
    termdeck.configure(snippet("toml"))
    termdeck.python(SHOW_INPUT, name="top")
    termdeck.python(SHOW_INPUT, name="below", split="down")
    termdeck.call("focus", session="top")
    row_of_panes(termdeck, "right")
    termdeck.see("top", "ready")
    termdeck.see("below", "ready")
    console = termdeck.attach()
    console.type(f"a\x7f\r{ctrl_h}b\x7f\r{ctrl_j}c\x7f\r")
    console.prefix("ctrl+l")
    console.prefix("ctrl+j")
    console.until(lambda: got(termdeck, "below") == b"c\x7f\r\f\n")
    assert (got(termdeck, "right"), got(termdeck, "top")) == (b"a\x7f\r", b"b\x7f\r")


def test_a_terminal_that_erases_with_ctrl_h_keeps_its_backspace(termdeck):
    termdeck.configure(snippet("toml"))
    row_of_panes(termdeck, "left", "right")
    console = termdeck.console(["sh", "-c", f"stty erase ^H; exec {PROGRAM}"])
    console.see("ready")
    assert termios.tcgetattr(console.slave)[6][termios.VERASE] == b"\b"
    console.type("a\b\x1b[104;5ub")
    console.until(lambda: (got(termdeck, "right"), got(termdeck, "left")) == (b"a\x7f", b"b"))


def test_by_default_every_key_reaches_the_program(termdeck):
    row_of_panes(termdeck, "left", "right")
    console = termdeck.attach()
    keys = bytes(code for code in range(1, 27)) + b"\x1bh\x1b1\x1b[1;3D\x1b[1;5D\x1b[1;2D"
    console.write(keys)
    console.until(lambda: got(termdeck, "right") == keys)


def test_a_dialog_keeps_its_keys_and_the_scrollback_lets_them_move(termdeck):
    termdeck.configure(snippet("toml"))
    row_of_panes(termdeck, "left", "right")
    console = termdeck.attach()
    console.prefix(",")
    console.press("ctrl+u", "w", "o", "x", "ctrl+h", "alt+z", "r", "k", "enter")
    console.see("1 work")
    assert termdeck.focused() == "right"
    console.prefix("[", "ctrl+h")
    await_focus(termdeck, console, "left")


@pytest.mark.parametrize(
    ("editor", "language", "file"), [("vim", "vim", "vimrc"), ("nvim", "lua", "init.lua")]
)
def test_the_manuals_lines_move_across_an_editors_splits_and_the_panes(
    termdeck, editor, language, file
):
    termdeck.configure("[keys]\npassthrough_ms = 5000\n" + snippet("toml"))
    (termdeck.folder / file).write_text(snippet(language))
    row_of_panes(termdeck, "left")
    termdeck.new("sh", name="editor", split="right")
    row_of_panes(termdeck, "right")
    termdeck.call("tab even", how="columns")
    console = termdeck.attach(size=(200, 30))
    console.press("ctrl+h")
    # The `sh -c` leads the job, as `git commit` does when it starts an editor.
    console.type(f"sh -c '{editor} -N -n -i NONE -u {file} -O one two; echo left-$?'\r")
    termdeck.see("editor", "~")
    console.type(":set tabline=in-%t showtabline=2\r")
    console.see("in-one")
    console.press("ctrl+l")
    console.see("in-two")
    assert termdeck.focused() == "editor"
    console.write(b"\fls\b\b\bpwd")
    console.until(lambda: (got(termdeck, "right"), got(termdeck, "left")) == (b"ls", b"pwd"))
    console.see("in-one")
    console.press("ctrl+l")
    console.type(":qa\r")
    console.see("left-0")
    console.type("echo back-$((6*7))\r")
    console.see("back-42")
    console.press("ctrl+l")
    await_focus(termdeck, console, "right")
    assert (got(termdeck, "right"), got(termdeck, "left")) == (b"ls", b"pwd")


def test_a_program_can_hand_back_only_a_key_that_it_was_passed(termdeck):
    termdeck.configure('[keys.direct]\nfocus-left = "f1"\n[keys.passthrough]\nf1 = ["sh"]\n')
    row_of_panes(termdeck, "left", "middle")
    answer = r"printf '\033]777;termdeck;key-unused\007'"
    script = f"stty raw; while head -c 3 >/dev/null; do {answer}; {answer}; echo answered; done"
    termdeck.new("sh", "-c", script, name="right", split="right")
    console = termdeck.attach(size=(200, 30))
    console.type("abc")
    console.see("answered")
    assert termdeck.focused() == "right"
    console.press("f1")
    await_focus(termdeck, console, "middle")
    console.type("x")
    console.until(lambda: got(termdeck, "middle") == b"x")


@pytest.mark.parametrize(("wrap", "lands"), [("true", "left below"), ("false", "top top")])
def test_the_focus_wraps_at_an_edge(termdeck, wrap, lands):
    termdeck.configure(f"[keys]\nwrap = {wrap}\n")
    row_of_panes(termdeck, "left", "top")
    termdeck.new("cat", name="below", split="down")
    for way, name in zip(("right", "up"), lands.split(), strict=True):
        termdeck.call("focus", session="top")
        termdeck.call("pane focus", which=way)
        assert termdeck.focused() == name


def test_an_editor_that_is_put_in_the_background_gets_the_key_no_more(termdeck):
    termdeck.configure(snippet("toml"))
    row_of_panes(termdeck, "left")
    termdeck.new("sh", name="editor", split="right")
    console = termdeck.attach()
    console.type("vi -N -n -u NONE +'map <C-h> :echo 6*7<CR>'\r")
    termdeck.see("editor", "~")
    console.press("ctrl+h")
    termdeck.see("editor", "42")
    console.press("ctrl+z")
    termdeck.see("editor", "Stopped")
    console.press("ctrl+h")
    await_focus(termdeck, console, "left")


def test_moves_repeat_after_one_prefix_and_take_no_text(termdeck):
    termdeck.configure("[keys]\nrepeat_ms = 10000\n[keys.deck]\nfocus-right = ['l', 'right']\n")
    row_of_panes(termdeck, "a", "b", "c")
    termdeck.call("tab even", how="columns")
    console = termdeck.attach(size=(160, 30))
    console.prefix("left", "left", "up", "left")
    console.until(lambda: got(termdeck, "a") == b"\x1b[A\x1b[D")
    console.prefix("l", "l", "l", "enter")
    console.until(lambda: got(termdeck, "b") == b"ll\r")
    console.prefix("left", "l", "s")
    console.until(lambda: got(termdeck, "a").endswith(b"ls"))
    console.prefix("l", "l")
    await_focus(termdeck, console, "c")
    width = termdeck.session("c")["size"][0]
    console.prefix("H", "H", "H", "H")
    console.until(lambda: termdeck.session("c")["size"][0] == width + 8)
    console.type("Hi")
    console.until(lambda: got(termdeck, "c") == b"Hi")


def test_the_prefix_twice_is_sent_unless_it_is_bound(termdeck):
    termdeck.configure(
        "[keys]\nprefix = ['C-a', 'C-z']\n[keys.deck]\nlast-pane = 'C-a'\nsend-prefix = 'a'\n"
    )
    row_of_panes(termdeck, "left", "right")
    console = termdeck.attach()
    console.press("ctrl+a", "ctrl+a", "ctrl+a", "a", "ctrl+z", "ctrl+z")
    console.until(lambda: got(termdeck, "left") == b"\x01\x1a")


@pytest.mark.slow
def test_the_actions_that_only_tmux_users_bind(termdeck):
    termdeck.configure(
        "[keys.direct]\nsplit-left = 'f1'\nrotate-panes = 'f2'\nclear-scrollback = 'f3'\n"
        "toggle-mouse = 'f4'\nprevious-pane = 'f5'\nmain-left = 'f6'\n"
    )
    first = termdeck.new("sh", "-c", "seq 100; cat", name="first")
    console = termdeck.attach()
    console.see("100")

    def panes():
        return termdeck.call("tab list")[0]["sessions"]

    console.press("f1")
    console.until(lambda: panes()[1:] == [first])
    console.press("f2")
    console.until(lambda: panes()[0] == first)
    console.press("f6")
    console.until(
        lambda: termdeck.session(first)["size"][0] > termdeck.session(panes()[1])["size"][0] + 9
    )
    console.press("f5", "f3", "f4")
    console.until(lambda: not console.terminal.screen.mouse_tracking)
    console.press("f4")
    console.until(lambda: console.terminal.screen.mouse_tracking)
    termdeck.kill_server()
    assert termdeck.call("capture", session=first, scrollback=True)["scrollback_lines"] == 0


def test_page_up_pages_at_once_and_the_palette_takes_a_windows_name(termdeck):
    termdeck.new("sh", "-c", "seq -f row-%g. 200; cat")
    console = termdeck.attach()
    console.see("row-200.")
    console.prefix("pageup")
    console.see("row-150.")
    console.press("q")
    console.prefix(":")
    console.type("rename-window 'my logs'\r")
    console.see("1 my logs")


def test_a_binding_in_tmuxs_order_is_turned_round(termdeck):
    termdeck.configure('[keys.direct]\n"C-h" = "focus-left"\n')
    told = termdeck.run("config", "check", status=1).stderr
    assert "line 2" in told and 'write `focus-left = "C-h"`' in told
