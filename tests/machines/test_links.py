import re

import pytest

from tests.harness.agents import await_request, install_fake
from tests.harness.machines import await_link
from tests.harness.waiting import until


def test_a_session_is_started_typed_in_read_and_closed_from_here(termdeck, lab):
    id = termdeck.run("new", "--on", "lab", "--name", "work", "--cwd", "train").stdout.strip()
    listed = termdeck.session(id)
    assert (listed["machine"], listed["cwd"], listed["focused"]) == ("lab", str(lab.folder), True)
    assert id == f"lab/{lab.session('work')['id']}"
    termdeck.run("send", "lab/work", "echo $HOME-$((6*7))", "--enter")
    until(lambda: "home-42" in termdeck.screen(id).replace("\n", ""))
    termdeck.run("close", "lab/work")
    assert termdeck.call("ls") == lab.call("ls") == []


@pytest.mark.slow
def test_a_tab_tiles_a_local_and_a_remote_pane(termdeck, lab):
    termdeck.new(name="here")
    console = termdeck.attach()
    termdeck.run("new", "--on", "lab", "--name", "there", "--split", "right")
    assert len(termdeck.call("tab list")[0]["sessions"]) == 2
    console.type("seq 3000; echo size $(stty size)\r")
    until(lambda: "size {1} {0}".format(*lab.session("there")["size"]) in console.text)
    assert lab.session("there")["size"] == termdeck.session("here")["size"]
    console.prefix("[")
    console.type("g")
    console.see("$ seq 3000")


@pytest.mark.slow
def test_a_request_is_answered_from_here(termdeck, lab):
    install_fake(lab)
    lab.run("server", "reload")
    id = termdeck.call("new", on="lab", agent="fake", cwd="train", prompt="RUN: touch made")
    request = await_request(termdeck, id)
    assert (request["machine"], request["command"]) == ("lab", "touch made")
    termdeck.run("approve", request["id"])
    until((lab.folder / "made").exists)
    assert "approved already" in termdeck.run("approve", request["id"], status=1).stderr


@pytest.mark.slow
def test_panes_keep_their_places_while_the_link_and_the_server_come_and_go(termdeck, lab):
    termdeck.new(name="here")
    id = termdeck.call("new", on="lab", name="there", split="down")
    tabs = termdeck.call("tab list")[0]["sessions"]
    lab.unplug()
    await_link(termdeck, "lab", "down")
    assert "unreachable" in termdeck.run("send", id, "x", status=1).stderr
    termdeck.run("server", "restart")
    assert [tab["sessions"] for tab in termdeck.call("tab list")] == [tabs]
    console = termdeck.attach()
    console.until(lambda: re.search(r"⊘ lab/there +(now|\dm) ", console.text))
    lab.new(name="meanwhile")
    lab.plug_in()
    until(lambda: [one["name"] for one in termdeck.call("ls")] == ["here", "there", "meanwhile"])
