"""The run dialog, the report, and repairing a run in the deck."""

import json

import pytest

from termdeck.commands.declared.runs import RUN_ARGUMENTS
from tests.plans.driver.running import Plans, numbered, record, step

pytestmark = pytest.mark.slow


def fill(console, label, text):
    """Go down the form to an input, and type there."""
    while f"› {label} " not in console.text:
        (at,) = (row for row in console.rows if "│ › " in row)
        console.press("down")
        console.until(lambda at=at: at not in console.rows and "│ › " in console.text)
    console.type(text)


def test_the_dialog_takes_all_that_plan_run_takes(termdeck, monkeypatch):
    monkeypatch.chdir(termdeck.folder)
    plans = Plans(termdeck)
    plans.write(numbered(step("a")))
    plans.init()
    console = termdeck.attach(size=(100, 60))
    console.see("SESSIONS")
    console.prefix("P")
    console.type("NPLAN.md")
    console.see("Shop: 1 to run")
    fill(console, "Check", "test -e README\ntest -d .")
    fill(console, "Options", "all")
    own = ("file", "goal", "detach")
    names = [
        one.name.replace("_", " ").capitalize() for one in RUN_ARGUMENTS if one.name not in own
    ]
    console.see(*(f" {name}  " for name in names))

    console.resize_deck(80, 24)
    console.see("↓ more")
    fill(console, "Agent command", plans.worker)
    fill(console, "Jobs", "many\r")
    console.see("Jobs takes a whole number")
    console.press("ctrl+u")
    console.type("2\r")
    console.see("✓ done 1/1")
    options = json.loads(record(plans.status(), "request.json"))["options"]
    assert (options["jobs"], options["checks"]) == (2, ["test -e README", "test -d ."])


def test_edits_made_while_a_worker_ran_are_asked_about(termdeck, monkeypatch):
    monkeypatch.chdir(termdeck.folder)
    plans = Plans(termdeck)
    plans.init()
    plans.script(b=f"sed -i s/bb.txt/b.txt/ {plans.folder}/PLAN.md; echo b > b.txt; report")
    plans.run(numbered("b `accept: test -s bb.txt`"), attempts=1)
    console = termdeck.attach(size=(80, 24))
    console.see("SESSIONS")
    console.prefix("P")
    for answer, outcome in (("n", "nothing was changed"), ("y", "Retrying s1.1")):
        console.type("c")
        console.see("Are these edits yours", "is now `test -s b.txt`")
        console.type(answer)
        console.see(outcome)
    assert not plans.wait()["shortfall"]


def test_a_failed_run_is_read_and_repaired(termdeck, monkeypatch):
    monkeypatch.chdir(termdeck.folder)
    plans = Plans(termdeck)
    plans.init()
    plans.script(b='[ $TRY = 2 ] && await go; echo b > b.txt; report "Wrote the bee"')
    plans.run(numbered(step("a"), "b `accept: test -s bb.txt`"), attempts=1)
    console = termdeck.attach(size=(160, 40))
    console.see("SESSIONS")
    console.prefix("P")
    console.see("1 DOUBT", "failed  s1.2  the check `test -s bb.txt` failed", "Wrote the bee")
    console.type("R")
    console.see("Runs › Shop › Report", "1 of 2 steps verified, 1 failed")
    console.type("q\r")

    plans.write(numbered(step("a"), step("b")))
    console.type("o")
    console.see("Retry s1.2 with other options")
    fill(console, "Permission", "full\r")
    console.see("Retrying s1.2", "is now `test -s b.txt`", "--permission is now full")
    plans.await_call("b", 2)
    console.type("\r\r")
    console.see("take over")
    console.press("enter")
    console.see("s1.2 b · exec sh", "attempt 2, since the check `test -s bb.txt` failed")
    plans.release()
    assert not plans.wait()["shortfall"]


def test_the_dialog_reads_the_plan_again_when_its_folder_changes(termdeck):
    for folder, plan in ((".", "# Here\n- One\n"), ("sub", "# There\n- One\n- Two\n")):
        (termdeck.folder / folder).mkdir(exist_ok=True)
        (termdeck.folder / folder / "PLAN.md").write_text(plan)
    console = termdeck.attach()
    console.prefix("P")
    console.type("N")
    console.see("Run a plan")
    console.type("PLAN.md")
    console.see("Here: 1 to run")
    console.press("down")
    console.type("/sub")
    console.press("up")
    console.see("There: 2 to run")
