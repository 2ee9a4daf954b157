"""A morning's work with nothing but the keys of an imported tmux configuration."""

import os
import shutil
from pathlib import Path

import pytest

from termdeck.terminal.effects import Clipboard
from tests.admin.test_tmux_import import GROWN
from tests.harness.agents import await_request, install_fake, made
from tests.harness.product import PROGRAM
from tests.ui.test_direct_keys import snippet


@pytest.mark.slow
def test_a_morning_with_only_the_imported_keys(termdeck, monkeypatch):
    agent = install_fake(termdeck)
    monkeypatch.setenv("PATH", f"{Path(PROGRAM).parent}:{agent.parent}:{os.environ['PATH']}")
    # A login shell would set its own PATH.
    termdeck.run("config", "set", "login_shell", "false")
    home, source = Path.home(), termdeck.folder / "src"
    source.mkdir()
    shutil.copy(GROWN, home / ".tmux.conf")
    (home / ".vimrc").write_text(f"set nocompatible noswapfile\n{snippet('vim')}")
    termdeck.run("config", "import-tmux", "--yes")
    first = termdeck.new()
    console = termdeck.attach(size=(180, 44))

    def prefix(*keys):
        console.press("ctrl+a", *keys)

    def await_focus(session):
        console.until(lambda: termdeck.focused("id") == session)

    def opened_by(key):
        known = {one["id"] for one in termdeck.call("ls")}
        prefix(key)
        console.until(lambda: termdeck.focused("id") not in known)
        return termdeck.focused("id")

    def tabs():
        return [one["sessions"] for one in termdeck.call("tab list")]

    # An editor and two shells, which start in the folder of the pane before.
    console.see("on-call")
    console.type("cd src; echo in-$(basename $PWD)\r")
    console.see("in-src")
    upper, lower = opened_by("|"), opened_by("-")
    console.type("echo also-$(basename $PWD)\r")
    console.see("also-src")
    prefix("h")
    console.type("vim -O cart.py prices.py\r")
    console.see('"prices.py"')
    console.type("itotal = 1")
    console.press("esc", "ctrl+l")
    console.type("itax = 2")
    console.press("esc")
    console.type(":wa\r")
    console.until(lambda: (source / "prices.py").exists())
    assert (source / "cart.py").read_text() == "total = 1\n"
    console.press("ctrl+l")
    await_focus(lower)
    console.press("ctrl+k")
    await_focus(upper)
    console.press("ctrl+\\")
    await_focus(lower)

    # More room, the tests, and a line of their output pasted elsewhere.
    width = termdeck.session(lower)["size"][0]
    prefix("H", "H", "H", "H")
    console.until(lambda: termdeck.session(lower)["size"][0] == width + 20)
    prefix("G")
    termdeck.see(lower, "all-42-green")
    prefix("esc")
    console.type("?all-42\rHvLhy")
    console.until(lambda: any(isinstance(one, Clipboard) for one in console.effects))
    prefix("k")
    console.type("echo ")
    prefix("p")
    termdeck.see(upper, "echo all-42-gree")
    console.press("ctrl+c")
    prefix("m")
    console.see("zoomed")
    prefix("m")
    prefix("B")
    console.until(lambda: (home / "bookmarks").exists() and (home / "bookmarks").read_text())
    assert Path((home / "bookmarks").read_text().strip()).samefile(source)

    # A note in a popup, where Ctrl+H is vim's, and a look at the scratch shell.
    prefix("g")
    console.see('"notes.txt"')
    console.lose("all-42-green")
    console.type("ishipx")
    console.press("ctrl+h", "esc")
    console.type(":wq\r")
    console.see("all-42-green")  # The popup covered it.
    assert (source / "notes.txt").read_text() == "ship\n"
    console.press("alt+t")
    console.type("echo scratch-$((2+3))\r")
    console.see("scratch-5")
    console.press("alt+t")
    console.lose("scratch-5")

    # Two shells of a second tab take one line, and then an agent works in one of them.
    left, right = opened_by("c"), opened_by("|")
    prefix("e")
    console.type("echo both-$((3+4))\r")
    for shell in (left, right):
        termdeck.see(shell, "both-7")
    prefix("e")
    console.type("cd ..; fake\r")
    console.until(lambda: termdeck.session(right)["agent"] == "fake")
    termdeck.await_state(right, "idle")
    console.type("RUN: touch migrated\r")
    console.press("alt+1")
    await_focus(upper)
    await_request(termdeck, right)
    console.press("alt+right", "enter")
    made(termdeck, "migrated")

    # Tidy up, and leave for lunch.
    prefix("<")
    console.until(lambda: tabs() == [[left, right], [first, upper, lower]])
    prefix("tab")
    await_focus(upper)
    console.press("alt+left")
    prefix("X")
    console.see("Close this tab")
    console.press("y")
    console.until(lambda: tabs() == [[first, upper, lower]])
    prefix("r")
    console.see("reloaded")
    prefix("d")
    assert console.exit_status() == 0
