"""Machines behind a real sshd."""

import os
import socket
import subprocess
import sys
import sysconfig
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.harness.machines import await_link
from tests.harness.product import PROGRAM, is_running
from tests.harness.sshd import PASSWORD, SshMachine
from tests.harness.waiting import until

pytestmark = pytest.mark.ssh


@pytest.fixture
def behind_sshd(termdeck, tmp_path_factory, monkeypatch):
    made = []

    def make(shell="sh"):
        made.append(SshMachine(tmp_path_factory.mktemp("sshd"), monkeypatch, shell))
        return made[-1]

    yield make
    termdeck.clean_up()
    for machine in made:
        machine.clean_up()
        assert "Traceback" not in machine.log()


def at_terminal(termdeck, *words):
    return termdeck.console([PROGRAM, "machine", *words], size=(200, 30))


def row(termdeck):
    (only,) = termdeck.call("machine list")
    return only


def await_problem(termdeck, text):
    until(lambda: text in (row(termdeck)["problem"] or ""), lambda: str(row(termdeck)))


def fetch(port):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://localhost:{port}/page", timeout=20) as answer:
        return answer.read()


@contextmanager
def running(*command):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_password_is_asked_once_and_a_refused_login_is_not_repeated(termdeck, behind_sshd):
    lab = behind_sshd("tcsh")
    lab.put_termdeck("it's here!")
    (lab.home / ".cshrc").write_text("echo Welcome; printf 'no newline'\n")
    lab.trust_host_key(False)
    console = at_terminal(termdeck, "add", "lab", "asked@lab", "--program", "~/it's here!/termdeck")
    console.see("continue connecting")
    console.type("yes\r")
    console.see("password:")
    console.type(f"{PASSWORD}\r")
    console.see("lab is linked")
    console.close()
    termdeck.kill_server()
    termdeck.run("new", "--on", "lab", "--name", "work")
    termdeck.run("machine", "connect", "lab")
    assert (lab.logins, lab.tries) == (1, 1)

    lab.drop_connections()
    await_problem(termdeck, "`termdeck machine connect lab` logs in again")
    for _ in range(3):
        assert "Permission denied" in termdeck.run("send", "lab/work", "x", status=1).stderr
    assert lab.tries == 2
    assert "machine connect lab" in termdeck.run("doctor", status=None).stdout
    console = at_terminal(termdeck, "connect", "lab")
    console.see("password:")
    console.type(f"{PASSWORD}\r")
    console.see("lab is linked")
    termdeck.run("machine", "remove", "lab")
    until(lambda: not lab.connections())
    assert "Failed password" not in lab.sshd_log
    assert not [*termdeck.paths.run.glob("ssh-*"), *termdeck.paths.machines.iterdir()]
    assert lab.session("work")["pid"]


def test_it_is_found_behind_fish_and_a_forward_outlasts_the_connection(
    termdeck, behind_sshd, monkeypatch
):
    lab = behind_sshd("fish")
    lab.put_termdeck("tools")
    config = lab.paths.config.parent / "fish" / "config.fish"
    config.parent.mkdir(parents=True)
    config.write_text("echo Hello\nif status is-login\nset -x PATH ~/tools $PATH\nend\n")
    lab.configure_ssh(
        f"IdentityFile {lab.key}\nRemoteCommand tmux attach\nRequestTTY force\nSendEnv *_KEY"
    )
    monkeypatch.setenv("SOME_KEY", "private")
    termdeck.run("machine", "add", "lab")
    assert row(termdeck)["program"] == f"{lab.home}/tools/termdeck"
    assert not any("SOME_KEY" in one.environ() for one in lab.processes())

    page = os.urandom(3 << 20)
    (lab.folder / "page").write_bytes(page)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert termdeck.json("machine", "forward", "lab", port)[0]["local_port"] != port
        termdeck.run("machine", "forward", "lab", "--cancel")
    assert termdeck.json("machine", "forward", "lab", port)[0]["local_port"] == port
    with pytest.raises(OSError):
        fetch(port)
    until(lambda: "nothing listens" in termdeck.run("machine", "forward").stdout)
    server = [sys.executable, "-m", "http.server", "-b", "127.0.0.1", str(port)]
    id = termdeck.call("new", on="lab", command=server, cwd=str(lab.folder))
    termdeck.see(id, "Serving")
    assert fetch(port) == page
    lab.freeze()
    await_link(termdeck, "lab", "slow")
    termdeck.run("machine", "connect", "lab")
    assert lab.logins == 2
    lab.drop_connections()
    until(lambda: lab.logins == 3)
    await_link(termdeck, "lab", "up")
    assert fetch(port) == page
    termdeck.run("server", "stop", "--kill")
    until(lambda: not lab.connections())


