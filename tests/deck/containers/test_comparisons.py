import pytest

from tests.commands.test_compare import results, start
from tests.harness.agents import install_fake
from tests.workspace.checkouts import repository


@pytest.mark.slow
def test_what_a_container_has_written_in_a_candidates_worktree_is_checked_inside(termdeck, engine):
    install_fake(termdeck)
    repository(termdeck.folder)
    termdeck.run("init", "--check", "cat name.txt")
    start(termdeck)
    first, _ = results(termdeck)
    inside = termdeck.new("touch", "more", docker="tools", cwd=first["worktree"])
    termdeck.await_state(inside, "exited")
    termdeck.run("compare", "check")
    assert [one["check"] for one in results(termdeck)] == ["passed", "passed"]
    _, check = engine.asked("run")
    assert check["image"] == "tools" and "cat name.txt" in " ".join(check["command"])
