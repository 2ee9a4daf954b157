import os
import re
import subprocess

import pytest

from termdeck.agents.logs.formats import log_format
from termdeck.config.sections.containers import ContainerSettings
from termdeck.core.errors import TermdeckError
from termdeck.deck.containers.wrapping import Container, Inside, wrap
from tests.harness.agents import await_request, install_fake, start_agent, submit
from tests.harness.waiting import until
from tests.prompts.conversing import ask
from tests.workspace.checkouts import repository


def test_only_what_is_asked_for_goes_in_and_no_secret_is_an_argument(termdeck, engine, tmp_path):
    termdeck.configure('[containers]\nenv = ["FROM_CONFIG=hush-1", "ANTHROPIC_API_KEY"]')
    env = {
        "TZ": "Asia/Tokyo",
        "ANTHROPIC_API_KEY": "hush-2",
        "LISTED": "hush-3",
        "UNLISTED": "hush-4",
        "RALPHEX_EXTRA_ENV": "LISTED, GIVEN=hush-5,UNSET",
        "RALPHEX_EXTRA_VOLUMES": f"{tmp_path}:/extra:ro",
    }
    script = 'echo "[$TZ $FROM_CONFIG $ANTHROPIC_API_KEY $LISTED $UNLISTED $GIVEN]"; cat'
    for flags, key in (((), ""), (("--preserve-anthropic-api-key",), "hush-2")):
        done = termdeck.run("new", "--docker", "box:1", *flags, "--", "sh", "-c", script, env=env)
        termdeck.see(done.stdout.strip(), f"[Asia/Tokyo hush-1 {key} hush-3  hush-5]")
    first, second = engine.asked("run")
    assert "hush" not in str([first, second])
    assert f"{tmp_path}:/extra:ro" in first["v"]

    termdeck.kill_server()
    termdeck.call("kill", session=done.stdout.strip())
    assert [one["name"] for one in engine.asked("rm")] == [second["name"]]
    termdeck.run("server", "stop", "--kill")
    assert len(engine.asked("rm")) == 2


def test_a_container_in_a_worktree_is_told_its_ports(termdeck, engine):
    repository(termdeck.folder, {"a": "1"})
    session = termdeck.new("sh", "-c", 'echo "[$TERMDECK_PORT]"', docker="box:1", worktree=True)
    until(lambda: re.search(r"\[2\d{3}0\]", termdeck.screen(session)))


@pytest.mark.slow
def test_an_agent_is_approved_resumed_and_forked_in_its_image(termdeck, engine):
    install_fake(termdeck)
    session = start_agent(termdeck, "fake", docker="box:1")
    ask(termdeck, session, "SAY: inside")
    submit(termdeck, session, "RUN: touch proof")
    termdeck.call("approve", request=await_request(termdeck, session)["id"])
    until((termdeck.folder / "proof").exists)
    termdeck.call("close", session=session)
    termdeck.kill_server()
    termdeck.call("resume", session=session)
    termdeck.await_state(session, "idle")
    termdeck.await_state(termdeck.call("fork", session=session), "idle")
    runs = engine.asked("run")
    assert [one["image"] for one in runs] == ["box:1"] * 3
    assert [one["command"][1] for one in runs] == ["--id", "--resume", "--fork"]
    with pytest.raises(TermdeckError, match="no image's name"):
        termdeck.new(docker="--rm")
    assert len(termdeck.call("ls")) == 2


