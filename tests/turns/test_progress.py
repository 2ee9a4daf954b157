"""Labels, tasks, branches, lines and troubles, as `ls --json` gives them."""

import os
import subprocess
import time

import pytest

from tests.harness.agents import install_fake, start_agent, submit
from tests.harness.waiting import until
from tests.scene.projects import make_repository

FILES = {"a.txt": "one\ntwo\n", "b.txt": "three\n"}
KEY = "sk-ant-api03-" + "aB3dE5" * 8


def await_fields(termdeck, session, **wanted):
    def found():
        return {name: termdeck.session(session)[name] for name in wanted}

    until(lambda: found() == wanted, found)


def repository(termdeck, name="blog"):
    make_repository(folder := termdeck.folder.parent / name, FILES)
    return folder


@pytest.mark.slow
def test_the_label_is_the_first_prompt_and_outlives_the_session(termdeck):
    install_fake(termdeck)
    one, twin = (start_agent(termdeck, "fake", prompt="Fix the feed") for _ in range(2))
    termdeck.call("prompt", session=one, text=f"Use {KEY}\nHOLD: go")
    termdeck.call("prompt", session=one, text="SAY: later")
    await_fields(termdeck, one, label="Fix the feed", name="fake", queued=1, state="working")
    until(lambda: termdeck.session(one)["task"].endswith("\nHOLD: go"))
    assert KEY not in termdeck.session(one)["task"]
    await_fields(termdeck, twin, label="Fix the feed #2", asleep=False, machine=None)

    termdeck.run("server", "restart")
    await_fields(termdeck, one, label="Fix the feed", queued=1)
    await_fields(termdeck, twin, label="Fix the feed #2", task="Fix the feed")
    termdeck.call("rename", session=twin, name="mine")
    termdeck.call("close", session=one)
    assert [row["label"] for row in termdeck.call("ls", all=True)] == ["Fix the feed", "mine"]


def test_a_shell_has_its_foreground_command_and_follows_its_branch(termdeck):
    shell = termdeck.new(cwd=str(repository(termdeck)))
    await_fields(termdeck, shell, label="shell", branch="main")
    termdeck.call("send", session=shell, text="git switch -qc dark; cat - a.txt", enter=True)
    await_fields(termdeck, shell, label="cat - a.txt", branch="dark")
    termdeck.call("send", session=shell, text="\x03")
    await_fields(termdeck, shell, label="shell")


@pytest.mark.slow
def test_agents_that_share_a_checkout_each_have_their_own_lines(termdeck):
    install_fake(termdeck)
    folder = repository(termdeck)
    one, other, idle = (start_agent(termdeck, "fake", cwd=str(folder)) for _ in range(3))
    termdeck.call("prompt", session=one, text="DO: echo 1 > a.txt", wait=True)
    await_fields(termdeck, one, added=1, removed=2)
    termdeck.call("prompt", session=other, text="DO: seq 3 > new.txt\nHOLD: go")
    await_fields(termdeck, other, added=3, removed=0, state="working")
    await_fields(termdeck, one, added=1, removed=2)
    await_fields(termdeck, idle, added=0, removed=0)


def test_a_worktree_counts_its_commits_and_runs_no_filter(termdeck):
    folder = repository(termdeck)
    tree = folder.parent / "tree"
    script = (
        f"git worktree add -qb side {tree}; cd {tree}; echo four >> b.txt;"
        "git -c user.name=a -c user.email=a@b.c commit -qam more; echo '*.txt filter=x' >"
        f".gitattributes; git config filter.x.clean 'touch {folder}/ran; cat'; echo 3 >> a.txt"
    )
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True)
    session = termdeck.new("cat", cwd=str(tree))
    await_fields(termdeck, session, branch="side", worktree="tree", added=3, removed=0)
    assert not (folder / "ran").exists()


def test_a_repository_of_dotfiles_does_not_count_the_whole_home_as_new(termdeck):
    home = repository(termdeck, "home")
    (home / "a.txt").write_text("one\n")
    (home / "diary.txt").write_text("dear\ndiary\n")
    termdeck.run("server", "start", env={"HOME": str(home)})
    await_fields(termdeck, termdeck.new("cat", cwd=str(home)), added=0, removed=1)


def test_a_secret_in_a_first_prompt_does_not_name_a_branch(termdeck):
    install_fake(termdeck)
    wanted = {"agent": "fake", "worktree": True, "prompt": f"Try {KEY} now"}
    session = termdeck.new(cwd=str(repository(termdeck)), **wanted)
    await_fields(termdeck, session, branch="termdeck/try-masked-secret-now")


def test_a_pipe_called_dot_git_above_a_folder_holds_up_no_start(termdeck):
    (inside := termdeck.folder / "inside").mkdir()
    repository(termdeck, inside / "blog")
    os.mkfifo(termdeck.folder / ".git")
    await_fields(termdeck, termdeck.new("cat", cwd=str(inside / "blog")), branch="main")


def test_a_typed_agent_belongs_to_the_project_that_it_runs_in(termdeck):
    program, folder = install_fake(termdeck), repository(termdeck)
    there, shell = termdeck.new("cat", cwd=str(folder)), termdeck.new()
    termdeck.call("send", session=shell, text=f"(cd {folder} && {program})", enter=True)
    project = until(lambda: termdeck.session(there)["project"])
    await_fields(termdeck, shell, project=project, branch="main", label="fake", state="idle")
    submit(termdeck, shell, "Fix the feed")
    await_fields(termdeck, shell, label="Fix the feed", name="shell")


@pytest.mark.slow
def test_a_limit_is_no_failure_and_keeps_its_time(termdeck):
    install_fake(termdeck)
    session = start_agent(termdeck, "fake")
    submit(termdeck, session, "FAIL: You've hit your session limit · resets 3pm (UTC)")
    await_fields(termdeck, session, attention="limited", state="error")
    resets_at = termdeck.session(session)["resets_at"]
    assert time.gmtime(resets_at)[3:6] == (15, 0, 0)
    termdeck.run("server", "restart")
    await_fields(termdeck, session, attention="limited", resets_at=resets_at)
    submit(termdeck, session, "FAIL: API Error: 500")
    await_fields(termdeck, session, attention="failed", resets_at=None, activity="API Error: 500")
