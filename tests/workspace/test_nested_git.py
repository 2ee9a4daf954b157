"""A repository inside a workspace is an agent's to write, config and all."""

import os
import subprocess

from termdeck.workspace.commits import uncommitted
from termdeck.workspace.git import Git
from termdeck.workspace.worktrees.leftovers import leftovers_in


def git(folder, *words):
    who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *who, *words], cwd=folder, check=True, capture_output=True)


def test_its_filters_never_run_and_its_changes_still_show(tmp_path):
    outer, ran = tmp_path / "outer", tmp_path / "ran"
    (inner := outer / "inner").mkdir(parents=True)
    (inner / "file").write_text("one")
    (inner / ".gitattributes").write_text("* filter=plain\n")
    for folder in (inner, outer):
        for words in (["init"], ["add", "-A"], ["commit", "-m", "Begin"]):
            git(folder, *words)
    for name in ("odd = name", "plain"):
        git(inner, "config", f"filter.{name}.clean", f"touch {ran}; cat")
        git(inner, "config", f"filter.{name}.required", "true")
    (inner / "file").write_text("two")
    os.utime(inner / "file", (1, 1))
    Git(outer).run("add", "--all")
    assert uncommitted(outer) == ["inner"]
    assert leftovers_in(outer, outer).own == []
    assert not ran.exists()
    git(outer, "status")
    assert ran.exists()
