import pytest

from tests.checkpoints.trees import git, write
from tests.harness.machines import await_link
from tests.workspace.changed_files import LINES, repository

EDITED = LINES.replace("line 20\n", "line twenty\n")


@pytest.fixture(autouse=True)
def no_faults(termdeck, lab):
    yield
    assert "Traceback" not in termdeck.log() + lab.log()


def changed_repository(lab):
    repository(lab.folder, {"a.txt": LINES})
    write(lab.folder, {"a.txt": EDITED})


def test_changes_are_reviewed_edited_and_committed_through_a_drop(termdeck, lab):
    changed_repository(lab)
    editor = lab.home / "editor"
    editor.write_text('#!/bin/sh\necho editing; read line; for f; do :; done; echo "$line" >> "$f"')
    editor.chmod(0o755)
    with (lab.home / ".profile").open("a") as profile:
        print(f"export EDITOR={editor}", file=profile)
    termdeck.configure('[keys.git-changes]\ncommit = "Z"')
    lab.new("cat", name="theirs")
    theirs = lab.attach()
    size = theirs.until(lambda: "SESSIONS" in theirs.text and lab.session("theirs")["size"])
    termdeck.call("new", on="lab", name="work", cwd="train", tab=True)
    console = termdeck.attach()
    console.see("keeps them")

    console.prefix("e")
    console.see("lab · work", "a.txt")
    console.press("enter")
    console.see("line twenty")
    console.press("e")
    console.see("editing")
    assert (termdeck.focused(), lab.focused()) == ("editor", "theirs")
    console.type("added afar\r")
    console.see("lab · work", "line twenty")
    assert (lab.folder / "a.txt").read_text().endswith("added afar\n")

    console.prefix("g")
    console.see("M a.txt")
    console.type("sZSpell it")
    console.see("Spell it")
    lab.unplug()
    console.see("⊘", "Spell it", "Esc leave")
    console.type("!")
    console.see("nothing was sent")
    lab.plug_in()
    console.lose("Esc leave")
    console.type(" out\r")
    console.see("lab: committed")
    assert git(lab.folder, "log", "-1", "--format=%s") == b"Spell it out\n"
    assert (lab.focused(), lab.session("theirs")["size"]) == ("theirs", size)

    lab.freeze()
    await_link(termdeck, "lab", "slow")
    console.press("esc", "esc")
    console.see("SESSIONS")
    lab.thaw()
