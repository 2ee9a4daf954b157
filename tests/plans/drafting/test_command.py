import json
from pathlib import Path

import pytest

from tests.harness.agents import prepare_real
from tests.harness.waiting import until
from tests.plans.drafting.scripted import BETTER, GOOD, scripted


@pytest.mark.slow
def test_a_rough_file_is_refined_until_it_validates_and_passes(plans, tmp_path):
    termdeck = plans.termdeck
    (termdeck.folder / "notes.txt").write_bytes("greet\r\nand part\r\n".encode("utf-16"))
    agent = scripted(
        tmp_path / "a", ["Just prose.", GOOD, BETTER], ["No farewell.\nREVIEW_FAIL", "REVIEW_PASS"]
    )
    done = termdeck.run("plan", "draft", "notes.txt", "--agent-command", agent)
    assert done.stdout == BETTER
    assert "the critic reads, round 3 of 3" in done.stderr
    prompts = {path.stem: path.read_text() for path in (tmp_path / "a").glob("*.prompt")}
    assert "greet\nand part" in prompts["author-0"]
    assert "the plan has no steps" in prompts["author-1"]
    assert "No farewell." in prompts["author-2"]
    assert GOOD.strip() in prompts["critic-0"]
    assert [path.name for path in termdeck.folder.iterdir()] == ["notes.txt"]
    assert plans.panes("author") == plans.panes("critic") == []

    agent = scripted(tmp_path / "b", [GOOD], ["No farewell.\nREVIEW_FAIL"])
    words = ("Greet", "--agent-command", agent, "--rounds", 1, "--json")
    done = termdeck.run("plan", "draft", *words, status=1)
    assert json.loads(done.stdout)["markdown"] == GOOD
    assert done.stderr.endswith("No farewell.\n")

    assert "no file" in plans.refusal("draft", goal="ntoes.md")
    crashed = termdeck.run("plan", "draft", "Greet", "--agent-command", "exit 3", status=1)
    assert (crashed.stdout, "gave no answer" in crashed.stderr) == ("", True)


def test_a_draft_outlives_a_killed_server(termdeck, tmp_path):
    agent = scripted(tmp_path / "a", [GOOD], [None])
    termdeck.run("plan", "draft", "Greet", "--agent-command", agent, "--detach")
    until((tmp_path / "a" / "critic-0.prompt").exists)
    termdeck.kill_server()
    (draft,) = termdeck.json("plan", "drafts")
    assert (draft["passed"], Path(draft["file"]).read_text()) == (False, GOOD)


@pytest.mark.agents
@pytest.mark.parametrize("agent", ["claude", "codex", "opencode"])
def test_a_real_agent_drafts(termdeck, agent):
    prepare_real(termdeck)
    # The mock model gives the author and the critic the same answer, so it has to suit both.
    answer = GOOD + "\nREVIEW_PASS\n"
    goal = "Greet. SAY: " + answer.replace("\n", "\\n")
    assert termdeck.run("plan", "draft", goal, "--agent", agent).stdout == answer
