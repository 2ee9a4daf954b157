"""Pushes go to a bare repository, and `gh` is a stand-in."""

import os

import pytest

from tests.commands.test_worktrees import finish, worktree
from tests.plans.landing.users import ONE_STEP, add_remote, hook, program, tip
from tests.workspace import checkouts

ADDRESS = "https://forge.invalid/me/shop/pull/7"
_GH = f"""cd "$(dirname "$0")"; printf '%s\\n' "$@" > asked
for word; do file=$word; done; cp "$file" text
if [ "$2" = create ] && [ -e opened ]; then
    printf 'a pull request for branch "x" into branch "main" already exists:\\n{ADDRESS}\\n' >&2
    exit 1
fi
touch opened; echo {ADDRESS}"""


@pytest.fixture
def gh(repository, monkeypatch):
    folder = program(repository.scripts / "bin/gh", _GH).parent
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    return folder


@pytest.mark.slow
def test_a_run_becomes_a_pull_request_with_its_report(repository, gh):
    plans, before = repository, tip(repository)
    plans.script(a="echo a > a.txt; report 'I wrote `a` $(touch owned)'")
    run = plans.run(ONE_STEP)
    assert "has no remote" in plans.refusal("merge", pr=True)
    remote = add_remote(plans)

    assert plans.call("merge", pr=True).endswith(f"the pull request is {ADDRESS}")
    asked = ["pr", "create", "--base", "main", "--head", run["branch"], "--title", "Shop"]
    assert (gh / "asked").read_text().splitlines()[:8] == asked
    assert "$(touch owned)" in (gh / "text").read_text().replace("\\", "")
    assert plans.git("rev-parse", run["branch"], cwd=remote).strip() == tip(plans, run["branch"])
    assert tip(plans) == before and plans.status()["merged_into"] is None

    plans.call("merge", pr=True)
    assert (gh / "asked").read_text().split()[:3] == ["pr", "edit", ADDRESS]


def test_a_worktree_becomes_a_pull_request_and_keeps_its_branch(repository, gh):
    plans = repository
    add_remote(plans)
    checkouts.commit(tree := worktree(plans.termdeck, "w"), {"w.txt": "w"}, "Add w\n\nBecause.")
    hook(plans, "pre-push", "test -e w.txt")
    assert ADDRESS in finish(plans.termdeck, tree, "pr") and not tree.exists()
    assert (
        "\n--title\nAdd w\n" in (gh / "asked").read_text()
        and "Because." in (gh / "text").read_text()
    )
    assert tip(plans, "termdeck/w@{upstream}") == tip(plans, "termdeck/w")


@pytest.mark.slow
def test_a_push_that_fails_says_that_the_merge_was_made(repository):
    plans = repository
    remote = add_remote(plans)
    plans.run(ONE_STEP)
    gate = hook(plans, "pre-push", "echo not today; exit 1")
    assert "into main, but main could not be pushed" in plans.refusal("merge", push=True)
    assert plans.status()["merged_into"] == "main"
    gate.unlink()
    assert plans.call("merge", push=True).endswith("pushed main to origin")
    assert plans.git("rev-parse", "main", cwd=remote).strip() == tip(plans)