def test_a_worktree_brings_its_git_folder_and_the_home_stays_out(paths, engine, tmp_path):
    main, tree, home = tmp_path / "main", tmp_path / "home" / "tree", tmp_path / "home"
    main.mkdir()
    who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["commit", "--allow-empty", "-mBegin"], ["worktree", "add", tree]):
        subprocess.run(["git", *who, *words], cwd=main, check=True, capture_output=True)
    container = Container("box", False, ContainerSettings(engine="podman"), paths)
    env = {"PATH": str(engine.folder), "HOME": str(home)}
    command = wrap(container, Inside("name", ["true"], str(tree)), env).command
    mounts = [command[at + 1] for at, word in enumerate(command) if word == "-v"]
    stand_in = paths.data / "container-home"
    assert mounts[:3] == [f"{stand_in}:{home}", f"{tree}:{tree}", f"{main}/.git:{main}/.git:ro"]
    assert all(one.startswith((f"{main}/.git/", f"{tree}/.git:")) for one in mounts[3:])
    assert (stand_in / "tree").is_dir()
    inner = env | {"RALPHEX_EXTRA_ENV": "DOCKER_HOST=inner"}
    wrapped = wrap(container, Inside("name", ["true"], str(tree)), inner)
    assert ("DOCKER_HOST=inner" in wrapped.command, "DOCKER_HOST" in wrapped.env) == (True, False)
    for changed, told in (
        ({"PATH": str(main)}, "needs podman"),
        ({"RALPHEX_EXTRA_VOLUMES": "./absent:/x"}, "does not exist"),
        ({"RALPHEX_EXTRA_ENV": "no name"}, "NAME=VALUE"),
    ):
        with pytest.raises(TermdeckError, match=told):
            wrap(container, Inside("name", ["true"], str(tree)), env | changed)


@pytest.mark.agents
def test_claude_is_approved_without_its_hook(termdeck, engine):
    passed = [
        "ANTHROPIC_BASE_URL",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        "DISABLE_AUTOUPDATER",
    ]
    termdeck.configure(f"[containers]\nenv = {passed}")
    session = start_agent(termdeck, "claude", docker="box:1", preserve_anthropic_api_key=True)
    assert "--settings" not in engine.asked("run")[0]["command"]
    submit(termdeck, session, "RUN: touch proof")
    request = await_request(termdeck, session)
    assert "touch proof" in request["text"]
    termdeck.call("approve", request=request["id"])
    until((termdeck.folder / "proof").exists)


@pytest.mark.slow
def test_a_fork_of_an_unprompted_fork_stays_in_the_image(termdeck, engine):
    install_fake(termdeck)
    first = start_agent(termdeck, "fake", docker="box:1")
    ask(termdeck, first, "SAY: inside")
    second = termdeck.call("fork", session=first)
    termdeck.await_state(second, "idle")
    # As with the agents that write a fork's log only at its first prompt.
    log_format("claude").locate(termdeck.session(second)["conversation"], os.environ).path.unlink()
    termdeck.call("kill", session=first)
    termdeck.call("resume", session=first, fresh=True)
    termdeck.await_state(first, "idle")
    termdeck.await_state(termdeck.call("fork", session=second), "idle")
    runs = engine.asked("run")
    assert [one["image"] for one in runs] == ["box:1"] * 4
    assert runs[3]["command"][1:3] == runs[1]["command"][1:3]


def test_ctrl_z_is_kept_from_a_program_in_a_container(termdeck, engine):
    script = "stty raw; echo ready; head -c 1 | od -An -c; cat"
    session = termdeck.new("sh", "-c", script, docker="box:1")
    termdeck.see(session, "ready")
    termdeck.call("send", session=session, key=["ctrl+z"])
    termdeck.call("send", session=session, text="Q")
    termdeck.see(session, "   Q")


@pytest.mark.slow
def test_work_that_is_handed_over_stays_in_its_image(termdeck, engine):
    install_fake(termdeck)
    first = start_agent(termdeck, "fake", docker="box:1")
    ask(termdeck, first, "Round the totals")
    second = termdeck.call("handoff", session=first, agent="fake")
    assert termdeck.session(second)["image"] == "box:1" and len(engine.asked("run")) == 2
    (copy,) = termdeck.folder.glob(".termdeck-handoff-*/transcript.md")
    assert "Round the totals" in copy.read_text()
