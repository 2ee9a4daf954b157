import os
import subprocess
import sys
import time
from base64 import b64encode
from functools import partial
from subprocess import PIPE

import pytest

from termdeck.core.locks import is_locked
from termdeck.machines.messages import STALE_SECONDS
from termdeck.machines.streams import StreamWriter
from tests.harness.agents import await_request, install_fake
from tests.harness.machines import await_link
from tests.harness.product import PROGRAM
from tests.harness.waiting import until


@pytest.mark.slow
def test_keys_that_a_frozen_link_held_up_are_never_typed(termdeck, lab):
    id = termdeck.call("new", on="lab", name="there", command=["cat"])
    console = termdeck.attach()
    console.type("before\r")
    lab.see("there", "before")
    lab.freeze()
    console.type("held up\r")
    await_link(termdeck, "lab", "slow", "down")
    sent_by = time.monotonic()
    console.type("refused\r")
    console.see("nothing was typed", "before")
    assert termdeck.session(id)["state"] == lab.session("there")["state"]
    until(lambda: time.monotonic() - sent_by > STALE_SECONDS + 1)
    lab.thaw()
    await_link(termdeck, "lab", "up")
    console.type("after\r")
    lab.see("there", "after")
    assert lab.screen("there").split() == ["before", "before", "after", "after"]


def test_the_end_of_a_line_is_dropped_with_its_start(termdeck):
    id = termdeck.new("cat")
    link = subprocess.Popen([PROGRAM, "machine", "serve"], stdin=PIPE, stdout=PIPE)
    link.stdout.read(1)
    writer, now = StreamWriter(partial(os.write, link.stdin.fileno()), None), time.time()
    writer.send(1, {"call": {"command": "machine screen", "arguments": {"id": id}, "caller": {}}})
    for text, sent_at in ((b"echo ", now - 60), (b"rm -r x\r", now), (b"later\r", now + 60)):
        writer.send(1, {"input": {"typed": [{"data": b64encode(text).decode()}]}, "at": sent_at})
    termdeck.see(id, "later")
    assert set(termdeck.screen(id).split()) == {"later"}
    link.communicate()


@pytest.mark.slow
def test_work_goes_on_without_the_link_and_is_found_as_it_is(termdeck, lab):
    install_fake(lab)
    lab.run("server", "reload")
    script = "RUN: touch first\nRUN: touch second"
    id = termdeck.call("new", on="lab", name="agent", agent="fake", cwd="train", prompt=script)
    console = termdeck.attach()
    first = await_request(termdeck, id)
    lab.unplug()
    await_link(termdeck, "lab", "down")
    assert "nothing was sent" in termdeck.run("approve", first["id"], status=1).stderr
    lab.call("approve", request="agent")
    until(lambda: [one for one in lab.call("signals") if one["command"] == "touch second"])
    lab.kill_server()
    lab.plug_in()

    def inbox():
        return [(one["command"], one["pending"]) for one in termdeck.call("signals")]

    until(lambda: inbox() == [("touch first", False), ("touch second", True)], lambda: inbox())
    assert "approved already" in termdeck.run("approve", first["id"], status=1).stderr
    assert not (lab.folder / "second").exists()
    termdeck.run("approve", "lab/agent")
    lab.await_state("agent", "idle")
    console.until(
        lambda: all(row.strip() in console.text for row in lab.screen("agent").split("\n"))
    )


@pytest.mark.slow
def test_a_server_that_its_user_stopped_stays_so_until_it_is_needed(termdeck, lab):
    lab.run("server", "stop")
    until(lambda: "no server is running" in (termdeck.call("machine list")[0]["problem"] or ""))
    assert not is_locked(lab.paths.server_lock)
    assert termdeck.call("new", on="lab").startswith("lab/")


@pytest.mark.slow
def test_two_machines_that_add_each_other_show_each_session_once(termdeck, lab, new_machine):
    home = new_machine("home")
    lab.add_to(home)
    home.add_to(lab)
    home.call("new", on="lab", name="one")
    lab.call("new", on="home", name="two")

    def names(machine):
        return {(one["machine"], one["name"]) for one in machine.call("ls")}

    until(lambda: names(home) == {("lab", "one"), (None, "two")})
    until(lambda: names(lab) == {(None, "one"), ("home", "two")})
    until(lambda: names(termdeck) == {("lab", "one")})
    assert "no session" in termdeck.run("send", "lab/home/two", "x", status=1).stderr


@pytest.mark.slow
def test_noise_at_login_changes_nothing_and_nothing_of_here_is_sent(termdeck, new_machine):
    lab = new_machine("lab")
    noisy = lab.home / "noisy"
    noise = "import sys; sys.stdout.buffer.write(bytes(range(256)) * 400)"
    noisy.write_text(f"#!/bin/sh\n{sys.executable} -c '{noise}'\nexec {PROGRAM} \"$@\"\n")
    noisy.chmod(0o755)
    secret = {"LAPTOP_API_KEY": "kept-on-the-laptop"}
    termdeck.run("server", "start", env=secret)
    termdeck.run("machine", "add", "lab", "--via", lab.via, "--program", noisy, env=secret)
    dump = ("sh", "-c", "env > seen.part; mv seen.part seen")
    termdeck.run("new", "--on", "lab", "--cwd", lab.folder, "--", *dump, env=secret)
    until((lab.folder / "seen").exists)
    for private in (secret["LAPTOP_API_KEY"], os.environ["HOME"], str(termdeck.folder)):
        assert private not in (lab.folder / "seen").read_text()
        assert private.encode() not in lab.traffic("up")


@pytest.mark.slow
def test_a_hidden_pane_sends_no_rows_and_is_exact_when_it_is_shown(termdeck, lab):
    count = "read go; for n in $(seq 200); do echo line-$n; sleep 0.01; done; touch ended; read end"
    id = termdeck.call("new", on="lab", cwd="train", command=["sh", "-c", f"echo ready; {count}"])
    console = termdeck.attach()
    console.see("ready")
    termdeck.new(tab=True)
    console.lose("ready")
    termdeck.call("send", session=id, enter=True)
    until((lab.folder / "ended").exists)
    assert b"line-200" not in lab.traffic("down")
    termdeck.call("focus", session=id)
    console.see("line-190", "line-200")
