"""Another machine's sessions, as someone at the deck meets them."""

import pytest

from termdeck.terminal.effects import Bell, Clipboard
from tests.harness.agents import await_request, install_fake
from tests.harness.machines import await_link
from tests.harness.waiting import until
from tests.scene.projects import make_repository
from tests.ui.test_direct_keys import got, row_of_panes, snippet

pytestmark = pytest.mark.slow

WIDE = (180, 40)
ASKS_THE_TERMINAL = r"""
import os, tty
tty.setraw(0)
os.write(1, b"\x1b]11;?\x07")
print("told", os.read(0, 99)[5:23].decode(), end="\r\n")
os.write(1, b"\x1b[?1004h\x1b[?1000h\x1b[?1006h\x1b[5 q\x07\x1b]52;c;aGk=\x07")
os.write(1, b"\x1b]8;;file:///etc/passwd\x07a file\x1b]8;;https://a.example\x07a page\x1b]8;;\x07 ")
while data := os.read(0, 99):
    print(data.replace(b"\x1b", b"^").decode(), end="", flush=True)
"""


def test_a_split_opens_there_with_the_keys_typed_ahead_and_its_scrollback_is_whole(
    termdeck, new_machine
):
    lab = new_machine("lab", delay=0.3).add_to(termdeck)
    (lab.folder / "deep").mkdir()
    lab.new("sh", name="old")
    lab.call(
        "send", session="old", text="echo; echo needle; seq 3000; cd deep; echo in-$?", enter=True
    )
    lab.see("old", "in-0")
    console = termdeck.attach(size=WIDE)
    console.see("lab/old", "in-0")
    console.mouse(*console.find("in-0"), button=64)  # Before its new size has come back.
    console.see("select by key")
    console.prefix("[")
    console.type("?^needle\rVy")
    console.until(lambda: any(isinstance(one, Clipboard) for one in console.effects))
    assert [one.text.strip() for one in console.effects if isinstance(one, Clipboard)] == ["needle"]

    console.prefix("%")
    console.type("touch typed-ahead; sleep 999\r")
    until((lab.folder / "deep" / "typed-ahead").exists)
    assert "typed-ahead" not in lab.screen("old")
    console.see("lab/sleep 999")
    console.prefix("x")
    console.see("lab/shell is busy with sleep")
    console.type("y")
    until(lambda: len(lab.call("ls")) == 1)
    termdeck.call("pane clear", session="lab/old")
    assert lab.call("capture", session="old", scrollback=True)["scrollback_lines"] == 0
    termdeck.call("tab close")
    assert lab.call("ls") == []


def test_a_remote_program_meets_this_terminal(termdeck, lab):
    console = termdeck.attach(size=WIDE)
    console.see("MACHINES")
    console.write(b"\x1b]11;rgb:1212/3434/5656\x07")
    until(lambda: b"[18, 52, 86]" in lab.traffic("up"))
    (lab.folder / "asks.py").write_text("input()" + ASKS_THE_TERMINAL)
    termdeck.call("new", on="lab", cwd="train", command=["python3", "asks.py"])
    console.see("lab/python3 asks.py")
    console.press("enter")
    console.see("told rgb:1212/3434/5656", "a filea page")
    console.until(lambda: {Bell(), Clipboard("hi")} <= set(console.effects))
    assert console.terminal.screen.cursor_shape == 5
    assert b"https://a.example" in console.output
    assert b"file://" not in console.output
    console.click(*console.find("told"))
    console.write(b"\x1b[O")
    console.see("^[<0;1;2M^[<0;1;2m^[O")


def test_vim_hands_a_direct_key_back_and_synchronized_keys_answer_nothing(termdeck, lab):
    termdeck.configure("[keys]\npassthrough_ms = 5000\n" + snippet("toml"))
    termdeck.run("server", "reload")
    (lab.folder / "vimrc").write_text(snippet("vim"))
    install_fake(lab)
    lab.run("server", "reload")
    row_of_panes(termdeck, "left")
    termdeck.call("new", on="lab", cwd="train", name="editor", split="right")
    console = termdeck.attach(size=WIDE)
    console.type("vim -N -n -i NONE -u vimrc -c 'set tabline=in-%t stal=2' -O one two\r")
    console.see("in-one")
    console.press("ctrl+l")
    console.see("in-two")
    console.write(b"\b\bls")
    console.until(lambda: got(termdeck, "left") == b"ls")

    asker = termdeck.call(
        "new", on="lab", cwd="train", agent="fake", prompt="RUN: touch made", split="down"
    )
    await_request(termdeck, asker)
    termdeck.call("focus", session="left")
    console.prefix("*")
    console.type("i1 shared")
    lab.see("editor", "1 shared")
    assert termdeck.session(asker)["state"] == "blocked"
    assert not (lab.folder / "made").exists()


def test_the_dialog_starts_an_agent_there_and_the_deck_counts_it(termdeck, lab):
    install_fake(lab)
    make_repository(lab.folder, {"train.py": "rate = 1\n"})
    lab.run("server", "reload")
    termdeck.new(name="work")
    console = termdeck.attach(size=WIDE)
    console.prefix("N")
    console.see("[this one]")
    console.type("RUN: touch made\tl")
    console.see("[lab]", "fake")
    console.type("\tfake\t\t\t/tr\t")
    console.see("~/train/")
    console.type("\t\t\twork\r")
    console.see("lab/work", "2 lab/train/work ▲", "1 waiting")
    assert lab.session("work")["cwd"] == str(lab.folder)

    console.prefix("(")
    console.see("showing only")
    console.lose("2 lab/train")
    console.prefix("O")
    console.see("Overview", "lab/train", "$ touch made")
    console.press("esc")
    console.lose("Overview")
    termdeck.run("project", "switch", "lab/train")
    console.see("2 lab/train")
    console.prefix("N")
    console.see("[lab]", "[fake]", "~/train")

    console.type("SAY: done\t\t\tfake \r")
    console.see("Overview", "CHECK", "╭")
    console.press("end")
    console.until(lambda: len([one for one in lab.call("ls") if one["state"] == "idle"]) == 2)
    console.type("/done\r=")
    console.see("It has changed nothing.")


def test_a_bad_link_dims_its_panes_refuses_keys_and_holds_nothing_up(termdeck, lab):
    termdeck.new(name="here")
    termdeck.call("new", on="lab", cwd="train", name="there", split="right")
    console = termdeck.attach(size=WIDE)
    console.type("echo last-$((6*7))\r")
    console.see("last-42", "MACHINES", " ms")
    lab.freeze()
    console.prefix("c")
    console.type("touch lost\r")
    console.prefix("left")
    console.type("echo local-$((6*7))\r")
    console.see("local-42")
    console.see("lab slow", "⊘ offline", "lab is not answering", "last-42")
    lab.unplug()
    console.see("lab down", "the network is unreachable")
    console.prefix("right")
    # The news that the new pane has failed may take this message's place.
    console.until(lambda: "so nothing was typed" in console.text or console.type("x"))
    console.prefix("N")
    console.see("Enter tries again")
    console.press("esc")
    lab.plug_in()
    console.lose("Enter tries again")
    termdeck.call("new", on="lab", cwd="train", no_focus=True)
    await_link(termdeck, "lab", "up")
    console.lose("offline")
    assert "lost" not in termdeck.screen("here") + lab.screen("there")
    assert not (lab.folder / "lost").exists()
