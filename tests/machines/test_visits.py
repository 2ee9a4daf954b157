from pathlib import Path

import pytest

from tests.checkpoints.trees import git, write
from tests.harness.agents import install_fake, start_agent
from tests.harness.machines import await_link
from tests.harness.waiting import until
from tests.machines.test_other_versions import ESCAPES, link_scripted, watch
from tests.prompts.conversing import install_lifelike
from tests.turns.checkpoints.turning import await_turn, history_of
from tests.ui.views.plans.test_runs import choose
from tests.workspace.changed_files import LINES, repository

EDITED = LINES.replace("line 20\n", "line twenty\n")
WHEEL_UP = 64


@pytest.mark.slow
def test_changes_are_reviewed_edited_and_committed_through_a_drop(termdeck, lab):
    repository(lab.folder, {"a.txt": LINES})
    write(lab.folder, {"a.txt": EDITED})
    editor = lab.home / "editor"
    editor.write_text('#!/bin/sh\necho editing; read line; for f; do :; done; echo "$line" >> "$f"')
    editor.chmod(0o755)
    with (lab.home / ".profile").open("a") as profile:
        print(f"export EDITOR={editor}", file=profile)
    hook = lab.folder / ".git" / "hooks" / "pre-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\necho the hook waits; read line < /dev/tty\n")
    hook.chmod(0o755)
    termdeck.configure('[keys.git]\ncommit = "Z"')
    termdeck.run("server", "reload")
    lab.new("cat", name="theirs")
    theirs = lab.attach()
    size = theirs.until(lambda: "SESSIONS" in theirs.text and lab.session("theirs")["size"])
    termdeck.call("new", on="lab", name="work", cwd="train", tab=True)
    console = termdeck.attach()
    console.see("lab list them")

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
    until(lambda: termdeck.focused() == "work")

    console.prefix("g")
    console.see("M a.txt")
    console.press("s")
    console.see("Staged 1")
    console.press("Z")
    console.see("1 staged file")
    console.type("Spell it")
    console.see("Spell it")
    lab.unplug()
    console.see("⊘", "Spell it", "Esc leave")
    console.type("!")
    console.see("nothing was sent")
    lab.plug_in()
    console.see("Esc cancel")
    console.type(" out\r")
    console.see("the hook waits")
    console.type("\r")
    console.see("lab: committed")
    assert git(lab.folder, "log", "-1", "--format=%s") == b"Spell it out\n"
    assert (lab.focused(), lab.session("theirs")["size"]) == ("theirs", size)

    console.press("esc")
    console.see("lab · work", "line twenty")

    lab.freeze()
    await_link(termdeck, "lab", "slow")
    console.until(lambda: "SESSIONS" in console.text or console.press("esc"))
    lab.unplug()
    console.see("lab down")
    assert "before it answered" not in console.text


@pytest.mark.slow
def test_a_turn_is_read_commented_on_found_and_undone(termdeck, lab, new_machine):
    repository(lab.folder, {"a.txt": LINES})
    install_lifelike(lab)
    lab.configure(lab.paths.config_file.read_text() + "\n[inbox]\nsettle_seconds = 0")
    lab.run("server", "reload")
    write(lab.home, {"edited": EDITED})
    ann = start_agent(lab, "fake", name="ann")
    script = "DO: cp ~/edited a.txt\nSAY: The walrus is at a.txt:20"
    lab.call("prompt", session=ann, text=script, wait=True)
    await_turn(history_of(lab), "cp ~")
    new_machine("attic").add_to(termdeck).unplug()
    console = termdeck.attach(size=(160, 40))
    console.see("The walrus is at a.txt:20")

    x, y = console.find("a.txt:20")
    console.click(x + 1, y)
    console.see("lab · ann", "line twenty")
    console.press("esc")
    console.lose("lab · ann")
    console.prefix("t")
    console.see("1 turn", "SESSIONS")
    console.prefix("t")
    console.lose("1 turn")

    console.prefix("u")
    console.see("cp ~/edited", "1 of 1")
    console.press("enter")
    console.see("+ line twenty", "file 1 of 1")
    console.type("\rUse digits.\r")
    console.see("1 comment", "│ Use digits.")
    console.press("A")
    lab.see(ann, "Use digits.")

    console.prefix("/")
    console.type("walrus")
    console.see("lab/ann", "The walrus is at", "no answer from attic", "● The walrus")
    console.press("enter")
    console.see("walrus", "of 2")

    console.prefix("O")
    console.type("t")
    console.see("lab · ann", "2 turns")
    console.prefix("v")
    console.see("line twenty", "line 20 of 40")

    console.prefix(":")
    console.type("project show\r")
    console.see("on lab")
    console.press("enter")
    console.see("Project show", "train")

    watcher = termdeck.attach("attach", "--read-only", size=(160, 40))
    undo(watcher)
    watcher.see("read-only; attach without")
    assert (lab.folder / "a.txt").read_text() == EDITED
    undo(console)
    until(lambda: (lab.folder / "a.txt").read_text() == LINES, lambda: console.text)