def test_the_server_follows_the_agent_and_borrows_the_users_own_master(
    termdeck, behind_sshd, tmp_path
):
    lab = behind_sshd()
    lab.put_termdeck()
    master, agent = lab.etc / "master", lab.etc / "agent"
    lab.configure_ssh(f"ControlMaster auto\nControlPath {master}")
    assert "Permission denied" in termdeck.run("machine", "add", "lab", status=1).stderr
    with running("ssh", "-N", "-i", lab.key, "lab") as theirs:
        until(master.exists)
        termdeck.run("machine", "add", "lab")
        termdeck.run("machine", "remove", "lab")
        termdeck.run("machine", "add", "lab")
        assert lab.logins == 1 and is_running(theirs.pid)
    await_problem(termdeck, "Permission denied")
    with running("ssh-agent", "-D", "-a", agent):
        until(agent.exists)
        env = {"SSH_AUTH_SOCK": str(agent)}
        subprocess.run(["ssh-add", "-q", lab.key], env=os.environ | env, check=True)
        termdeck.attach(env=env)
        await_link(termdeck, "lab", "up")


def test_a_jump_host_that_asks_is_never_sent_an_empty_password(termdeck, behind_sshd):
    lab = behind_sshd()
    lab.put_termdeck()
    lab.configure_ssh(f"IdentityFile {lab.key}\nHost lab\nProxyJump asked@gate")
    console = at_terminal(termdeck, "add", "lab")
    console.see("password:")
    console.type(f"{PASSWORD}\r")
    console.see("lab is linked")
    console.close()
    termdeck.run("new", "--on", "lab")
    assert lab.logins == 2
    lab.drop_connections()
    await_problem(termdeck, "a jump host asks for a password")
    assert "Failed password" not in lab.sshd_log and "Failed none" not in lab.sshd_log


@pytest.mark.skipif(Path("/usr/local/bin/termdeck").exists(), reason="that one would be replaced")
def test_it_is_installed_where_it_was_missing_or_old_and_programs_go_on(termdeck, behind_sshd):
    lab = behind_sshd()
    assert "is missing on lab" in termdeck.run("machine", "add", "lab", status=1).stderr
    venv = lab.home / ".local/pipx/venvs/termdeck"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (packages,) = venv.glob("lib/*/site-packages")
    (packages / "termdeck").mkdir()
    (venv / "bin/termdeck").write_text("#!/bin/sh\necho termdeck 0.1.0\n")
    (venv / "bin/termdeck").chmod(0o755)
    assert "too old" in termdeck.run("machine", "add", "lab", status=1).stderr
    assert termdeck.call("machine list") == []

    # There is no index here, so the environment borrows pip first, and the rest afterwards.
    ours = Path(sysconfig.get_path("purelib"))
    (packages / "pip").symlink_to(ours / "pip")
    assert "no package index" in termdeck.run("machine", "install", "lab", status=1).stderr
    (packages / "borrowed.pth").write_text(str(ours))
    assert "lab is linked" in termdeck.run("machine", "install", "lab").stdout
    id = termdeck.call("new", on="lab", name="work")
    pid = termdeck.session(id)["pid"]
    assert lab.call("server status")["installation"] == str(packages / "termdeck")
    assert os.access(packages / "termdeck/machines/never-ask", os.X_OK)
    assert "Restarting its server" in termdeck.run("machine", "install", "lab").stdout
    assert termdeck.session(id)["pid"] == pid and is_running(pid)
    assert lab.logins == 1
