import shutil

import pytest

from tests.checkpoints.trees import write
from tests.harness.agents import install_fake, start_agent
from tests.harness.waiting import until
from tests.workspace.changed_files import LINES, ODD_NAMES, repository

CODE = "def total(items):\n    return sum(items)\n"


def survives_any_size(console, text):
    for size in ((1, 1), (12, 3), (100, 30)):
        console.resize_deck(*size)
    console.see(text)


def test_tree_finder_search_and_editor(termdeck, tmp_path):
    root = repository(termdeck.folder, {"src/cart.py": CODE, "notes.txt": LINES, "logo": b"\0"})
    write(root, {"src/cart.py": CODE + "print(total([]))\n"} | dict.fromkeys(ODD_NAMES, "odd"))
    write(tmp_path, {"editor": 'echo "opened $1" >> "$2"'})
    termdeck.new("cat")
    console = termdeck.attach(env={"VISUAL": f"sh {tmp_path}/editor"})

    console.prefix("e")
    console.see("• ▸ src/", "?   two␊lines", "漢字.txt", "bad�")
    console.press("enter")
    console.see("M     cart.py")
    console.type("cdeep/new.py\r")
    console.see("▾ deep/", "new.py")
    console.type("r\x17old\r")
    console.see("new.old")
    console.press("x", "y")
    console.see("is in the trash")
    console.press("u", "enter")
    console.until((root / "src/deep/new.old").exists)
    survives_any_size(console, "new.old")

    console.prefix("f")
    console.type("nts:30\r")
    console.see("line 30 of 40")
    console.press("e")
    console.see("line 30 of 41")
    assert (root / "notes.txt").read_text().endswith("opened +30\n")
    write(root, {"notes.txt": LINES.replace("line 31", "changed on disk")})
    console.see("changed on disk")
    console.type("/LINE 3\r")
    console.see("nothing here matches")
    console.type("/line 7\r")
    console.see("line 7 of 40")
    survives_any_size(console, "line 7 of 40")
    console.prefix("f")
    console.type("logo\r")
    console.see("logo is a binary file")

    console.prefix("ctrl+f")
    console.type("total(")
    console.see("2 lines in 1 file", "print(total([]))")
    console.press("ctrl+r")
    console.see("cannot search")
    console.press("ctrl+r")
    console.see("2 lines in 1 file")
    survives_any_size(console, "2 lines in 1 file")
    console.press("enter")
    console.see("line 1 of 3")
    console.type("*items\r")
    console.see("whole word", "return sum(items)", "2 lines")

    console.prefix("e")
    console.see("▸ src/")
    shutil.rmtree(root)
    console.see("cannot read")


@pytest.mark.slow
def test_paths_on_screen_open_and_selections_reach_an_agent(termdeck):
    root = repository(termdeck.folder, {"src/cart.py": CODE, "notes.txt": LINES})
    install_fake(termdeck)
    agent = start_agent(termdeck, "fake")
    termdeck.call(
        "prompt", session=agent, text="SAY: see notes.txt:12 and src/cart.py:2", wait=True
    )
    console = termdeck.attach(size=(140, 40))
    console.see("notes.txt:12")
    x, y = console.until(
        lambda: next(
            (
                (r.rindex("notes.txt:12"), y)
                for y, r in [*enumerate(console.rows)][::-1]
                if "notes.txt:12" in r[30:]
            ),
            None,
        )
    )
    console.click(x + 2, y)
    console.see("line 12 of 40")
    console.press("v", "down", "a")
    console.see("In notes.txt:12-13:")
    console.type("SAY: noted\r")
    termdeck.see(agent, "line 13")
    termdeck.await_state(agent, "idle")

    console.prefix("v")
    console.see("a-z open")
    console.type(console.rows[console.find("fake: see")[1]].partition("src/cart.py:2")[0][-1])
    console.see("line 2 of 2")
    console.prefix("t")
    console.see("turn 2 of 2")
    console.press("v")
    console.see("Open a file")
    console.type("cart\r")
    console.see("line 2 of 2")
    console.press("q")
    console.click(*console.find("notes.txt:12-13"))
    console.see("line 12 of 40")

    write(root, {"src/cart.py": CODE.replace("sum", "max")})
    termdeck.run("file", "send", agent, "src/cart.py", "SAY: why max", "--hunk", "1")
    termdeck.see(agent, "+    return max(items)")


@pytest.mark.slow
def test_a_file_is_named_from_the_folder_of_an_agent_typed_into_a_shell(termdeck):
    repository(termdeck.folder, {"src/cart.py": CODE})
    program, shell = install_fake(termdeck), termdeck.new()
    termdeck.call("send", session=shell, text=f"(cd src && {program})", enter=True)
    until(lambda: termdeck.session(shell)["label"] == "fake")
    termdeck.new("cat", tab=True)
    console = termdeck.attach()
    console.prefix("f")
    console.type("cart\r")
    console.see("line 1 of 2")
    console.type("a")
    console.see("In cart.py:")
