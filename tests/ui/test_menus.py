from termdeck.terminal.style import DIM, look_of
from tests.harness.waiting import until

TRACKS_MOUSE = (
    "import os, tty\ntty.setraw(0)\nprint('\\x1b[?1000h\\x1b[?1006hready')\n"
    "while 1: print(os.read(0, 99))"
)


def right_click(console, x, y):
    console.mouse(x, y, button=2)
    console.mouse(x, y, button=2, final="m")


def test_a_pane_s_menu_acts_on_the_pane_that_was_clicked(termdeck):
    termdeck.new(name="left")
    termdeck.new(name="right", split="right")
    console = termdeck.attach()
    console.see("left", "right")
    right_click(console, 45, 10)
    console.click(*console.find("Close"))
    until(lambda: [one["name"] for one in termdeck.call("ls")] == ["right"])


def test_a_menu_takes_keys_a_drag_and_a_click_outside(termdeck):
    termdeck.new(name="only")
    console = termdeck.attach()
    console.see("only")
    right_click(console, 118, 33)
    console.see("Split below", "Close")
    console.click(30, 3)
    console.lose("Split below")

    right_click(console, 60, 5)
    console.see("Split below")
    console.press("up", "up", "enter")
    console.see("Rename only")
    console.press("esc")
    console.lose("Rename only")

    console.mouse(60, 5, button=2)
    x, y = console.find("Split below")
    console.mouse(x, y, button=34)
    console.mouse(x, y, button=2, final="m")
    until(lambda: len(termdeck.call("ls")) == 2)


def test_a_program_that_uses_the_mouse_keeps_its_right_button(termdeck):
    termdeck.python(TRACKS_MOUSE, name="mouser")
    console = termdeck.attach()
    console.see("ready")
    right_click(console, 60, 10)
    console.see("[<2;")
    assert "Split below" not in console.text
    right_click(console, 60, 1)
    console.see("Split below")


def test_a_dialog_dims_what_is_behind_it_also_as_that_changes(termdeck):
    session = termdeck.new(name="only")
    console = termdeck.attach()

    def is_dim(text):
        x, y = console.find(text)
        return DIM in look_of(console.terminal.rows()[y].styles[x]).flags

    console.type("echo before-$((1 + 1))\r")
    assert not is_dim("before-2")
    console.prefix("$")
    assert not is_dim("Rename only")
    assert is_dim("before-2")
    termdeck.call("send", session=session, text="echo during-$((1 + 1))", enter=True)
    assert is_dim("during-2")
    console.press("esc")
    console.until(lambda: not is_dim("during-2"))
