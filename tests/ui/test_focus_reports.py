"""A program hears of the focus in order with its keys and clicks, however fast they come."""

SHOW_INPUT = r"""
import os, tty
tty.setraw(0)
print("\x1b[?1004h\x1b[?1000h\x1b[?1006hready", end="\r\n")
while data := os.read(0, 1):
    print(data.hex(), end="", flush=True)
"""
IN, OUT = "\x1b[I", "\x1b[O"


def two_panes(termdeck):
    termdeck.configure("[keys.direct]\nfocus-left = 'C-g'\nfocus-right = 'C-l'\n")
    for name in ("left", "right"):
        termdeck.python(SHOW_INPUT, name=name, split="right")
        termdeck.see(name, "ready")
    return termdeck.attach()


def got(termdeck, name):
    return bytes.fromhex(termdeck.screen(name).removeprefix("ready").replace("\n", "")).decode()


def test_keys_pastes_and_clicks_follow_the_report(termdeck):
    console = two_panes(termdeck)
    x, y = console.find("ready")
    click = f"\x1b[<0;{x + 1};{y + 1}M\x1b[<0;{x + 1};{y + 1}m"
    console.type(f"a\ab\f\x1b[200~c\x1b[201~{OUT}{IN}d{click}.")
    console.until(lambda: "." in got(termdeck, "left"))
    assert got(termdeck, "left") == f"{IN}b{OUT}{IN}\x1b[<0;1;1M\x1b[<0;1;1m."
    console.until(lambda: got(termdeck, "right") == f"{IN}a{OUT}{IN}c{OUT}{IN}d{OUT}")


def test_a_pane_keeps_the_focus_while_any_client_is_in_it(termdeck):
    first = two_panes(termdeck)
    second = termdeck.attach()
    second.type("a\ab")
    second.until(lambda: got(termdeck, "left") == f"{IN}b")
    first.type(f"c{OUT}")
    first.until(lambda: got(termdeck, "right") == f"{IN}ac{OUT}")
