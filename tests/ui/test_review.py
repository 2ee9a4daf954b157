from pathlib import Path

import pytest

from termdeck.commands.handlers.landing_message import subject_of
from tests.checkpoints.trees import git, turn, write
from tests.commands.test_review_commands import in_conflict, received
from tests.harness.agents import start_agent
from tests.harness.waiting import until
from tests.prompts.conversing import install_lifelike, prompts_of
from tests.turns.checkpoints.turning import await_turn, history_of
from tests.ui.views.plans.test_runs import choose
from tests.workspace.changed_files import LINES, commit, repository

EDITED = LINES.replace("line 20\n", "line twenty\n")


def cursor_on(console, text):
    """The cursor's row of the screen, once that text follows the cursor."""
    return console.until(
        lambda: next((y for y, r in enumerate(console.rows) if text in r.partition("▶")[2][:40]), 0)
    )


def open_changes(termdeck, size=(100, 30)):
    console = termdeck.attach(size=size)
    console.prefix("g")
    console.see("M a.txt")
    console.press("enter")
    console.see("Changes in")
    return console


@pytest.mark.slow
def test_comments_on_a_turn_go_to_its_agent(termdeck):
    repository(termdeck.folder, {"a.txt": LINES})
    install_lifelike(termdeck)
    write(Path.home(), {"edited": EDITED})
    ann = start_agent(termdeck, "fake")
    start_agent(termdeck, "fake")
    termdeck.call("prompt", session=ann, text="DO: cp ~/edited a.txt", wait=True)
    await_turn(history_of(termdeck), "cp ~")
    console = termdeck.attach(size=(200, 40))
    console.prefix("u")
    console.see("cp ~/edited", "1 of 1")
    console.press("enter")
    cursor_on(console, "+ line twenty")
    console.press("<")
    cursor_on(console, "- line 20")
    console.type("\rKeep this.\r")
    console.see("1 comment", "│ Keep this.")
    console.type(">Vjj\rhalf")
    console.see("Comment on a.txt:20-22")
    console.press("esc")
    console.lose("half")
    console.type("kkVjj\r typed\r")
    console.see("2 comments", "half typed")
    console.type("j\rDrop me.\r")
    console.see("3 comments")
    console.type("dy")
    console.see("2 comments")
    console.press("R")
    console.see("a.txt:20-22  half typed")
    console.type("\r Really.\r")
    console.see("Keep this. Really.")
    console.type("qA")
    assert received(termdeck, ann) == (
        "Address 2 review comments on your changes.\n\n"
        "1. a.txt (removed, after line 19)\n```diff\n-line 20\n```\nKeep this. Really.\n\n"
        "2. a.txt:20-22\n```diff\n+line twenty\n line 21\n line 22\n```\nhalf typed"
    )
    console.lose("half typed")
    assert "Traceback" not in termdeck.log()


@pytest.mark.slow
def test_the_diff_follows_edits_and_keeps_the_readers_place_and_comments(termdeck):
    root = repository(termdeck.folder, {"a.txt": LINES})
    write(root, {"a.txt": EDITED})
    termdeck.new("cat")
    console = open_changes(termdeck)
    console.type("j\rSpell it.\r")
    console.see("│ Spell it.")
    row = cursor_on(console, "20 + line twenty")
    write(root, {"a.txt": "top\n" * 50 + EDITED, "0 first.txt": "new\n"})
    assert cursor_on(console, "70 + line twenty") in (row, row + 2)  # The list takes two rows.
    console.see("hunk 2 of 2", "0 first.txt")
    assert console.find("Spell it.")[1] == cursor_on(console, "twenty") + 2

    write(root, {"a.txt": "top\n" * 50 + EDITED.replace("twenty", "XX")})
    cursor_on(console, "70 + line XX")
    console.press("g")
    console.see("on line 20, changed or not in this diff", "+ line twenty", "Spell it.")
    for size in ((1, 1), (12, 3), (40, 20), (200, 50)):
        console.resize_deck(*size)
        console.press("G", "pageup", "|")
    assert "Traceback" not in termdeck.log()


@pytest.mark.slow
def test_a_file_stays_seen_until_it_changes(termdeck):
    root = repository(termdeck.folder, {"a.txt": LINES, "b.bin": b"\0a", "c.txt": "c\n"})
    write(root, {"a.txt": EDITED, "b.bin": b"\0b", "c.txt": "d\n"})
    termdeck.new("cat")
    console = open_changes(termdeck)
    console.press("space")
    console.see("✓ a.txt", "file 2 of 3", "Binary files")
    console.press("space")
    console.see("2 seen", "file 3 of 3")
    termdeck.call("server stop")
    git(root, "add", "a.txt")
    write(root, {"b.bin": b"\0c"})
    console = open_changes(termdeck)
    console.see("1 seen", "✓ a.txt", "M b.bin")
    write(root, {"b.bin": b"\0b"})
    console.see("2 seen")
    write(root, {"b.bin": b"\0d"})
    console.see("1 seen")


