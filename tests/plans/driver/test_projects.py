import pytest

from tests.plans.driver.running import numbered, states, step
from tests.plans.driver.test_agents import replaying_claude


@pytest.mark.slow
def test_runs_take_the_projects_settings_from_any_of_its_workspaces(plans):
    termdeck, tree = plans.termdeck, plans.folder.with_name("tree")
    plans.init()
    replaying_claude(plans)
    termdeck.run("init", "--agent", "claude", "--check", "false", "--max-cost", "0.02")
    plans.write(numbered(step("a"), step("b"), step("c")))
    plans.call("run", file="PLAN.md")
    run = plans.wait()
    assert run["done"] == 2 and "this project's runs have spent $0.03" in run["reason"]

    plans.git("worktree", "add", "-q", "--detach", str(tree))
    assert termdeck.json("plan", "status", cwd=tree)["id"] == run["id"]
    plans.call("cancel")
    termdeck.run("config", "unset", "project.max_cost", cwd=tree)
    assert states(plans.run(numbered("d"), attempts=1, no_review=True)) == {"d": "failed"}
