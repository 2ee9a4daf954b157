"""A far end that is another version, or is broken. What it says must do no harm here."""

import json
import shlex
import sys
import time
from pathlib import Path

import pytest

from termdeck.core import wire
from termdeck.core.machine import Machine, save_machine
from tests.harness.machines import await_link
from tests.harness.waiting import until

ESCAPES = "a\x1b]52;c;ZXZpbA==\x07\x1b[2J\u202e\ud800z"


def link_scripted(termdeck, folder, **script):
    (folder / "script.json").write_text(json.dumps(script))
    via = (sys.executable, "-S", str(Path(__file__).with_name("scripted_machine.py")), str(folder))
    save_machine(termdeck.paths, Machine("lab", via=via))
    termdeck.run("server", "start")


def watch(**news):
    return {"machine watch": [{"item": {"whole": True, **news}}]}


def problem(termdeck):
    await_link(termdeck, "lab", "down")
    return termdeck.call("machine list")[0]["problem"]


def test_a_newer_machine_loses_only_what_this_one_does_not_know(termdeck, tmp_path):
    session = {"name": "train", "state": "dreaming", "branch": "main", "mood": "good", "pid": 7}
    link_scripted(
        termdeck,
        tmp_path,
        commands={"rename": ["session", "name"], "close": ["session"]},
        replies=watch(sessions={"a1": session}, weather="fine")
        | {"close": [{"done": True, "novelty": 1}]},
    )
    (listed,) = until(lambda: termdeck.call("ls"))
    assert (listed["name"], listed["state"], listed["branch"]) == ("train", "unknown", "main")
    termdeck.run("close", "lab/train")
    lacking = termdeck.run("close", "lab/train", "--all-processes", status=1).stderr
    assert "termdeck 9.9, which has no `close --all-processes`" in lacking
    assert "has no `sleep`" in termdeck.run("sleep", "lab/train", status=1).stderr


def test_times_are_told_by_this_machines_clock(termdeck, tmp_path):
    there = time.time() + 3600
    link_scripted(
        termdeck,
        tmp_path,
        hello={"now": there},
        clock_ahead=3600,
        replies=watch(sessions={"a1": {"state_since": there - 600}}),
    )
    (listed,) = until(lambda: termdeck.call("ls"))
    assert listed["state_since"] == pytest.approx(time.time() - 600, abs=120)


def test_what_it_sends_is_shown_as_text_and_starts_nothing(termdeck, tmp_path):
    made = tmp_path / "made"
    touch = shlex.join(["touch", str(made)])
    termdeck.configure(f"[[hooks]]\non = ['approval', 'started', 'state']\nrun = '{touch}'\n")
    texts = dict.fromkeys(("name", "topic", "branch", "project_name", "activity", "cwd"), ESCAPES)
    signal = {"session": "a1", "kind": "approval", "text": ESCAPES, "pending": True}
    rows = [[0, ["", "1;31 ;x\x1b\\", f"row {ESCAPES}", "5m\x1b[9", "end"]]]
    call = {"command": "new", "arguments": {"command": ["touch", str(made)]}, "caller": {}}
    replies = watch(sessions={"a1": texts | {"pid": 1}}, signals={"sig-1": signal})
    replies["machine watch"] += [{"stream": 0, "call": call}, {"stream": 99, "call": call}]
    replies["machine screen"] = [{"item": {"frame": {"rows": rows}}}]
    link_scripted(termdeck, tmp_path, replies=replies)
    console = termdeck.attach()
    console.see("row a", "zend")
    printed = termdeck.run("ls").stdout + termdeck.run("signals").stdout
    assert "\x1b" not in printed and "\u202e" not in printed
    assert b"\x1b]52" not in console.output and "\u202e".encode() not in console.output
    assert [one["machine"] for one in termdeck.call("ls")] == ["lab"]
    assert not made.exists()


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ({"hello": {"protocol": 2}}, "too different"),
        ({"replies": watch(sessions={"../x": {}})}, "not understood"),
        ({"replies": watch(sessions={f"s{n}": {} for n in range(501)})}, "over 500 sessions"),
        ({"raw": wire.HEADER.pack(wire.LAST_PIECE, 1 << 30)}, "limited to 32 MB"),
        ({"raw": wire.frame(wire.PIECE, bytes(100_000)) * 3}, "over its limit"),
    ],
)
def test_what_is_past_a_limit_ends_only_that_link(termdeck, tmp_path, script, cause):
    if "raw" in script:
        (tmp_path / "raw").write_bytes(script["raw"])
        script = {"raw": str(tmp_path / "raw")}
    link_scripted(termdeck, tmp_path, **script)
    assert cause in problem(termdeck)
    assert termdeck.call("ls") == []
