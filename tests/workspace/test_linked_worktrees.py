from termdeck.workspace.worktrees.listing import linked_worktrees, unsaved_in
from termdeck.workspace.worktrees.registry import run_name
from termdeck.workspace.worktrees.removing import remove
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


def test_files_in_submodules_are_not_lost_with_a_worktree(tmp_path, paths):
    shop = repository(tmp_path / "shop", {"a": "1"})
    library, tree = repository(tmp_path / "lib", {".gitignore": ".e"}), tmp_path / "w"
    local = ("-c", "protocol.file.allow=always", "submodule")
    for name in ("filled", "empty"):
        git(shop, *local, "add", library, name)
    git(shop, "commit", "-qm", "submodules")
    git(shop, "worktree", "add", tree)
    git(tree, *local, "update", "--init", "filled")
    for name in ("filled", "empty"):
        (tree / name / ".e").write_text(name)
    (linked,) = linked_worktrees(shop, {})
    assert unsaved_in(linked).losses(linked) == []
    assert "(empty/.e, filled/.e)" in remove(linked, False, paths)[0]
    run(shop, "file restore", item="w-ignored")
    assert (shop / "w-ignored/empty/.e").read_text() == "empty"
