import pytest

from tests.plans.driver.running import Plans, numbered, step

pytestmark = pytest.mark.slow


@pytest.fixture
def plans(termdeck, monkeypatch):
    monkeypatch.chdir(termdeck.folder)
    plans = Plans(termdeck)
    plans.init()
    return plans


def test_each_worker_and_check_has_a_container_that_goes_with_it(plans, engine):
    run = plans.run(numbered(step("one"), step("two")), docker="box:1")
    assert {"one.txt", "two.txt"} <= set(plans.files(run))
    jobs = engine.asked("run")
    one, two = "test -s one.txt", "test -s two.txt"
    ran = [job["command"][2] for job in jobs]
    assert ran == [one, plans.worker, one, two, plans.worker, two, one]
    assert all(f"{plans.folder}/.git:{plans.folder}/.git:ro" in one["v"] for one in jobs)
    assert [one["name"] for one in engine.asked("rm")] == [one["name"] for one in jobs]


def test_a_headless_agent_need_only_be_in_the_image(plans, engine):
    agent = engine.folder / "image" / "boxed"
    agent.write_text("#!/bin/sh\ncat > one.txt; echo '<<<BEGIN>>>'; echo done; echo '<<<END>>>'")
    agent.chmod(0o755)
    plans.termdeck.configure('agents.boxed.headless = ["-p"]')
    run = plans.run(numbered(step("one")), agent="boxed", docker="box:1")
    assert "## Step" in plans.show(run, "one.txt")
    _before, worker, _after = engine.asked("run")
    assert (worker["command"], worker["t"]) == (["boxed", "-p"], False)


def test_a_link_that_a_worker_leaves_is_not_followed_out(plans, tmp_path):
    (outside := tmp_path / "outside").write_text("hush\n")
    plans.script(
        one=f'echo 1 > one.txt; ln -s {outside} "$TERMDECK_DECISIONS_FILE"; report',
        two=f"echo 2 > two.txt; ln -sf {outside} PLAN.md; report",
    )
    run = plans.run(numbered(step("one"), step("two")), docker="box:1")
    assert "one.txt" in plans.files(run)
    assert "leads out of the workspace" in str(run)
    records = (plans.termdeck.paths.data / "runs").rglob("*")
    files = [path for path in records if path.is_file() and not path.is_symlink()]
    assert files and not [path for path in files if b"hush" in path.read_bytes()]
