"""Repositories whose files pass through git-crypt or git-lfs."""

import pytest

from tests.commands.test_worktrees import finish, worktree
from tests.plans.driver.running import numbered, states
from tests.plans.landing.users import commit

_FILTERS = {
    "git-crypt": (("crypt", "init"), "\0GITCRYPT"),
    "lfs": (("lfs", "install", "--local"), "version "),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", _FILTERS)
def test_work_on_filtered_files_lands_filtered(repository, name):
    plans, (setup, stored) = repository, _FILTERS[name]
    plans.git(*setup)
    commit(plans, **{".gitattributes": f"vault filter={name} -text\n", "vault": "one\n"})
    plans.script(a="echo a >> vault; report", b="echo b >> vault; report")

    plans.run(numbered("a `accept: grep -qx one vault && grep -qx a vault`"))
    plans.call("merge")
    tree = worktree(plans.termdeck, "w")
    (tree / "vault").write_text((tree / "vault").read_text() + "w\n")
    finish(plans.termdeck, tree, "squash")
    vault = plans.folder / "vault"
    vault.write_text(f"mine\n{vault.read_text()}")
    run = plans.run(numbered("b `accept: grep -qx b vault`"), in_place=True)

    assert states(run) == {"b": "completed"} and vault.read_text() == "mine\none\na\nw\nb\n"
    assert plans.git("cat-file", "--filters", "main:vault") == "one\na\nw\nb\n"
    plans.git("grep", "-qaF", stored.strip("\0"), "main", "--", "vault")
    assert plans.git("status", "--porcelain").split() == ["M", "PLAN.md", "M", "vault"]
