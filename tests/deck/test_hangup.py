"""What ends with a pane, and what does not."""

import pytest

from tests.harness.agents import await_request, install_fake, prepare_real, start_agent
from tests.harness.product import is_running
from tests.harness.waiting import until
from tests.prompts.conversing import ask

DETACHED = {
    "nohup": "nohup sleep 901 >/dev/null 2>&1 & echo $! > nohup",
    "disowned": "sleep 902 & echo $! > disowned; disown",
    "daemon": "(setsid sh -c 'echo $$ > daemon; exec sleep 903' &)",
}
OWN = {
    "background": "sleep 904 & echo $! > background",
    "stopped": "sh -c 'echo $$ > stopped; kill -STOP $$'",
    "foreground": "sh -c 'echo $$ > foreground; exec sleep 905'",
}


def pid_in(termdeck, name):
    file = termdeck.folder / name
    return int(until(lambda: file.exists() and file.read_text()))


def bash_with(termdeck, jobs):
    shell, pids = termdeck.new("bash", "--norc"), {}
    for name, line in jobs.items():
        termdeck.call("send", session=shell, text=line + "\r")
        pids[name] = pid_in(termdeck, name)
    return shell, pids


def alive(pids):
    return {name for name, pid in pids.items() if is_running(pid)}


@pytest.mark.parametrize(
    "way", ["close S", "kill S", "resume S", "tab close", "server stop --kill"]
)
def test_what_was_detached_lives_on_and_is_named(termdeck, way):
    shell, pids = bash_with(termdeck, DETACHED | OWN)
    said = termdeck.run(*way.replace("S", shell).split()).stderr
    until(lambda: alive(pids) <= set(DETACHED), lambda: str(alive(pids)))
    assert alive(pids) == set(DETACHED)
    assert all(f"sleep (pid {pids[name]})" in said for name in DETACHED)
    assert termdeck.run("close", shell, "--all-processes").stderr == ""
    assert not alive(pids)


def test_reopening_ends_nothing(termdeck):
    shell, pids = bash_with(termdeck, DETACHED)
    termdeck.call("send", session=shell, text="exit\r")
    until(lambda: termdeck.session(shell)["closed"])
    termdeck.call("resume", session=shell)
    assert termdeck.session(shell)["pid"]
    assert alive(pids) == set(DETACHED)


@pytest.mark.slow
@pytest.mark.parametrize("typed", [False, True])
def test_an_agents_own_children_end_with_it(termdeck, typed):
    program = install_fake(termdeck)
    config = termdeck.paths.config_file
    config.write_text(config.read_text().replace("usage =", 'daemon_arguments = ["907"]\nusage ='))
    if typed:
        agent = termdeck.new("bash", "--norc")
        termdeck.call("send", session=agent, text=f"{program}\r")
        until(lambda: termdeck.session(agent)["agent"] == "fake")
    else:
        agent = start_agent(termdeck, "fake")
    shared = "setsid sh -c 'echo $$ > shared; exec sleep 907'"
    tool = "setsid -w sh -c 'trap \"\" HUP TERM; echo $$ > tool; exec sleep 906'"
    termdeck.call("prompt", session=agent, text=f"RUN: {DETACHED['daemon']}; {shared} & {tool}")
    await_request(termdeck, agent)
    termdeck.run("send", agent, "--enter")
    pids = {name: pid_in(termdeck, name) for name in ("daemon", "shared", "tool")}
    assert f"pid {pids['daemon']}" in termdeck.run("close", agent).stderr
    assert alive(pids) == {"daemon", "shared"}


def test_the_question_names_a_shells_jobs(termdeck):
    shell, pids = bash_with(termdeck, {name: OWN[name] for name in ("background", "stopped")})
    termdeck.see(shell, "Stopped")
    console = termdeck.attach()
    console.prefix("x")
    console.see("is busy with sleep, sh")
    assert alive(pids) == set(pids)
    console.type("y")
    until(lambda: not alive(pids))


@pytest.mark.agents
def test_closing_a_typed_codex_leaves_the_daemon_that_another_one_uses(termdeck):
    prepare_real(termdeck)
    shells = []
    for _ in range(2):
        shells.append(shell := termdeck.new("bash", "--norc", size="120x40", tab=True))
        termdeck.call("send", session=shell, text="codex\r")
        until(lambda: termdeck.session(shells[-1])["agent"] == "codex")
        termdeck.await_state(shell, "idle")
    termdeck.call("close", session=shells[0])
    assert ask(termdeck, shells[1], "SAY: still here") == "still here"
