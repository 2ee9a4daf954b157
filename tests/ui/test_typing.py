"""No key or paste is lost, or lands where it was not meant to."""

import shutil
import time

import psutil
import pytest

from termdeck.core import wire
from termdeck.core.control import reach_server, request
from termdeck.terminal.effects import Clipboard
from tests.harness.waiting import until
from tests.workspace.checkouts import repository

WHEEL_UP = 64


def test_typing_and_pasting_leave_the_scrollback_whole(termdeck):
    termdeck.new(
        "sh", "-c", "seq 100; echo ready; while read -r l; do echo got:$l; done", size="92x32"
    )
    console = termdeck.attach()
    x, y = console.find("ready")
    console.mouse(x, y, button=WHEEL_UP)
    console.see(" 3/70 ", "select by key")
    console.type("git log\r")
    console.see("got:git log")

    console.mouse(x, y, button=WHEEL_UP)
    console.prefix("[")
    console.see(" 3/72 ", "y copy")
    console.type("\x1b[200~pasted\x1b[201~\r")
    console.see("got:pasted")

    console.prefix("[")
    console.type("ky")
    console.see("to copy 10 characters")
    console.prefix("[")
    console.prefix("]", "enter")
    console.see("got:got:pasted")
    console.prefix(",")
    console.prefix("]", "enter")
    console.see("1 got:pasted")

    console.prefix("?")
    console.type("\x1b[200~nowhere\x1b[201~")
    console.see("nothing was pasted")


def test_the_scrollback_keeps_its_place_at_another_width(termdeck):
    script = 'for n in $(seq 300); do printf "line-$n-%0$((n < 150 ? 200 : 1))d\\n" 0; done; cat'
    termdeck.new("sh", "-c", script, size="52x20")
    console = termdeck.attach(size=(80, 24))
    console.see("line-300-")
    console.prefix("[")
    console.type("/line-140-\r")
    console.see("line-141-")
    console.resize(200, 24)
    console.see("line-141-" + "0" * 100)
    console.until(lambda: "line-140-" in console.rows[console.terminal.screen.cursor.y])
    console.type("y")
    console.see("to copy")
    copied = [one.text for one in console.effects if isinstance(one, Clipboard)]
    assert copied == ["line-140-" + "0" * 200]


def test_words_typed_at_an_ended_program_neither_close_nor_rerun_it(termdeck):
    termdeck.new("sh", "-c", "echo ran >> runs; exit 3", name="job")
    console = termdeck.attach()
    console.see("exit 3")
    console.type("exit\r")
    console.see("nothing was typed")
    console.prefix("?")
    console.see("The prefix is")
    assert [one["state"] for one in termdeck.call("ls")] == ["exited"]
    assert (termdeck.folder / "runs").read_text() == "ran\n"


def test_keys_sent_along_with_the_request_to_attach_are_kept(termdeck):
    session = termdeck.new("cat")
    with reach_server(termdeck.paths, start=True) as connection:
        connection.sendall(
            request(attach={"size": [80, 24]})
            + wire.message(size=[120, 36])
            + wire.frame(wire.BYTES, b"early")
        )
        termdeck.see(session, "early")
        until(lambda: termdeck.session(session)["size"] == [92, 32])


def test_clicks_choose_only_what_is_shown_and_help_is_searched(termdeck):
    console = termdeck.attach()
    console.click(*console.find("Show the keys"))
    console.see("The prefix is")
    console.type("/unzoom\r")
    console.see("/ unzoom", "Zoom this pane")
    console.lose("Start an agent")
    console.type("qq")

    termdeck.new("cat", name="job")
    console.see("┏ job")
    console.prefix(":")
    x, top = console.find("╭ Palette")
    bottom = console.until(lambda: next((y for y, r in enumerate(console.rows) if "╰──" in r), 0))
    console.click(x + 5, bottom)
    console.mouse(x + 5, top + 3, button=2)
    console.type("close this pane")
    console.see("› close this pane")
    console.press("enter")
    console.click(*console.find("y yes"))
    console.see("No session is open")


def test_keys_typed_ahead_wait_for_a_pane_that_is_slow_to_open(termdeck):
    termdeck.new("cat", name="old")
    console = termdeck.attach()
    console.see("┏ old")
    keeper = psutil.Process(termdeck.call("server status")["keeper_pid"])
    keeper.suspend()
    console.prefix("%")
    console.type("echo new-$((1 + 1))\r")
    time.sleep(0.7)  # The delay is what is tested: longer than keys wait for other commands.
    keeper.resume()
    console.see("new-2")
    assert "echo" not in termdeck.screen("old")


@pytest.mark.slow
def test_a_prompt_typed_ahead_waits_for_a_form_that_is_slow_to_open(
    termdeck, tmp_path, monkeypatch
):
    repository(termdeck.folder)
    hold, slow_git = tmp_path / "hold", tmp_path / "git"
    waiting = f"while [ -e {hold} ]; do sleep 0.05; done"
    slow_git.write_text(f'#!/bin/sh\n{waiting}\nexec {shutil.which("git")} "$@"\n')
    slow_git.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    termdeck.new("cat", name="old")
    console = termdeck.attach()
    console.see("┏ old")
    hold.touch()
    console.prefix("N")
    console.type("rm the cache")
    time.sleep(0.7)
    assert "New session" not in console.text
    hold.unlink()
    console.see("New session", "rm the cache")
    assert "cache" not in termdeck.screen("old")


@pytest.mark.slow
def test_a_double_click_copies_a_word_and_a_fast_wheel_loses_no_step(termdeck):
    termdeck.new("sh", "-c", "seq 100; echo 'see (src/漢/main.py:1), twice'; cat", size="92x32")
    (termdeck.folder / "src" / "漢").mkdir(parents=True)
    (termdeck.folder / "src" / "漢" / "main.py").write_text("inside the file\n")
    console = termdeck.attach()
    x, y = console.find("src/")
    console.type(f"\x1b[<0;{x + 2};{y + 1}M\x1b[<0;{x + 2};{y + 1}m" * 2)
    console.see("to copy")
    copied = [one.text for one in console.effects if isinstance(one, Clipboard)]
    assert copied == ["src/漢/main.py:1"]
    console.lose("/70 ")
    console.type(f"\x1b[<{WHEEL_UP};{x + 1};{y + 1}M" * 5)
    console.see(" 15/70 ")
    assert b"inside the file" not in console.output
    console.press("esc")
    console.lose("/70 ")
    console.click(x + 3, y)
    console.see("inside the file")

    console.prefix("d")
    console.see("detached")
    console = termdeck.attach()
    console.prefix("]")
    console.until(lambda: console.text.count("main.py:1") == 2)
