import json
import os
from pathlib import Path

import psutil
import pytest

from termdeck.turns.sampling import this_host
from tests.harness.agents import install_fake, start_agent
from tests.harness.product import is_running
from tests.harness.waiting import until

pytestmark = pytest.mark.slow

MEGABYTE = 1 << 20
FAMILY = """
import os, time
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:  # A daemon: no parent in the session, and no terminal.
        ballast = b"x" * (80 << 20)
        open("daemon.part", "w").write(str(os.getpid()))
        os.rename("daemon.part", "daemon")
        time.sleep(600)
    os._exit(0)
os.wait()
if os.fork() == 0:
    while not os.path.exists("rest"): pass
time.sleep(600)
"""


def test_a_sessions_whole_tree_is_counted_warned_of_and_ended(termdeck):
    share = 100 * 60 * MEGABYTE / this_host().memory_bytes
    termdeck.configure(f"[usage]\nsession_memory = {share:f}")
    termdeck.new(name="quiet")
    busy = termdeck.python(FAMILY, name="busy")
    until((termdeck.folder / "daemon").exists)
    leader = psutil.Process(termdeck.session(busy)["pid"])
    until(lambda: any(child.status() == "running" for child in leader.children()))
    family = [leader.pid, leader.children()[0].pid, int((termdeck.folder / "daemon").read_text())]

    usage = termdeck.json("usage")
    (termdeck.folder / "rest").touch()
    quiet, busy_figures = usage["sessions"]
    assert (quiet["processes"], busy_figures["processes"]) == (1, 3)
    assert quiet["cpu_percent"] == 0 < busy_figures["cpu_percent"] <= 100 * os.cpu_count()
    assert quiet["memory_bytes"] < 20 * MEGABYTE < 80 * MEGABYTE < busy_figures["memory_bytes"]
    assert usage["total"]["memory_bytes"] == quiet["memory_bytes"] + busy_figures["memory_bytes"]
    assert (quiet["warning"], quiet["tokens"], usage["total"]["cost_usd"]) == ("", None, None)
    assert "of this machine's memory" in termdeck.run("usage").stdout.splitlines()[2]

    termdeck.call("close", session=busy, all_processes=True)
    assert not any(map(is_running, family))


def test_a_long_logs_tokens_are_counted_from_its_start(termdeck):
    install_fake(termdeck)
    conversation = termdeck.session(start_agent(termdeck, "fake"))["conversation"]
    log = Path.home() / ".claude/projects/fake" / f"{conversation}.jsonl"
    log.parent.mkdir(parents=True)

    def reply(number):
        content = [{"type": "text", "text": "x" * 100_000}]
        message = {"id": f"m{number}", "content": content, "usage": {"output_tokens": 7}}
        return json.dumps({"type": "assistant", "uuid": f"u{number}", "message": message}) + "\n"

    log.write_text("".join(map(reply, range(50))))
    assert termdeck.call("usage")["total"]["tokens"] == 50 * 7
    with log.open("a") as file:
        file.write(reply(50))
    assert termdeck.call("usage")["total"]["tokens"] == 51 * 7
