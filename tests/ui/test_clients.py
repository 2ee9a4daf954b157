import os
import signal
import termios

import psutil
import pytest

from tests.harness.product import PROGRAM


def is_restored(console):
    screen = console.terminal.screen
    cooked = termios.tcgetattr(console.slave)[3] & termios.ICANON
    return cooked and not screen.alternate and not screen.mouse_tracking


def in_shell(termdeck, then="exec sleep 600"):
    """The client under a parent that outlives it, as a login shell would."""
    console = termdeck.console(["sh", "-c", f"{PROGRAM}; echo status=$?; {then}"])
    console.see("SESSIONS")
    return console, psutil.Process(console.process.pid).children()[0]


@pytest.mark.slow
def test_the_terminal_is_given_back_however_it_ends(termdeck):
    for how in ("detach", "SIGTERM", "SIGKILL", "no next server", "server stopped"):
        end_a_client(termdeck, how)


def end_a_client(termdeck, how):
    console, client = in_shell(termdeck)
    assert not is_restored(console)
    if how == "detach":
        console.prefix("d")
        console.see("detached", "status=0")
    elif how == "no next server":
        termdeck.configure("not toml")
        termdeck.kill_server()
        console.see("config.toml", "status=1")
        termdeck.configure("")
    elif how == "server stopped":
        termdeck.run("server", "stop")
        console.see("has stopped", "status=0")
    else:
        client.send_signal(getattr(signal, how))
    console.until(lambda: is_restored(console))
    assert os.get_blocking(console.slave)


@pytest.mark.slow
def test_a_client_suspends_and_follows_a_restart(termdeck):
    termdeck.new()
    console = termdeck.console(["sh", "-i"])
    console.type(f"{PROGRAM}\r")
    console.see("SESSIONS")
    console.prefix("ctrl+z")
    console.see("Stopped")
    console.type("fg\r")
    console.see("SESSIONS")
    termdeck.run("server", "restart")
    console.see("kept running")
    console.type("echo $((6 * 7))\r")
    console.see("42")


def test_a_terminal_that_cannot_be_reopened_is_relayed(termdeck):
    termdeck.new()
    program = "import os; from termdeck.cli.entry import main; os.ttyname = lambda _: '/no'; main()"
    console = termdeck.console([os.path.join(os.path.dirname(PROGRAM), "python"), "-c", program])
    console.see("SESSIONS")
    console.type("echo $((6 * 7))\r")
    console.see("42")
    console.prefix("d")
    console.see("detached")


def test_each_client_has_its_own_focus_and_the_last_typist_sets_the_size(termdeck):
    termdeck.new(name="one")
    termdeck.new(name="two", tab=True)
    big = termdeck.attach(size=(120, 36))
    big.see("┏ two")
    small = termdeck.attach(size=(80, 24))
    small.see("┏ two")
    assert termdeck.session("two")["size"] == [92, 32]
    small.type(" ")
    small.until(lambda: termdeck.session("two")["size"] == small_size(small))
    big.type("stty size\r")
    big.until(lambda: termdeck.session("two")["size"] == [92, 32])
    small.prefix("1")
    small.see("┏ one")
    small.type(" ")
    small.until(lambda: termdeck.session("one")["size"] == small_size(small))
    big.type("echo still-$((1 + 1))\r")
    big.see("┏ two", "still-2")
    assert termdeck.session("one")["size"] == small_size(small)


def small_size(console):
    return [console.terminal.screen.columns - console.find("┏")[0] - 2, 20]


@pytest.mark.slow
def test_a_phone_shrinks_only_the_pane_that_it_types_in(termdeck):
    sentence = "this sentence is a good deal wider than a phone and ends in marmalade"
    termdeck.new(name="away")
    termdeck.new(name="beside", tab=True)
    termdeck.new("sh", "-c", f"echo {sentence}; cat", name="wide", split="down")
    desk = termdeck.attach()

    def sizes():
        return {one["name"]: one["size"] for one in termdeck.call("ls")}

    desk.see("marmalade")
    desk.until(lambda: sizes()["wide"] == [92, 15])
    before = sizes()
    phone = termdeck.attach(size=(40, 20))
    phone.see("marmalade", "pane 2 of 2")
    phone.type("\x1b[O\x1b[I")
    phone.click(5, 5)
    phone.prefix("a")
    phone.see("Inbox")
    phone.prefix("1")
    phone.see("┏ away")
    phone.prefix("2")
    phone.see("marmalade")
    assert sizes() == before

    phone.type("x")
    phone.until(lambda: sizes() == before | {"wide": [38, 16]})
    desk.type("y")
    desk.until(lambda: sizes() == before)

    desk.prefix("d")
    desk.exit_status()
    termdeck.run("server", "restart")
    phone.see("kept running")
    phone.prefix("o")
    phone.see("pane 1 of 2")
    assert sizes() == before


def test_a_read_only_client_changes_nothing(termdeck):
    termdeck.new(name="one", size="50x10")
    termdeck.new(name="two", tab=True, size="50x10")
    console = termdeck.attach("attach", "--read-only")
    console.see("read-only", "┏ two")
    console.type("touch no\r")
    console.see("read-only; attach without")
    console.prefix("x")
    console.prefix("c")
    console.prefix("1")
    console.see("┏ one")
    listed = [(one["name"], one["size"], one["focused"]) for one in termdeck.call("ls")]
    assert listed == [("one", [50, 10], False), ("two", [50, 10], True)]
    assert "touch" not in termdeck.screen("two")


@pytest.mark.slow
def test_a_stalled_client_holds_up_nobody_and_catches_up(termdeck):
    termdeck.python(
        "import os, random\nwhile not os.path.exists('stop'): print(random.randbytes(40).hex())\n"
        "print('the end'); input()"
    )
    stalled, lively = termdeck.attach(), termdeck.attach()
    for console in (stalled, lively):
        console.see("SESSIONS")
    stalled.reading.clear()
    lively.until(lambda: len(lively.output) > len(stalled.output) + 200_000)
    (termdeck.folder / "stop").touch()
    lively.see("the end")
    stalled.reading.set()
    stalled.see("the end")


def test_direct_writes_equal_a_whole_frame(termdeck):
    line = r"\033[3%dm%d 漢字 🚀 e\314\201 \033[44m wide \033[K\033[0m\n"
    script = f"read x; for n in $(seq 90); do printf '{line}' $((n % 8)) $n; done; echo end; read x"
    termdeck.new(name="other")
    termdeck.new("sh", "-c", script, split="right")
    console = termdeck.attach()
    console.see("┏ sh")
    console.press("enter")
    console.see("end")

    def panes(one):
        return [(row.cells[26:], row.styles[26:]) for row in one.terminal.rows()[2:-2]]

    fresh = termdeck.attach("attach", "--read-only")
    fresh.see("end")
    console.until(
        lambda: [_trimmed(row) for row in panes(console)] == [_trimmed(row) for row in panes(fresh)]
    )


def _trimmed(row):
    """Blank cells differ in how they were blanked, which shows only in their background."""
    return [
        (cell, style if cell != " " or "4" in style else "")
        for cell, style in zip(*row, strict=True)
    ]


def test_a_read_only_client_leaves_the_mouse_to_the_terminal_too(termdeck):
    termdeck.configure("[terminal]\nmouse = false\n")
    console = termdeck.attach("attach", "--read-only")
    console.see("read-only")
    console.until(lambda: not console.terminal.screen.mouse_tracking)
