import os
import subprocess

import pytest

from termdeck.workspace.files.contents import MOST_BYTES


def git(termdeck, *words):
    identity = ("-c", "user.name=Ada", "-c", "user.email=ada@example.com")
    subprocess.run(["git", *identity, *words], cwd=termdeck.folder, check=True, capture_output=True)


def attach(termdeck):
    termdeck.new()
    console = termdeck.attach(size=(140, 30))
    console.see("┏ shell")
    return console


def test_every_kind_of_file_has_a_preview_that_follows_it(termdeck):
    folder = termdeck.folder
    (folder / "a").mkdir()
    (folder / "a" / "inner.txt").touch()
    (folder / "b.py").write_text("".join(f"value_{n} = {n}\n" for n in range(500)))
    (folder / "c.bin").write_bytes(b"\0\1\2")
    (folder / "d.log").write_text("a long log\n" * (MOST_BYTES // 10))
    (folder / "e.txt").touch()
    os.mkfifo(folder / "f.pipe")
    (folder / "g.link").symlink_to("missing")
    console = attach(termdeck)
    console.prefix("e")
    console.see("0 folders, 1 file", "inner.txt")
    console.press("down")
    console.see("value_0 = 0", "more: Shift+↓")
    console.press("shift+down")
    console.see("value_35 = 35")
    (folder / "b.py").write_text("rewritten = True\n")
    console.see("rewritten = True")
    for text in ("binary file of 3 bytes", "Only its start", "is empty", "a pipe", "No such file"):
        console.press("down")
        console.see(text)


def test_the_finder_and_the_search_show_the_place(termdeck):
    (termdeck.folder / "notes.txt").write_text("".join(f"note {n}.\n" for n in range(1, 300)))
    console = attach(termdeck)
    console.prefix("f")
    console.type("notes:200")
    console.see("notes.txt:200", "note 199.", "note 201.")
    console.prefix("ctrl+f")
    console.type("note 77.")
    console.see("notes.txt:77", "note 76.")
    console.press("esc")
    console.see("Find a file", "note 199.")


@pytest.mark.slow
def test_git_shows_the_change_the_commit_the_branch_and_the_stash(termdeck):
    file = termdeck.folder / "price.txt"
    git(termdeck, "init", "-b", "main")
    for branch, text in (("main", "first"), ("offer", "discounted")):
        git(termdeck, "checkout", "-B", branch)
        file.write_text(f"{text} price\n")
        git(termdeck, "add", ".")
        git(termdeck, "commit", "-m", "Set the price", "-m", f"The reason on {branch}.")
    git(termdeck, "checkout", "main")
    file.write_text("stashed price\n")
    git(termdeck, "stash")
    file.write_text("second price\n")
    console = attach(termdeck)
    console.prefix("g")
    console.see("- first price", "+ second price")
    file.write_text("third price\n")
    console.see("+ third price")
    console.press("tab")
    console.see("The reason on main.", "+ first price")
    console.press("tab")
    console.see("offer")
    console.press("down")
    console.see("what it adds", "+ discounted price")
    console.press("tab")
    console.see("+ stashed price")


def test_the_session_finder_shows_a_live_screen_and_resizes_nothing(termdeck):
    hidden = termdeck.new(name="hidden")
    termdeck.new(tab=True)
    console = termdeck.attach(size=(140, 30))
    console.see("┏ shell")
    termdeck.call("send", session=hidden, text="size=$(stty size); echo set$?", enter=True)
    termdeck.see(hidden, "set0")
    console.prefix("j")
    console.type("hidden")
    console.see("its pane, live", "set0")
    check = '[ "$size" = "$(stty size)" ]; echo same$?'
    termdeck.call("send", session=hidden, text=check, enter=True)
    console.see("same0")
