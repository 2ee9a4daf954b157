import base64

from termdeck.terminal.effects import Clipboard

SHOW_INPUT = "import os, tty\ntty.setraw(0)\nprint('ready')\nwhile 1: print(os.read(0, 99))"


def size(termdeck, name):
    return termdeck.session(name)["size"]


def copied(console):
    return [effect.text for effect in console.effects if isinstance(effect, Clipboard)]


def test_splits_focus_and_tabs_by_key(termdeck):
    (termdeck.folder / "api").mkdir()
    console = termdeck.attach()
    console.see("No sessions yet", "Ctrl+Space or Ctrl+\\")
    console.type("c")
    console.type("cd api && echo in-$((1 + 1))\r")
    console.see("in-2")
    console.prefix("%")
    console.press("ctrl+\\", '"')
    console.type("pwd\r")
    console.see("shop/api")
    assert termdeck.focused() == "shell-3"

    steps = [
        ("up", "shell-2"),
        ("left", "shell"),
        ("right", "shell-2"),
        (";", "shell"),
        ("o", "shell-2"),
    ]
    for key, name in steps:
        console.prefix(key)
        console.until(lambda: termdeck.focused() == name)  # noqa: B023
    console.prefix("q", "3")
    console.until(lambda: termdeck.focused() == "shell-3")

    console.prefix("z")
    console.see("zoomed")
    console.until(lambda: size(termdeck, "shell-3") == [92, 32])
    console.prefix("z")
    console.prefix("ctrl+left", "ctrl+left")
    console.until(lambda: size(termdeck, "shell-3") == [49, 15])
    console.prefix("{")
    console.until(lambda: console.find("shell-3 ━")[1] == 1)
    console.prefix("space")
    console.until(lambda: size(termdeck, "shell-2") == [92, 15])

    console.prefix("!")
    console.prefix(",")
    console.type("release\r")
    console.see("2 release")
    console.prefix("$")
    console.type("builder\r")
    console.see("┏ builder")
    console.prefix("1")
    console.lose("┏ builder")
    console.prefix("l")
    console.see("┏ builder")
    console.prefix("m", "enter")
    console.lose("2 release")
    assert [len(tab["sessions"]) for tab in termdeck.call("tab list")] == [3]


def test_closing_asks_only_while_busy_and_a_closed_session_reopens(termdeck):
    termdeck.new(name="stays")
    termdeck.new(name="goes")
    console = termdeck.attach()
    console.type("sh -c 'echo run$((1 + 1)); exec sleep 600'\r")
    console.see("run2")
    console.prefix("x")
    console.see("goes is busy")
    console.type("n")
    console.lose("is busy")
    console.prefix("x")
    console.see("goes is busy")
    console.type("y")
    console.see("closed")
    console.click(*console.find("goes"))
    console.see("run2", "restarted")
    console.prefix("x")
    console.lose("run2")


def test_an_ended_program_stays_on_show_and_runs_again(termdeck):
    termdeck.new("sh", "-c", "echo x >> runs; echo run $(wc -l < runs); exit 7")
    console = termdeck.attach()
    console.see("run 1", "exit 7", "run again")
    console.press("enter")
    console.see("run 2")


def test_the_mouse_focuses_resizes_selects_and_reaches_programs(termdeck):
    termdeck.new("sh", "-c", "seq 100; echo pick these words; read x", name="left")
    termdeck.python(
        "print('\\x1b[?1002;1006h', end='')\n" + SHOW_INPUT, name="right", split="right"
    )
    console = termdeck.attach()
    x, y = console.find("ready")
    console.mouse(x + 4, y + 2)
    console.see("[<0;5;3M")
    console.mouse(x + 4, y + 2, final="m")

    console.mouse(x - 1, 10)
    console.mouse(x + 9, 10, button=32)
    console.mouse(x + 9, 10, final="m")
    console.until(lambda: size(termdeck, "left")[0] == 55)

    x, y = console.find("these words")
    console.mouse(x, y)
    console.mouse(x + 4, y, button=32)
    console.mouse(x + 4, y, final="m")
    console.until(lambda: copied(console) == ["these"])
    assert termdeck.focused() == "left"
    console.mouse(x, y, button=64)
    console.see(" 3/70 ")
    console.mouse(x, y, button=65)
    console.lose("/70 ")


def test_scrollback_searches_copies_and_stays_put(termdeck):
    long = "needle " + "漢字" * 40 + " end"
    script = f"seq 50; echo {long}; seq 100 300; echo rest; read x; seq 900 999; read x"
    session = termdeck.new("sh", "-c", script)
    console = termdeck.attach()
    console.see("rest")
    console.prefix("[")
    console.type("/NEEDLE\r")
    console.see("not found")
    console.type("/needle\r")
    console.see("needle 漢字")
    termdeck.call("send", session=session, enter=True)
    termdeck.see(session, "999")
    console.see("needle 漢字")
    console.type("Vy")
    console.see("999")
    console.until(lambda: copied(console) == [long])


def test_programs_set_the_clipboard_once_and_titles_stay_text(termdeck):
    payload = base64.b64encode(b"from the pane").decode()
    script = rf"read x; printf '\033]52;c;{payload}\007\033]2;漢字 \302\2335m title\007'; read x"
    session = termdeck.new("sh", "-c", script)
    console = termdeck.attach()
    console.see("┏ sh")
    console.press("enter")
    console.see("┏ 漢字 5m title")
    console.until(lambda: copied(console) == ["from the pane"])
    assert "\x9b".encode() not in console.output

    termdeck.kill_server()
    console = termdeck.attach()
    console.see("漢字 5m title", "kept running")
    termdeck.call("rename", session=session, name="mine\x1b]52;c;ZXZpbA==\x07")
    console.see("┏ mine ━")
    assert copied(console) == []


def test_the_prefix_twice_and_in_a_paste_reaches_the_program(termdeck):
    termdeck.python(SHOW_INPUT)
    console = termdeck.attach()
    console.see("ready")
    for prefix, got in ((b"\x00", r"\x00'"), (b"\x1b[92;5u", r"\x1c'")):
        console.write(prefix * 2)
        console.see(got)
    console.write(b"\x1b[200~a\x00d\x1b[201~")
    console.see(r"a\x00d")
    console.write(b"\x1b\x1b[<35;50;10M")
    console.see(r"b'\x1b'")
