import subprocess

import pytest

from termdeck.core.errors import TermdeckError
from termdeck.workspace.projects.checkouts import matching_checkout, prints_of
from termdeck.workspace.projects.registry import main_database
from tests.harness.waiting import until


def git(folder, *words):
    identity = ("-c", "user.name=A", "-c", "user.email=a@example.com")
    subprocess.run(
        ["git", *identity, "-C", folder, *map(str, words)], check=True, capture_output=True
    )


def repository(folder, source=None, remote=None, commit=None):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, *(["clone", source, "."] if source else ["init"]))
    if remote:
        git(folder, "config", "remote.origin.url", remote)
    if commit:
        (folder / commit).parent.mkdir(exist_ok=True)
        (folder / commit).write_text(commit)
        git(folder, "add", ".")
        git(folder, "commit", "-m", commit)
    return folder


@pytest.mark.parametrize(
    ("name", "remote", "commit", "matches"),
    [
        ("other", "https://example.com/Me/shop", "theirs", True),
        ("shop", "git@example.com:fork/shop.git", "theirs", True),
        ("behind", None, None, True),
        ("from-the-template", "git@example.com:me/blog.git", None, False),
        ("from-the-template", None, "theirs", False),
    ],
)
def test_what_counts_as_the_same_project(paths, tmp_path, name, remote, commit, matches):
    template = repository(tmp_path / "template", commit="first")
    here = repository(tmp_path / "shop", template, "git@example.com:me/shop.git", "ours")
    there = repository(tmp_path / "home" / "src" / name, template, remote, commit)
    with main_database(paths) as database:
        if matches:
            assert matching_checkout(database, prints_of(here), tmp_path / "home") == there
        else:
            with pytest.raises(TermdeckError, match="--cwd"):
                matching_checkout(database, prints_of(here), tmp_path / "home")


@pytest.mark.slow
def test_a_command_runs_in_the_checkout_that_matches_or_not_at_all(termdeck, lab):
    secret = "https://me:hunter2@example.com/private-name/shop"
    api = repository(termdeck.folder, remote=secret, commit="api/app.py") / "api"

    def started(*words, cwd=api, **options):
        done = termdeck.run("new", "--on", "lab", *words, cwd=cwd, **options)
        return termdeck.session(done.stdout.strip())["cwd"] if done.stdout else None, done.stderr

    folder, notice = started()
    assert folder == str(lab.home) and "no checkout" in notice
    assert "--cwd" in started("--", "touch", "proof", status=1)[1]
    assert "--cwd" in termdeck.run("git", "status", "--on", "lab", status=1).stderr

    there = repository(lab.home / "src" / "store", termdeck.folder, secret)
    assert started() == (str(there / "api"), "")
    assert started("--worktree", "--agent", "shell")[0].endswith("/api")
    assert started("--cwd", "..")[0] == str(there)
    assert started("--cwd", f"{termdeck.paths.data.parent.parent}/train")[0] == str(lab.folder)
    termdeck.run("file", "create", "made", "--on", "lab", cwd=api)
    assert "api/made" in termdeck.run("git", "status", "--on", "lab").stdout
    assert not (api / "made").exists()
    (termdeck.folder / "new").mkdir()
    assert "no folder new" in started("--", "true", cwd=termdeck.folder / "new", status=1)[1]
    for word in ("hunter2", "private-name", str(termdeck.folder)):
        assert word.encode() not in lab.traffic("up")

    second = repository(lab.home / "second", termdeck.folder, secret)
    lab.run("init", cwd=second)
    refusal = started(status=1)[1]
    assert str(there) in refusal and str(second) in refusal and "--cwd" in refusal
    assert termdeck.json("git", "status", "--on", "lab", "--cwd", "second")["changes"] == []


@pytest.mark.slow
def test_in_the_deck_the_folder_is_the_focused_panes(termdeck, lab, new_machine):
    gpu = new_machine("gpu").add_to(termdeck)
    api = repository(termdeck.folder, commit="api/app.py") / "api"
    for machine in (lab, gpu):
        repository(machine.home / "work", termdeck.folder)
    termdeck.configure('[sidebar]\npanels = ["machines"]')
    termdeck.call("server reload")
    termdeck.new(name="here", cwd=str(api))
    console = termdeck.attach()

    def shell_on(machine):
        before = termdeck.focused("id")
        console.see("⇄ lab", "⇄ gpu")
        top = min(console.find(name)[1] for name in ("⇄ lab", "⇄ gpu"))
        console.prefix("s")
        console.press("end", *(["up"] if console.find(f"⇄ {machine.name}")[1] == top else []))
        console.type("c")
        until(lambda: termdeck.focused("id") != before, lambda: console.text)
        return termdeck.focused("cwd")

    assert shell_on(lab) == str(lab.home / "work" / "api")
    assert shell_on(gpu) == str(gpu.home / "work" / "api")
