import pytest

from termdeck.checkpoints.turns import Turns
from tests.checkpoints.trees import shared_turn, turn, write
from tests.turns.checkpoints.turning import history_of

LONG = "".join(f"line {number}\n" for number in range(200))


def agree(console):
    console.see("[y/N/d]")
    console.press("y")
    console.lose("to overwrite")


@pytest.mark.slow
def test_reading_diffs(termdeck):
    history = history_of(termdeck)
    write(termdeck.folder, {"long.txt": LONG})
    history.take("start")
    edited = LONG.replace("0\n", "0 edited\n")
    turn(history, {"a.py": "x = 1\n", "long.txt": edited}, prompt="add retries")
    termdeck.new("cat")
    console = termdeck.attach(size=(130, 30))
    console.see("CHECKPOINTS", "3 add retr", "+21 −20")
    history.take("later")
    termdeck.call("checkpoint create", name="by-call", workspace=str(termdeck.folder))
    console.see("5 by-call")

    console.click(*console.find("3 add retr"))
    console.see("file 1 of 2", "+ x = 1")
    console.press("n")
    console.see("file 2 of 2", "+ line 0 edited")
    console.until(lambda: "line 190 edited" in console.text or console.press("n"))
    console.click(*console.find("a.py"))
    console.see("+ x = 1")
    for size in ((1, 1), (20, 4), (80, 24)):
        console.resize_deck(*size)
    console.see("file 1 of 2")
    console.press("q")

    console.prefix("u")
    console.see("1 of 4")
    console.press("space", "G", "enter")
    console.see("From 1 to 5")
    console.prefix("D")
    console.see("Since you last looked", "file 1 of 2")
    console.until(history.records.seen)
    console.prefix("D")
    console.see("Nothing has changed since you last looked")
    assert "Traceback" not in termdeck.log()


@pytest.mark.slow
def test_creating_and_reverting(termdeck):
    termdeck.configure("[inbox]\nsettle_seconds = 0")
    folder, history = termdeck.folder, history_of(termdeck)
    write(folder, {"a": "old\n", "b": "old\n"})
    turn(history, {"a": "first\n", "b": "first\n"}, prompt="first turn")
    turn(history, {"c": "second\n"}, prompt="second turn")
    termdeck.new("cat")
    console = termdeck.attach(size=(100, 30))
    console.see("CHECKPOINTS")
    console.prefix("u")
    console.see("1 of 2")
    console.press("c")
    console.type("both done\r")
    console.see("2 of 3")

    console.press("G", "enter")
    console.see("file 1 of 2")
    console.press("r")
    agree(console)
    assert [(folder / name).read_text() for name in "ab"] == ["old\n", "first\n"]

    Turns(history).begin("busy", refresh=True)
    console.press("q", "u")
    console.see("Waiting for busy")
    Turns(history).end("busy")
    console.see("Undo 2: first turn", "overwrite  b", "[y/N/d]")
    console.press("d")
    console.see("- first", "+ old")
    console.press("q", "enter")
    console.lose("Undo 2: first turn")
    assert (folder / "b").read_text() == "first\n"
    console.press("u")
    agree(console)
    assert [(folder / name).read_text() for name in "bc"] == ["old\n", "second\n"]

    console.see("(undone) first turn", "before undo of 2")
    console.press("g", "u")
    console.see("Take back the undo of 2")
    agree(console)
    assert (folder / "b").read_text() == "first\n"
    console.lose("(undone) first turn")
    console.press("q")
    console.prefix(":")
    console.type("undo last turn\r")
    console.see("Undo 4: second turn", "delete     c")


@pytest.mark.slow
def test_undo_asks_about_each_unclear_file(termdeck):
    termdeck.configure("[inbox]\nsettle_seconds = 0")
    shared_turn(history_of(termdeck), dict.fromkeys("abcd", ""))
    termdeck.new("cat")
    console = termdeck.attach(size=(100, 30))
    console.see("CHECKPOINTS")
    console.prefix("u")
    console.see("1 of 2")
    for keys in (("y", "esc"), ("y", "n", "a")):
        console.press("u")
        console.see("ask        a  (may be the work of s)", "Go ahead?")
        console.press("y")
        console.see("Delete a too?")
        console.press(*keys)
        console.lose("Delete")
    console.see("except for b")
    assert [path.name for path in termdeck.folder.iterdir()] == ["b"]


def test_a_skipped_workspace_says_why(termdeck):
    termdeck.configure("[checkpoints]\nfiles = 1")
    write(termdeck.folder, {"a": "", "b": ""})
    console = termdeck.attach()
    console.see("CHECKPOINTS")
    termdeck.run("checkpoint", "create", "x", status=1)
    console.see("no checkpoints here")
