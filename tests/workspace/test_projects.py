import os
import shutil

import pytest

from termdeck.store.projects import load_projects
from termdeck.workspace.projects.registry import in_main_checkout, main_database, register_project
from termdeck.workspace.projects.suggestions import dollars, suggested_check
from tests.workspace.checkouts import commit, git, repository


@pytest.fixture
def database(paths):
    with main_database(paths) as opened:
        yield opened


@pytest.fixture
def id_of(database):
    return lambda folder, **how: register_project(database, folder, **how).id


def test_a_project_outlasts_git_init_a_rewrite_and_a_move(id_of, database, tmp_path):
    shop = tmp_path / os.fsdecode(b"-shop \n\xe5\xba\x97 \xff")
    shop.mkdir()
    id = id_of(shop)
    git(shop, "init", "-q")
    assert id_of(shop) == id
    commit(shop, {"src/a": "1"})
    assert id_of(shop / "src") == id
    git(shop, "commit", "-q", "--amend", "-m", "another root")
    assert id_of(shop) == id
    moved = shop.rename(tmp_path / "moved")
    git(moved, "worktree", "add", "-q", "--detach", tmp_path / "tree")
    assert id_of(tmp_path / "tree") == id_of(moved) == id
    assert [project.folder for project in load_projects(database)] == [str(moved)]
    assert in_main_checkout(database, str(tmp_path / "tree/src")) == str(moved / "src")


def test_a_worktree_stranded_by_a_move_does_not_become_the_projects_folder(
    id_of, database, tmp_path
):
    shop, tree = repository(tmp_path / "shop"), tmp_path / "tree"
    git(shop, "worktree", "add", "-q", "--detach", tree)
    id = id_of(tree)
    moved = shop.rename(tmp_path / "moved")
    assert id_of(tree) == id_of(moved) == id
    assert [project.folder for project in load_projects(database)] == [str(moved)]


def test_clones_of_one_remote_are_one_project_however_shallow(id_of, database, tmp_path):
    origin = repository(tmp_path / "origin")
    commit(origin, {"b": "2"})
    git(tmp_path, "clone", "-q", "--depth=1", origin.as_uri(), "shallow")
    git(tmp_path, "clone", "-q", origin, "full")
    git(tmp_path / "shallow", "remote", "set-url", "origin", "https://me:pw@Host.test/o/r.git")
    git(tmp_path / "full", "remote", "set-url", "origin", "git@host.test:o/r")
    assert id_of(tmp_path / "shallow") == id_of(tmp_path / "full")
    (project,) = load_projects(database)
    assert project.remotes == ("host.test/o/r",)
    assert project.roots == (git(origin, "rev-parse", "HEAD~"),)


def test_copies_of_a_template_are_told_apart(id_of, tmp_path):
    template = repository(tmp_path / "template")
    a, b, c, d, e = (tmp_path / name for name in "abcde")
    for copy in (a, b):
        shutil.copytree(template, copy)
    assert id_of(a) != id_of(b)
    for copy in (c, d, e):
        git(tmp_path, "clone", "-q", template, copy)
    assert id_of(c) == id_of(d) == id_of(e)
    git(d, "remote", "set-url", "origin", "git@host.test:me/d")
    id_of(e, split=True)
    assert len({id_of(c), id_of(d), id_of(e)}) == 3


def test_a_new_code_base_inherits_nothing_from_a_deleted_one(id_of, tmp_path):
    template, shop = repository(tmp_path / "template"), tmp_path / "shop"
    commit(shutil.copytree(template, shop), {"own": "work"})
    id = id_of(shop)
    shutil.rmtree(shop)
    assert id_of(shutil.copytree(template, tmp_path / "blog")) != id
    assert id_of(repository(shop, {"other": "x"})) != id


def test_without_git_the_path_decides(id_of, tmp_path, monkeypatch):
    shop = repository(tmp_path / "shop", {"src/a": "1"})
    id = id_of(shop)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert id_of(shop) == id_of(shop / "src") == id


@pytest.mark.parametrize(
    ("files", "check"),
    [
        ({"Makefile": "test: all\n", "Cargo.toml": ""}, "make test"),
        ({"package.json": '{"scripts": {"test": "jest"}}', "yarn.lock": ""}, "yarn run test"),
        ({"package.json": r'{"scripts": {"test": "echo \"Error: no test\""}}'}, ""),
        ({"pyproject.toml": "[tool.pytest]", "Makefile": "test := 1"}, "pytest"),
    ],
)
def test_a_check_is_suggested(tmp_path, files, check):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert suggested_check(tmp_path) == check


def test_an_amount_is_read_or_refused():
    assert [dollars(text) for text in ("", " $2.5", "1,5", "-1", "nan")] == [0, 2.5, *[None] * 3]