@pytest.mark.slow
def test_renames_long_lines_and_a_very_long_diff(termdeck):
    wide = "x" * 100_000
    root = repository(termdeck.folder, {"old.txt": LINES, "min.js": f"{wide} one {wide}"})
    (root / "old.txt").unlink()
    many = "".join(f"x = {number}\n" for number in range(50_000))
    commit(root, {"new.txt": EDITED, "min.js": f"{wide} two {wide}", "z.py": many}, "all")
    termdeck.new("cat")
    console = termdeck.attach(size=(100, 45))
    console.prefix("g", "2")
    console.see("all")
    console.press("enter")
    console.see("file 1 of 3", "[99,901 characters]…", " one ", " two ", "No newline at end")
    console.press("tab")
    console.see("R new.txt", "Renamed from old.txt", "+ line twenty")
    console.press("tab")
    console.see("+ x = 0")
    console.press("G")
    cursor_on(console, "50000 + x = 49999")


def test_undo_shows_its_diff(termdeck):
    write(termdeck.folder, {"a": "old\n"})
    turn(history_of(termdeck), {"a": "first\n"}, prompt="first turn")
    termdeck.new("cat")
    console = termdeck.attach(size=(100, 30))
    console.prefix("u")
    console.see("1 of 1")
    console.press("u")
    console.see("Go ahead?", "- first", "+ old")


@pytest.mark.slow
def test_a_conflict_with_no_agent_goes_to_a_new_one(termdeck):
    in_conflict(repository(termdeck.folder, {"a.txt": LINES}), "merge")
    install_lifelike(termdeck)
    termdeck.new("cat")
    console = termdeck.attach()
    console.prefix("g")
    console.see("merge in progress", "H to the agent")
    console.press("H")
    console.see("A new fake")
    console.type("new fake\r")
    console.see("1 file in conflict")
    (agent,) = (one["id"] for one in termdeck.call("ls") if one["agent"] == "fake")
    assert "- a.txt (both changed)" in until(lambda: prompts_of(termdeck, agent))[0]


@pytest.mark.slow
def test_landing_suggests_the_task_and_hands_its_conflict_over(termdeck):
    root = repository(termdeck.folder, {"a.txt": LINES})
    install_lifelike(termdeck)
    agent = start_agent(termdeck, "fake", name="ann", worktree=True)
    folder = Path(termdeck.session(agent)["cwd"])
    task = "Please spell out twenty. DO: sed -i s/20/twenty/ a.txt"
    termdeck.call("prompt", session=agent, text=task, wait=True)
    await_turn(history_of(termdeck, folder), "spell")
    commit(root, {"a.txt": LINES.replace("line 20\n", "line XX\n")}, "Roman")
    console = termdeck.attach()
    console.prefix(":")
    console.type("review this session\r")
    console.see("Land ann", "+ line twenty")
    write(folder, {"b.txt": "later\n"})
    console.see("file 1 of 2")
    console.press("m")
    console.see("Spell out twenty", "edit the message")
    console.press("enter")
    console.see("conflicts with main", "H agent")
    console.press("H")
    console.see("merge in progress", "1 file in conflict")
    until(lambda: "- a.txt (both changed)" in prompts_of(termdeck, agent)[-1])
    assert git(folder, "log", "-1", "--format=%s") == b"Spell out twenty\n"


@pytest.mark.slow
def test_a_runs_step_takes_comments_and_its_conflict_goes_to_an_agent(termdeck):
    plan = "1. Spell it `accept: grep twenty a.txt`\n2. Wait `accept-file: waited`\n"
    root = repository(termdeck.folder, {"a.txt": LINES, "PLAN.md": plan})
    worker = """if grep -q twenty a.txt; then until [ -e ~/go ]; do sleep 0.1; done; touch waited
        else sed -i s/20/twenty/ a.txt; fi
        printf '<<<BEGIN>>>\\nDone.\\n<<<END>>>\\n' > "$TERMDECK_OUTPUT_FILE"
    """
    install_lifelike(termdeck)
    termdeck.run("plan", "run", "PLAN.md", "--agent-command", worker, "--no-review", "--detach")
    console = termdeck.attach(size=(100, 40))
    console.prefix("P")
    console.see("1/2")
    console.press("enter")
    console.see("DONE 1")
    choose(console, "Spell it")
    console.press("d")
    console.see("+ line twenty")
    console.type("j\rUse capitals.\r")
    console.see("│ Use capitals.")
    console.press("A")
    console.see("noted for the run's coming steps")
    console.press("q")
    console.see("Note Address 1 review comment")

    commit(root, {"a.txt": LINES.replace("line 20\n", "line XX\n")}, "Roman")
    write(Path.home(), {"go": ""})
    console.until(lambda: termdeck.call("plan list", all=True)[0]["status"] == "completed")
    console.see("m merge")
    console.press("m")
    console.see("Merge the run")
    console.press("y")
    console.see("H agent")
    console.press("H")
    console.see("A new fake")
    console.type("new fake\r")
    console.see("merge in progress", "1 file in conflict")


@pytest.mark.parametrize(
    ("task", "subject"),
    [
        ("add a coupon column to orders", "Add a coupon column to orders"),
        ("Hey, can you fix feed.py? It breaks on empty titles.", "Fix feed.py"),
        ("# Round totals\n\nThey are off by a cent.", "Round totals"),
        ("parseDate fails on e.g. leap days, please", "parseDate fails on e.g. leap days"),
        ("rename " + "word " * 30, ("Rename " + "word " * 13).strip()),
    ],
)
def test_a_subject_is_the_tasks_first_sentence(task, subject):
    assert subject_of(task) == subject
