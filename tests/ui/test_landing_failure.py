"""A landing that fails in the deck leads on with keys, not with options of the command line."""

from pathlib import Path

from tests.checkpoints.trees import git, write
from tests.workspace.changed_files import commit, repository


def ready(termdeck, folder):
    write(folder, {"a.txt": "by ann\n"})
    console = termdeck.attach()
    # A shell that is still starting may count as busy, and then nothing lands.
    console.type("echo ready$((1 + 1))\r")
    console.see("ready2")
    return console


def landing(termdeck):
    folder = Path(termdeck.session(termdeck.new(name="ann", worktree=True))["cwd"])
    console = ready(termdeck, folder)
    console.prefix("M")
    console.see("Land ann", "by ann")
    console.type("mThe fix\r")
    return console, folder


def test_after_a_failed_check_keys_update_the_worktree_or_skip_the_check(termdeck):
    root = repository(termdeck.folder, {"a.txt": "old\n"})
    termdeck.run("init", "--check", "echo no good; false")
    console, folder = landing(termdeck)
    console.see("Landing failed", "no good", "press u to merge", "press o and set Skip to checks")
    assert not any("--" in row or "termdeck worktree" in row for row in console.rows)

    commit(root, {"b.txt": "later\n"}, "Later")
    console.type("u")
    console.see("merge main into it?")
    console.type("y")
    console.see("ann is up to date with main")
    assert (folder / "b.txt").exists()

    console.prefix("M")
    console.see("Land ann")
    console.type("my")
    console.see("Landing failed")
    console.type("o")
    console.see("[nothing]")
    console.press("up", "right", "enter")
    console.see("merged ann into main")
    assert git(root, "show", "main:a.txt") == b"by ann\n"


def test_after_a_hook_has_refused_the_form_keeps_its_message_and_skips_hooks(termdeck):
    root = repository(termdeck.folder, {"a.txt": "old\n"})
    write(root, {".git/hooks/pre-commit": "#!/bin/sh\necho no good; exit 1\n"})
    (root / ".git/hooks/pre-commit").chmod(0o755)
    console, _ = landing(termdeck)
    console.see("Landing failed", "no good", "press o and set Skip to hooks")
    assert not any("--no-hooks" in row or "u update" in row for row in console.rows)

    console.type("o")
    console.see("The fix", "[nothing]")
    console.press("up", "right", "right", "enter")
    console.see("merged ann into main")
    assert git(root, "log", "-1", "--format=%s", "main") == b"The fix\n"


def test_a_refused_landing_keeps_the_message_that_was_typed(termdeck):
    root = repository(termdeck.folder, {"a.txt": "old\n"})
    write(root, {"a.txt": "mine\n"})
    console, _ = landing(termdeck)
    console.see("nothing was merged", "The fix")


def test_a_worktree_that_is_left_is_not_told_of_with_options(termdeck):
    repository(termdeck.folder, {"a.txt": "old\n"})
    late = termdeck.folder.parent / "worktree"
    termdeck.run("init", "--check", f'echo late > "$(cat {late})/late.txt"')
    folder = Path(termdeck.session(termdeck.new(name="ann", worktree=True))["cwd"])
    late.write_text(str(folder))
    console = ready(termdeck, folder)
    console.prefix("M")
    console.see("Land ann", "by ann")
    console.type("m\r")
    console.see("merged ann into main, but left its worktree, which holds")
    assert "--lose" not in console.text


def test_an_update_that_is_refused_names_no_option(termdeck):
    root = repository(termdeck.folder, {"a.txt": "old\n"})
    write(root, {".git/hooks/pre-commit": "#!/bin/sh\necho no good; exit 1\n"})
    (root / ".git/hooks/pre-commit").chmod(0o755)
    folder = Path(termdeck.session(termdeck.new(name="ann", worktree=True))["cwd"])
    console = ready(termdeck, folder)
    console.prefix("B")
    console.see("ann → main")
    console.type("uy")
    console.see("refused the change (no good); mend that first")

    git(root, "switch", "-c", "trunk")
    git(root, "branch", "-D", "main")
    console.type("uy")
    console.see("so it has no base to be updated from")
