"""A run's panes, and the tab that holds them."""

from tests.plans.driver.running import numbered, step


def labels(termdeck):
    return [(tab["label"], len(tab["sessions"])) for tab in termdeck.call("tab list")]


def hold_a_run(plans):
    plans.script(a="await go; echo a > a.txt; report")
    plans.start(numbered(step("a")))
    plans.await_call("a")


def test_a_new_session_does_not_join_a_runs_tab(repository, termdeck):
    hold_a_run(repository)
    termdeck.new("cat")
    assert labels(termdeck) == [("Shop", 1), (termdeck.folder.name, 1)]


def test_a_tab_loses_the_runs_name_when_only_the_users_pane_is_left(repository, termdeck):
    hold_a_run(repository)
    termdeck.new("cat", split="right")
    assert labels(termdeck) == [("Shop", 2)]
    repository.release()
    repository.wait()
    assert labels(termdeck) == [(termdeck.folder.name, 1)]
