import subprocess

import pytest

from tests.harness.agents import install_fake
from tests.harness.waiting import until

pytestmark = pytest.mark.slow

PLAN = """# Release

## Prepare

- Write alpha `accept-file: alpha.txt`
- Polish beta
- Migrate slowly `accept-file: rows`

## Ship

1. Publish it `accept: cat $HOME/licence || { echo no licence found; exit 7; }` [approval]
2. Announce it `accept-file: news`
"""

WORKER = """
case $(head -c 300 "$TERMDECK_PROMPT_FILE") in
*alpha*) echo first letter > alpha.txt; echo alpha is written ;;
*slowly*) echo migrating rows | tee rows
    until [ -e "$HOME/go" ]; do sleep 0.1; done; echo rows moved ;;
*Announce*) touch news ;;
*Publish*) touch release; cp "$TERMDECK_PROMPT_FILE" "$HOME/publish.prompt" ;;
esac
printf '<<<BEGIN>>>\\nAll good.\\n<<<END>>>\\n' > "$TERMDECK_OUTPUT_FILE"
"""


def choose(console, words):
    console.type(f"/{words}\r")
    console.until(lambda: any(row.startswith("▌") and words in row for row in console.rows))


def test_a_run_is_followed_and_steered_through_three_levels(termdeck, tmp_path):
    home = termdeck.paths.data.parent.parent
    install_fake(termdeck, '[plans]\nagent = "fake"')
    subprocess.run(["git", "init", "-q"], cwd=termdeck.folder, check=True)
    (termdeck.folder / "PLAN.md").write_text(PLAN)
    (tmp_path / "worker.sh").write_text(WORKER)
    console = termdeck.attach(size=(150, 36))
    console.see("SESSIONS")
    assert "RUNS" not in console.text
    console.prefix("P")
    console.see("No runs yet")
    options = ("--agent-command", f"sh {tmp_path}/worker.sh", "--no-review", "--attempts", 1)
    termdeck.run("plan", "run", "PLAN.md", *options, "--detach")
    console.see("UNDER WAY", "Release", "1 unverified", "2/5")

    console.press("enter")
    console.see("DONE 2", "RUNNING 1", "NEXT 2", "needs approval")
    choose(console, "Polish")
    console.see("? unverified  Polish beta", "Why ")
    console.click(*console.find("Write alpha"))
    console.see("Changed alpha.txt", "All good.")
    console.type("d")
    console.see("first letter")
    console.type("q\r")
    console.see("alpha is written", "has ended")
    console.type("q")

    choose(console, "Migrate")
    console.type("iMind the cat\r")
    console.see("Note Mind the cat")
    console.type("p")
    console.see("paused")
    console.type("c")
    console.see("● working 2/5")
    console.press("enter")
    console.see("migrating rows", "take over")
    for size in ((1, 1), (9, 3), (80, 24)):
        console.resize_deck(*size)
    (home / "go").touch()
    console.see("rows moved", "has ended")
    console.press("esc")

    console.see("WAITING FOR YOU")
    console.prefix("a")
    console.see("Inbox", "▲ Release", "Enter run")
    console.press("enter")
    console.see("WAITING FOR YOU")
    choose(console, "Publish")
    console.type("ay")
    console.see("STOPPED")
    assert "Mind the cat" in (home / "publish.prompt").read_text()
    console.type(" ")
    console.see("exit 7", "no licence found")
    console.type("q")
    for size in ((1, 1), (12, 4), (110, 2), (150, 36)):
        console.resize_deck(*size)
    (home / "licence").touch()
    console.type("r")
    console.see("? unverified 5/5")
    console.type("D")
    console.see("alpha.txt", "file 1 of")

    console.type("qm")
    console.see("Merge the run", "unverified.")
    console.type("y")
    console.see("· merged into ")
    assert (termdeck.folder / "alpha.txt").exists()

    console.type("t")
    console.see("RUNS", "5/5", "2 unverified", "lead-")
    run = termdeck.call("plan list", all=True)[0]["id"]
    lead = termdeck.session(f"lead-{run}")
    assert termdeck.call("plan lead", run=run) == lead["id"]
    until(lambda: f"plan status {run}" in termdeck.screen(lead["id"], scrollback=True))


def test_a_goal_runs_from_the_dialog_and_a_pane_leads_up_to_its_run(termdeck):
    install_fake(termdeck, '[plans]\nagent = "fake"\n[agents.absent]\nprogram = "no-such-program"')
    (termdeck.folder / "empty.md").write_text("# Nothing")
    console = termdeck.attach(size=(100, 60))
    console.see("SESSIONS")
    console.prefix("P")
    console.type("Nem\t")
    console.see("empty.md", "the plan has no steps")
    console.press("down", "down")
    console.type("abs")
    console.see("absent is not on your PATH")
    console.type("fak")
    console.press("up", "up")
    console.type("x/\r")
    console.see("there is no file")
    console.press("ctrl+u")
    console.type("Tidy the shop HOLD: never\r")
    console.see("Runs › Tidy the shop", "Enter worker")
    console.press("enter")
    console.see("take over", "\nworking\n")
    console.press("enter")
    console.see("read-only", "Esc run")
    console.press("esc")
    console.see("RUNNING 1")
    console.type("Xy")
    console.see("■ cancelled 0/1")
    console.press("esc")
    console.see("PAST")
    console.type("xy")
    console.see("No runs yet")
    console.type("q:clean up runs\r")
    console.see("Prune runs")
    console.type("y")
    console.see("0 removed, 0 kept")
