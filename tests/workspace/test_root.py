import subprocess

import pytest

from termdeck.workspace.git import Git, GitError
from termdeck.workspace.root import FolderMissing, workspace_root


@pytest.fixture
def top(tmp_path):
    top = tmp_path.resolve() / "top"
    (top / "src/deep").mkdir(parents=True)
    Git(top).run("init")
    return top


def test_a_checkout_is_found_from_below_and_through_a_symlink(top, tmp_path):
    (tmp_path / "link").symlink_to(top / "src")
    assert workspace_root(top / "src/deep") == workspace_root(tmp_path / "link") == top


def test_a_plain_folder_and_an_ignored_one_stand_alone(top):
    (top / ".gitignore").write_text("src/\n")
    assert workspace_root(top / "src/deep") == top / "src/deep"
    assert workspace_root(top.parent) == top.parent


def test_a_repository_of_dotfiles_claims_nothing(top, monkeypatch):
    monkeypatch.setenv("HOME", str(top))
    assert workspace_root(top / "src") == top / "src"


def test_a_missing_folder_is_named(top):
    with pytest.raises(FolderMissing, match="absent does not exist"):
        workspace_root(top / "absent")


def test_git_ignores_the_callers_variables_and_fails_in_one_line(top, monkeypatch):
    monkeypatch.setenv("GIT_DIR", "/nowhere")
    assert Git(top).line("rev-parse", "--git-dir") == ".git"
    with pytest.raises(GitError, match=r"^git show failed: fatal: [^\n]*$"):
        Git(top).run("show", "absent")


def test_an_empty_git_folder_is_no_checkout(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / "web" / ".git").mkdir(parents=True)
    assert workspace_root(tmp_path / "web") == tmp_path.resolve()
