import pytest

from tests.harness.agents import install_fake
from tests.harness.waiting import until
from tests.workspace.checkouts import repository


@pytest.mark.slow
def test_each_project_keeps_its_agent_model_and_permission_through_a_restart(termdeck, tmp_path):
    install_fake(termdeck)
    (blog := tmp_path / "blog").mkdir()
    termdeck.new(cwd=str(blog))
    termdeck.new(tab=True)
    until(lambda: len(termdeck.json("project", "list")) == 2)
    console = termdeck.attach()
    console.prefix("N")
    console.see("› Prompt", "[shop]", " blog ")
    console.type("SAY: hello\tfake\t\t\t")
    console.press("down")
    console.type("small\task\r")
    console.see("fake: hello")
    console.lose("New session")
    console.close()
    termdeck.new(agent="fake", permission="full", model="scripted")
    termdeck.run("server", "restart")

    console = termdeck.attach()
    console.prefix("N")
    console.see("[fake]", "Model       small", "[ask]")
    console.type("\t\t\tblog")
    console.see("/blog", "[default]", "the agent's own")
    console.press("left")
    console.see("[shop]", "Model       small", "[ask]")
    console.type("b\r")
    until(lambda: [one for one in termdeck.call("ls") if one["cwd"] == str(blog)][1:])


@pytest.mark.slow
def test_a_changed_default_agent_wins_over_the_remembered_one(termdeck):
    install_fake(termdeck)
    console = termdeck.attach()
    console.prefix("N")
    console.see("New session")
    console.type("\tfake\r")
    console.lose("New session")
    termdeck.run("config", "set", "project.default_agent", "ralph")
    console.prefix("N")
    console.see("[ralph]")


@pytest.mark.slow
def test_one_prompt_goes_to_the_ticked_agents(termdeck):
    install_fake(termdeck)
    console = termdeck.attach()
    console.prefix("N")
    console.see("New session")
    console.type("SAY: hello\tfake\tfake++")
    console.see("✓fake×2", "fake, fake, fake: each gets a worktree", "no check to run")
    console.press("enter")
    console.see("a worktree needs a git repository", "SAY: hello")
    assert termdeck.call("ls", all=True) == []
    repository(termdeck.folder)
    console.press("enter")
    console.lose("New session")
    assert len({one["cwd"] for one in termdeck.call("ls")}) == 3


def test_a_first_form_proposes_the_installed_agent_that_can_do_the_most(termdeck):
    termdeck.configure('[agents.aider]\nprogram = "cat"\n[agents.codex]\nprogram = "cat"\n')
    console = termdeck.attach(env={"PATH": "/bin"})
    console.type("N")
    console.see("[codex]")
