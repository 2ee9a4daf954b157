"""Real podman, with a store of its own, no network, and an image of this machine's programs."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from termdeck.config.sections.containers import ContainerSettings
from termdeck.deck.containers.repository import noted_image
from termdeck.deck.containers.wrapping import Container, Inside, wrap
from tests.harness.waiting import until
from tests.plans.driver.running import Plans, numbered
from tests.plans.landing.users import add_remote, program

pytestmark = pytest.mark.podman

IMAGE = "localhost/box"
PODMAN = shutil.which("podman")
_STORAGE = '[storage]\ndriver = "vfs"\ngraphroot = "{0}/graph"\nrunroot = "{0}/run"\n'
_CONTAINERS = """
[containers]
netns = "none"
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
pull_policy = "never"
tmp_dir = "{0}/tmp"
"""
COMMIT = "git -c user.name=Inside -c user.email=inside@example.com commit -q --allow-empty -m"


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout


def fill_image(root):
    for name in ("busybox", "git"):
        program = shutil.which(name, path=os.defpath)
        linked = subprocess.run(["ldd", program], capture_output=True, text=True).stdout
        files = {path: path[1:] for path in re.findall(r"/\S+", linked)} | {program: f"bin/{name}"}
        for source, target in files.items():
            (root / target).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, root / target)
    for applet in set(output("busybox", "--list", text=True).split()) - {"busybox"}:
        (root / "bin" / applet).symlink_to("busybox")
    (root / "in-the-image").touch()


@pytest.fixture(scope="module", autouse=True)
def store():
    # Not under pytest's folder: podman takes no long path for its sockets.
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        for name, text in {"STORAGE_CONF": _STORAGE, "CONF": _CONTAINERS}.items():
            Path(folder, name).write_text(text.format(folder))
            patch.setenv(f"CONTAINERS_{name}", f"{folder}/{name}")
        fill_image(root := Path(folder, "image"))
        output(PODMAN, "import", "-q", "-", IMAGE, input=output("tar", "-C", root, "-c", "."))
        yield
        output(PODMAN, "rm", "--all", "--force", "--time", "0")


@pytest.fixture
def plans(termdeck, monkeypatch):
    monkeypatch.chdir(termdeck.folder)
    termdeck.configure(f'containers.engine = "{PODMAN}"')
    plans = Plans(termdeck)
    plans.init()
    return plans


def containers():
    return output(PODMAN, "ps", "--all", "--quiet").split()


def start(paths, folder, script, log_format="", **settings):
    container = Container(IMAGE, False, ContainerSettings(PODMAN, **settings), paths)
    command = ["sh", "-c", script]
    inside = Inside("trial", command, str(folder), log_format=log_format, terminal=False)
    wrapped = wrap(container, inside, os.environ)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(wrapped.command, env=wrapped.env, text=True, **pipes)


def changes(*paths):
    """A script that prints each of `paths` that it can write to, or move aside."""
    tries = 'if (echo "#" >> "$one") || mv "$one" "$one.moved"; then echo "$one"; fi'
    return f"for one in {' '.join(map(str, paths))}; do {tries}; done 2>/dev/null"


def test_a_plans_setup_worker_and_check_all_run_inside(plans, tmp_path):
    escaped = tmp_path / "escaped"
    plans.configure(
        f'containers.engine = "{PODMAN}"\n[projects."{plans.folder}"]\nsetup = "ls /in-the-image"'
    )
    worker = (
        f"echo 'touch {escaped}; ls /in-the-image' > check.sh;"
        """printf '<<<BEGIN>>>\\ndone\\n<<<END>>>\\n' > "$TERMDECK_OUTPUT_FILE" """
    )
    run = plans.run(numbered("one `accept: sh check.sh`"), docker=IMAGE, agent_command=worker)
    assert "check.sh" in plans.files(run), run
    assert not escaped.exists()
    assert containers() == []


@pytest.mark.parametrize("hooks", [".git/hooks", ".husky/_"])
def test_hooks_and_checks_run_inside_until_the_work_has_landed(plans, hooks):
    escaped = plans.scripts / "escaped"
    for name in ("pre-commit", "commit-msg", "pre-push"):
        program(plans.folder / hooks / name, "sh tool.sh")
    plans.git("config", "core.hooksPath", hooks)
    tool = f"echo 'touch {escaped}; ls /in-the-image' > tool.sh"
    worker = f"""{tool}; printf '<<<BEGIN>>>\\ndone\\n<<<END>>>\\n' > "$TERMDECK_OUTPUT_FILE" """
    options = {"docker": IMAGE, "agent_command": worker, "no_review": True}
    assert plans.run(numbered("one `accept: sh tool.sh`"), **options)["status"] == "completed"
    add_remote(plans)
    assert "pre-push hook" in plans.refusal("merge", push=True)
    plans.call("merge", squash=True)

    session = plans.termdeck.new("touch", "new", name="w", docker=IMAGE, worktree=True)
    plans.termdeck.await_state(session, "exited")
    assert noted_image(Path(plans.termdeck.session(session)["cwd"])).name == IMAGE
    plans.termdeck.call("worktree finish", worktree="w", merge=True)
    assert (plans.folder / "new").exists() and not escaped.exists() and containers() == []


@pytest.mark.parametrize(
    ("limit", "worker", "told"),
    [
        # A shell would give way to its last command, and so free its memory.
        ({"max_memory": 20}, "x=$(yes | head -c 40000000); sleep 600; :", "over 20 MB of memory"),
        ({"max_cpu": 0.5}, "while :; do seq 100000 > /dev/null; done", "over 0.5 s of CPU"),
    ],
)
def test_a_plans_limits_hold_inside(plans, limit, worker, told):
    text = numbered("one `accept: test -e never`")
    run = plans.run(text, docker=IMAGE, agent_command=worker, attempts=1, **limit)
    assert told in run["steps"][0]["history"][0]["failure"]
    assert containers() == []


def test_a_shell_under_a_docker_script_is_set_up_inside_and_goes_with_its_pane(plans, engine):
    termdeck = plans.termdeck
    (engine.folder / "docker").write_text(f'#!/bin/sh\nexec {PODMAN} "$@"\n')
    plans.configure(f'[projects."{plans.folder}"]\nsetup = "cp /in-the-image set-up"')
    session = termdeck.new(docker=IMAGE, worktree=True)
    termdeck.see(session, "Setting up")
    termdeck.call("send", session=session, text="touch mine", enter=True)
    folder = Path(termdeck.session(session)["cwd"])
    until((folder / "mine").exists)
    assert (folder / "set-up").stat().st_uid == os.getuid()
    termdeck.call("close", session=session)
    until(lambda: containers() == [])


def test_an_agent_is_restarted_though_it_is_no_child_of_its_pane(plans):
    termdeck = plans.termdeck
    plans.configure(
        f'containers.engine = "{PODMAN}"\n[agents.boxed]\nprogram = "sh"\n'
        'start = ["-s", "{new}"]\nresume = ["-s", "{conversation}"]'
    )
    session = termdeck.new(agent="boxed", docker=IMAGE)
    termdeck.see(session, "BusyBox")
    termdeck.call("resume", session=session)
    until(lambda: termdeck.screen(session).count("BusyBox") == 2)
    termdeck.call("send", session=session, text="ls /in-the-*", enter=True)
    termdeck.see(session, "/in-the-image")
    assert len(containers()) == 1


def test_config_and_hooks_stay_read_only_when_git_outside_replaces_the_config(plans, paths):
    for name in ("tools/hooks/pre-commit", "tools/clean.sh", "shared.gitconfig"):
        (plans.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (plans.folder / name).touch()
    plans.git("config", "core.hooksPath", "tools/hooks")
    plans.git("config", "filter.own.clean", "sh tools/clean.sh %f")
    plans.git("config", "include.path", "../shared.gitconfig")
    guarded = ".git .git/config .git/commondir .git/hooks/pre-commit shared.gitconfig"
    tries = changes(guarded, "tools tools/clean.sh tools/hooks/pre-commit tools/other README")
    with start(
        paths, plans.folder, f"git log --format=%s; read x; {tries}", trusted_filters=("own",)
    ) as inside:
        assert inside.stdout.readline() == "Begin\n"
        plans.git("config", "user.name", "Outside")
        assert inside.communicate("\n")[0].split() == ["tools/other", "README"]


def test_a_worktree_can_commit_and_cannot_lead_git_to_another_config(plans, paths, tmp_path):
    plans.git("worktree", "add", "-qb", "work", tree := tmp_path / "tree")
    common = plans.folder / ".git"
    own = ("commondir", "gitdir", "config.worktree")
    guarded = [".git", common / "config", common / "hooks/pre-commit", common / "HEAD"]
    guarded += [common / "worktrees/tree" / name for name in own]
    script = f"touch new; git add new; {COMMIT} Inside; {changes(*guarded)}; echo end"
    assert start(paths, tree, script).communicate()[0] == "end\n"
    assert plans.git("show", "--format=%s", "--name-only", "work").split() == ["Inside", "new"]


def test_a_main_checkout_commits_if_the_user_allows_it(plans, paths):
    script = f"{COMMIT} Inside; {changes('.git/config', '.git/hooks/pre-commit')}"
    assert start(paths, plans.folder, script, commit_in_checkout=True).communicate()[0] == ""
    assert plans.git("log", "-1", "--format=%s") == "Inside\n"


def test_opencode_gets_a_data_folder_of_its_own(plans, paths, monkeypatch):
    monkeypatch.delenv("XDG_DATA_HOME")
    database = ".local/share/opencode/opencode.db"
    (users := Path.home() / database).parent.mkdir(parents=True)
    users.write_text("the user's")
    script = f"cd; cat {database}; mkdir -p $(dirname {database}); echo own > {database}"
    assert start(paths, plans.folder, script, "opencode").communicate()[0] == ""
    assert users.read_text() == "the user's"
    assert (paths.data / "container-home" / database).read_text() == "own\n"
