"""The `machine` commands, with `--via`. `test_ssh.py` has what needs an sshd."""

import shlex
import socket
import sys
import urllib.request
from contextlib import closing

import pytest

from termdeck.core.errors import TermdeckError
from termdeck.store.database import open_database
from termdeck.store.documents import load_document
from termdeck.store.migrations import MIGRATIONS
from tests.harness.agents import install_fake, start_agent
from tests.harness.machines import await_link
from tests.harness.product import PROGRAM
from tests.harness.waiting import until

pytestmark = pytest.mark.slow

_SERVE = """
import http.server as h
h.test(h.SimpleHTTPRequestHandler, port=0, bind="127.0.0.1")
"""


def refusal(termdeck, command, /, **arguments):
    with pytest.raises(TermdeckError) as raised:
        termdeck.call(command, **arguments)
    return str(raised.value)


def test_bad_input_is_refused_with_its_cause_and_changes_nothing(termdeck, lab):
    install_fake(termdeck)
    termdeck.run("server", "reload")
    termdeck.new(name="box/web")
    again = {"via": lab.via, "program": PROGRAM}
    for cause, arguments in {
        "machine add lab me@host": {"name": "me@host"},
        "`-v` is no destination": {"destination": "-v"},
        "`me@-v` is no destination": {"destination": "me@-v"},
        "~/.ssh/config": {"destination": "host -p 22"},
        "ssh://host:22": {"destination": "host:22"},
        "not both": {"destination": "host", "via": "env"},
        "no closing quotation": {"via": "env '"},
        "--via takes a command": {"via": " "},
        "`no-such-thing`, which is no program": {"via": "no-such-thing -i"},
        "--program takes": {"via": "env", "program": "-x"},
        "a machine `lab` already": {"name": "LAB", **again},
        "`box/web` here would be taken": {"name": "box", **again},
        "the same server as `lab`": again,
        "this machine's own server": {"via": "env", "program": PROGRAM},
        "cannot reach new: not running": {"via": "sh -c 'echo not running >&2'"},
    }.items():
        assert cause in refusal(termdeck, "machine add", **{"name": "new"} | arguments)
    assert "on the machine lab" in refusal(termdeck, "rename", session="box/web", name="lab/x")
    assert "1 to 65535" in refusal(termdeck, "machine forward", name="lab", port=0)
    assert "not forwarded" in refusal(termdeck, "machine forward", name="lab", port=80, cancel=True)
    assert "did you mean `lab`" in refusal(termdeck, "machine install", name="labb")

    in_pane = {"TERMDECK_SESSION": start_agent(termdeck, "fake")}
    for words in ("add new --via env", "remove lab", "install lab", "forward lab 3000"):
        done = termdeck.run("machine", *words.split(), env=in_pane, status=1)
        assert "an agent's pane" in done.stderr
    assert [one["state"] for one in termdeck.json("machine", "list", env=in_pane)] == ["up"]
    assert [file.name for file in termdeck.paths.machines.iterdir()] == ["lab.json"]


def test_termdeck_is_told_from_an_old_one_and_found_again_when_it_moves(termdeck, new_machine):
    lab = new_machine("lab")
    lab.run("server", "start")
    tools = lab.home / "tools"
    tools.mkdir()

    def script(name, body):
        (tools / name).write_text(f"#!/bin/sh\n{body}\n")
        (tools / name).chmod(0o755)

    add = {"name": "lab", "via": f"{lab.via} env {shlex.quote(f'PATH={tools}:/usr/bin:/bin')}"}
    assert "there is no /nowhere" in refusal(termdeck, "machine add", **add, program="/nowhere")
    script("deck", "echo Usage: something else")
    assert "is another program" in refusal(termdeck, "machine add", **add, program="deck")
    script("deck", "echo termdeck 0.1.0")
    told = refusal(termdeck, "machine add", **add, program="~/tools/deck")
    assert "too old" in told and "`termdeck machine install lab`" in told
    script("termdeck", "echo --if-running; echo termdeck 99.0")
    assert "upgrade this machine" in refusal(termdeck, "machine install", name="lab")
    script("deck", f'exec {PROGRAM} "$@"')
    script("busctl", "echo b true")
    script("loginctl", "echo no")
    done = termdeck.run("machine", "add", "lab", "--via", add["via"], "--program", "tools/deck")
    assert "loginctl enable-linger" in done.stderr

    lab.unplug()
    await_link(termdeck, "lab", "down")
    (tools / "deck").rename(tools / "termdeck")
    lab.plug_in()
    assert "lab is linked" in termdeck.run("machine", "connect", "lab").stdout
    assert termdeck.call("machine list")[0]["program"] == str(tools / "termdeck")


def test_one_key_opens_a_port_which_lasts_until_the_machine_is_removed(termdeck, lab):
    def fetch():
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return opener.open(f"http://{forward['address']}/page", timeout=20).read()

    (lab.folder / "page").write_bytes(page := bytes(range(256)) * 4096)
    console = termdeck.attach()
    command = [sys.executable, "-uc", _SERVE]
    id = termdeck.call("new", on="lab", name="web", command=command, cwd="train")
    (port,) = until(lambda: termdeck.session(id)["ports"])
    console.see(f":{port}")
    console.prefix("@")
    console.see(f"port {port} of lab is open at localhost:")
    (forward,) = termdeck.json("machine", "forward", "lab/web")
    assert fetch() == page
    termdeck.run("server", "restart")
    await_link(termdeck, "lab", "up")
    assert fetch() == page

    termdeck.run("machine", "remove", "lab")
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", forward["local_port"]))
    assert termdeck.call("ls") == [] and lab.session("web")["pid"]
    with closing(open_database(termdeck.paths.database, MIGRATIONS)) as database:
        assert load_document(database, "machine lab") is None
