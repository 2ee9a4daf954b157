from termdeck.workspace.worktrees.registry import run_name
from tests.workspace.changed_files import repository, run
from tests.workspace.checkouts import git


def test_a_damaged_worktree_hides_no_other(tmp_path):
    shop = repository(tmp_path / "shop", {"a": "1"})
    for name in ("broken", "sound"):
        git(shop, "worktree", "add", tmp_path / name)
    (tmp_path / "broken/.git").write_text("junk")
    states = {one["name"]: one["state"] for one in run(shop, "worktree list")}
    assert states == {"broken": "git cannot read it", "sound": "nothing to merge"}


def test_a_file_that_became_a_link_has_one_patch(tmp_path):
    shop, tree = repository(tmp_path / "shop", {"a": "1\n", "b": "1\n"}), tmp_path / "tree"
    git(shop, "worktree", "add", tree)
    (tree / "a").unlink()
    (tree / "a").symlink_to("b")
    (tree / "b").write_text("diff --git a/x b/x\n")
    link, text = run(tree, "worktree diff")
    assert link["path"] == "a" and "new file mode 120000" in link["patch"]
    assert text["path"] == "b" and text["patch"].endswith("-1\n+diff --git a/x b/x\n")


def test_a_runs_worktrees_are_named_by_the_run(tmp_path):
    home = tmp_path / "worktrees"
    assert run_name(home / "abc123/shop", {"abc123"}) == "run-abc123"
    assert run_name(home / "abc123/lane-2/shop", {"abc123"}) == "run-abc123-lane-2"
    assert run_name(home / "0123abcd/fix", {"abc123"}) == ""
