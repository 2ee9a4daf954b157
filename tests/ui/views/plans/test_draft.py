from pathlib import Path

import pytest

from tests.harness.agents import install_fake
from tests.harness.waiting import until
from tests.plans.drafting.scripted import BETTER, GOOD, scripted


@pytest.mark.slow
def test_a_draft_is_read_revised_edited_saved_and_run(termdeck, tmp_path):
    install_fake(termdeck, '[plans]\nagent = "fake"')
    agent = scripted(tmp_path / "a", [GOOD, BETTER], [None, "REVIEW_PASS"])
    draft = termdeck.json("plan", "draft", "Say hello", "--agent-command", agent, "--detach")
    file = Path(draft["file"])
    (editor := tmp_path / "editor").write_text('echo "3. From the editor" >> "$1"')
    console = termdeck.attach(size=(120, 36), env={"VISUAL": f"sh {editor}"})
    console.see("RUNS", "drafting")
    console.click(*console.find("Say hello"))
    console.see("The critic reads", "1. Write the greeting accept-file: hello.txt")
    until((tmp_path / "a" / "critic-0.prompt").exists)
    console.type("X")
    console.see("Drafting was interrupted.", "i revise")
    console.type("iAlso part\r")
    console.see("Valid, with 2 steps to run. The critic passed it.")
    assert "Also part" in (tmp_path / "a" / "critic-1.prompt").read_text()

    console.type("e")
    console.see("Valid, with 3 steps", "◇ edited")
    console.press("enter")
    console.see("Editing")
    console.press(*["down"] * 4, "end")
    console.type("\r- [ ]")
    until(lambda: "hello.txt`\n- [ ]\n" in file.read_text())
    console.press("esc")
    console.see("line 6: this step is empty")
    assert "R run" not in console.text
    console.press("enter")
    console.see("Editing")
    console.press(*["down"] * 5, "end")
    console.press("ctrl+u", "ctrl+z")
    console.type(" Wave")
    console.see("- [ ] Wave")
    for size in ((1, 1), (8, 3), (120, 36)):
        console.resize_deck(*size)
    console.close()
    until(lambda: "- [ ] Wave" in file.read_text())
    termdeck.kill_server()

    console = termdeck.attach(size=(120, 36))
    console.see("SESSIONS")
    console.prefix("P")
    console.see("DRAFTS")
    console.press("enter")
    console.see("From the editor", "Valid, with 4 steps")
    for size in ((1, 1), (8, 3), (120, 36)):
        console.resize_deck(*size)
    assert list(termdeck.folder.iterdir()) == []
    console.type("s\r")
    console.see("saved")
    assert (termdeck.folder / "PLAN.md").read_text() == file.read_text()
    console.type("s\r")
    console.see("File exists")
    console.type("R")
    console.see("Run a plan", "Greeting: 4 to run")
    console.press("enter")
    console.see("Runs › Greeting", "Write the farewell")
    console.type("q/Say\rxy")
    console.until(lambda: not file.parent.exists())
    console.lose("DRAFTS")