def undo(console):
    console.prefix(":")
    console.type("undo last turn\r")
    console.see("Undo 2", "[y/N/d]")
    console.press("y")


@pytest.mark.slow
def test_a_run_is_found_steered_and_landed_with_no_remote_pane(termdeck, lab):
    repository(lab.folder, {"PLAN.md": "# Release\n\n- Write alpha `accept-file: alpha.txt`\n"})
    worker = lab.home / "worker.sh"
    worker.write_text(
        'echo writing; until [ -e "$HOME/go" ]; do sleep 0.1; done; echo a > alpha.txt\n'
        "printf '<<<BEGIN>>>\\nAll good.\\n<<<END>>>\\n' > \"$TERMDECK_OUTPUT_FILE\""
    )
    termdeck.new("cat", name="here")
    console = termdeck.attach(size=(150, 36))
    console.prefix("P")
    console.see("ON lab", "No runs yet")
    lab.run("plan", "run", "PLAN.md", "--agent-command", f"sh {worker}", "--no-review", "--detach")
    console.see("Release", "0/1")
    choose(console, "Release")
    console.press("enter")
    console.see("RUNNING 1")
    console.press("enter")
    console.see("writing", "take over")
    console.press("esc", "esc")
    console.see("ON lab")
    (lab.home / "go").touch()
    console.see("1/1", "m merge")
    console.press("m")
    console.see("Merge “Release” into main?", "on lab", "ON THIS MACHINE")
    console.type("y")
    until((lab.folder / "alpha.txt").exists, lambda: console.text)


@pytest.mark.slow
def test_a_full_screen_agent_scrolls_into_its_transcript_and_its_worktree_lands(
    termdeck, new_machine
):
    lab = new_machine("lab", delay=0.05)
    repository(lab.folder, {"a.txt": LINES})
    program = install_fake(lab)
    program.write_text(program.read_text().replace('"""\n', '"""\nprint("\\x1b[?1049h")\n', 1))
    lab.add_to(termdeck)
    ann = start_agent(lab, "fake", name="ann", worktree=True)
    lab.call("prompt", session=ann, text="SAY: hello", wait=True)
    console = termdeck.attach()
    x, y = console.find("fake: hello")
    console.prefix("[")
    console.see("turn 1 of 1", "its screen")
    console.press("y")
    console.see("copy")
    console.press("esc")
    console.lose("turn 1 of 1")
    console.prefix("]")
    lab.see(ann, "> hello")
    console.mouse(x, y, button=WHEEL_UP)
    console.see("turn 1 of 1")
    console.type(" fork this")
    lab.see(ann, "> hello fork this")

    worktree = Path(lab.session(ann)["cwd"])
    write(worktree, {"a.txt": EDITED})
    git(worktree, "commit", "-qam", "Spell it out")
    console.prefix("O")
    console.see("land")
    console.press("m")
    console.see("lab · ann", "y yes")
    console.press("y")
    until(lambda: (lab.folder / "a.txt").read_text() == EDITED, lambda: console.text)


def test_a_guest_gets_no_clipboard_and_can_always_be_left(termdeck, tmp_path):
    frame = {"columns": 30, "lines": 3, "rows": [[0, ["", "", f"drawn {ESCAPES}"]]]}
    state = {"layers": {"views": {"hints": [["x", ESCAPES]], "modes": ["no such mode"]}}}
    news = [{"copied": "rm -rf ~"}, {"frame": frame, "corner": [1999, 1999]}, {"state": state}]
    replies = watch(sessions={"a1": {"name": "train", "pid": 7}})
    replies["machine visit"] = [{"item": item} for item in news]
    link_scripted(termdeck, tmp_path, commands={"machine visit": ["id"]}, replies=replies)
    await_link(termdeck, "lab", "up")
    console = termdeck.attach(env={"A_SECRET": "swordfish"})
    console.see("lab/train")
    console.prefix("g")
    console.see("drawn a", "on lab")
    console.until(lambda: "drawn" not in console.text or console.press("esc"))
    console.prefix("]")
    console.see("nothing has been copied yet")
    assert "swordfish" not in (tmp_path / "heard").read_text()
