import pytest

from tests.plans.driver.running import Plans, numbered, step


@pytest.fixture
def plans(termdeck, monkeypatch):
    monkeypatch.chdir(termdeck.folder)
    plans = Plans(termdeck)
    plans.init()
    return plans


def test_each_worker_has_a_container_that_goes_with_it(plans, engine):
    run = plans.run(numbered(step("one"), step("two")), docker="box:1")
    assert {"one.txt", "two.txt"} <= set(plans.files(run))
    workers = engine.asked("run")
    assert len(workers) == 2
    assert all(f"{plans.folder}/.git:{plans.folder}/.git" in one["v"] for one in workers)
    assert [one["name"] for one in engine.asked("rm")] == [one["name"] for one in workers]


def test_a_headless_agent_need_only_be_in_the_image(plans, engine):
    agent = engine.folder / "image" / "boxed"
    agent.write_text("#!/bin/sh\ncat > one.txt; echo '<<<BEGIN>>>'; echo done; echo '<<<END>>>'")
    agent.chmod(0o755)
    plans.termdeck.configure('agents.boxed.headless = ["-p"]')
    run = plans.run(numbered(step("one")), agent="boxed", docker="box:1")
    assert "## Step" in plans.show(run, "one.txt")
    (worker,) = engine.asked("run")
    assert (worker["command"], worker["t"]) == (["boxed", "-p"], False)
