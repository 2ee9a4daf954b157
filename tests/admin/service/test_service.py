"""No service manager runs here: stand-ins check what they are asked, and run the unit's command."""

import json
import os
import plistlib
import shutil
import subprocess
import sys

import pytest

from termdeck.admin.service.definitions import systemd_unit
from termdeck.admin.service.systems import Launchd
from termdeck.core.errors import TermdeckError
from tests.deck.offline import run_here
from tests.harness.product import is_running
from tests.harness.waiting import until

SYSTEMCTL = """
import os, select, shlex, subprocess, sys, pathlib
user, verb, *rest = sys.argv[1:]
assert user == "--user" and rest[-1:] == ([] if verb == "daemon-reload" else ["termdeck.service"])
unit = pathlib.Path(os.environ["XDG_CONFIG_HOME"], "systemd/user/termdeck.service")
noted = pathlib.Path(sys.argv[0] + ".pid")
pid = int(noted.read_text()) if noted.exists() else 0
if verb == "start":
    lines = [line.split("=", 1) for line in unit.read_text().splitlines() if "=" in line]
    env = dict(shlex.split(v)[0].split("=", 1) for k, v in lines if k == "Environment")
    env |= {"HOME": os.environ["HOME"]}
    log = open(dict(lines)["StandardError"].removeprefix("append:"), "a")
    command = shlex.split(dict(lines)["ExecStart"])
    noted.write_text(str(subprocess.Popen(command, env=env, stdout=log, stderr=log).pid))
elif verb in ("stop", "disable") and pid:
    assert "KillMode=process" in unit.read_text(), "systemd would end the keeper too"
    os.kill(pid, 15)
    while os.path.exists(f"/proc/{pid}/cwd"):
        select.select([], [], [], 0.01)
    noted.unlink()
elif verb == "show":
    print(pid)
else:
    assert verb in ("daemon-reload", "enable", "stop", "disable")
"""

LOGINCTL = """
import os, pathlib, sys
lingers, user = pathlib.Path(sys.argv[0] + ".lingers"), str(os.getuid())
if sys.argv[1:] == ["show-user", user, "--property=Linger", "--value"]:
    print("yes" if lingers.exists() else "no")
else:
    assert sys.argv[1:] == ["--no-ask-password", "enable-linger", user]
    lingers.touch()
"""


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")

    def install(name, source):
        (folder / name).write_text(f"#!{sys.executable} -IS\n{source}")
        (folder / name).chmod(0o755)

    return install


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="systemd")
def test_no_step_in_a_services_life_ends_a_program(termdeck, stand_in):
    stand_in("systemctl", "raise SystemExit('Failed to connect to bus')")
    for step, told in (("install", "Failed to connect"), ("start", "not installed")):
        with pytest.raises(TermdeckError, match=told):
            run_here(termdeck, f"service {step}")

    stand_in("systemctl", SYSTEMCTL)
    stand_in("loginctl", LOGINCTL.replace("lingers.touch()", "sys.exit('Access denied')"))
    with pytest.raises(TermdeckError, match=r"Access denied.*would end your agents"):
        run_here(termdeck, "service install")
    assert not run_here(termdeck, "service status")["installed"]

    stand_in("loginctl", LOGINCTL)
    session = termdeck.new()
    program, servers = termdeck.session(session)["pid"], {termdeck.call("server status")["pid"]}
    for step in ("install", "restart"):
        told = run_here(termdeck, f"service {step}")
        assert step == "restart" or "Lingering is now on" in told
        servers.add(pid := termdeck.call("server status")["pid"])
        assert run_here(termdeck, "service status")["pid"] == pid
    assert len(servers) == 3
    termdeck.run("service", "status")
    run_here(termdeck, "service stop")
    termdeck.run("service", "status", status=1)
    assert not termdeck.json("service", "status", status=1)["running"]
    run_here(termdeck, "service start")
    assert termdeck.session(session)["pid"] == program
    termdeck.paths.server_log.write_text("older\nnewest\n")
    assert "log\nnewest\n" in "\n".join(run_here(termdeck, "service logs", lines=1))
    run_here(termdeck, "service uninstall")
    assert not run_here(termdeck, "service status")["installed"]
    assert is_running(program)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_finds_no_fault_in_the_unit(tmp_path):
    def complaints(text):
        (unit := tmp_path / "termdeck.service").write_text(text)
        done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
        return done.returncode or "termdeck.service" in done.stdout + done.stderr

    unit = systemd_unit({"PATH": '/a b/100%z/"c\\', "API_KEY": "hush"}, tmp_path / "a %z b.log")
    assert "hush" not in unit
    assert not complaints(unit)
    assert complaints(unit.replace("%%", "%"))


def test_launchd_is_asked_in_its_own_words(paths, tmp_path, stand_in):
    source = """
import json, pathlib, sys
asked = pathlib.Path(sys.argv[0] + ".asked")
before = asked.read_text() if asked.exists() else ""
if sys.argv[1] == "print":
    print("\\tpid = 77")
    sys.exit(113 * (before.count("bootstrap") == before.count("bootout")))
asked.write_text(before + json.dumps(sys.argv[1:]) + "\\n")
"""
    stand_in("launchctl", source)
    launchd = Launchd(paths, {"HOME": str(tmp_path), "PATH": os.environ["PATH"]})
    agent = plistlib.loads(launchd.definition().encode())
    assert agent["AbandonProcessGroup"]
    assert "termdeck.server" in agent["ProgramArguments"]
    launchd.stop()
    launchd.start()
    assert launchd.pid() == 77
    launchd.stop()
    assert launchd.pid() is None
    domain = f"gui/{os.getuid()}"
    assert [*map(json.loads, (tmp_path / "bin/launchctl.asked").read_text().splitlines())] == [
        ["bootstrap", domain, str(launchd.file)],
        ["bootout", f"{domain}/{agent['Label']}"],
    ]


def test_launchds_server_gives_launchd_no_reason_to_respawn_it_beside_another(termdeck):
    agent = plistlib.loads(Launchd(termdeck.paths, os.environ).definition().encode())
    assert agent["KeepAlive"] == {"SuccessfulExit": False}
    with subprocess.Popen(agent["ProgramArguments"]) as first:
        until(termdeck.paths.server_socket.exists)
        second = subprocess.run(agent["ProgramArguments"], capture_output=True, text=True)
        serving = termdeck.call("server status")["pid"]
        first.terminate()
    assert (second.returncode, serving) == (0, first.pid)
    assert "already running" in second.stderr
