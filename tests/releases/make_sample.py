"""Use every kind of storage, cut the power, and keep the home folder: `make sample`."""

import gzip
import json
import os
import sys
import tarfile
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from termdeck import __version__
from tests.deck.restore.rebooting import await_stored, reboot
from tests.harness.agents import await_request, install_fake, start_agent
from tests.harness.machines import await_link
from tests.harness.waiting import until
from tests.plans.driver.running import Plans, numbered, step
from tests.ralph.scripted import Scripted, call, done
from tests.releases.sample import HOME, LAB, SAMPLES, open_readme, write_programs
from tests.releases.wheels import CHECKOUT

CONFIG = """\
theme = "mine"

[keys.deck]
zoom = ["z", "f11"]

# The sample is opened years later.
[checkpoints]
keep_days = 0

[upkeep]
output_days = 0
trash_days = 0

[[policy.rules]]
decision = "allow"
command = "touch allowed"
"""
MORE_AGENTS = """
[agents.second]
like = "fake"
arguments = ["--script", "SAY: I have it."]

[agents.metered]
program = "/tmp/termdeck-sample/metered"
start = ["{new}"]
resume = ["{conversation}"]
log_format = "codex"
usage = "tokens"
"""
FAR_OFF = datetime(2100, 1, 1, tzinfo=UTC).timestamp()
TRANSCRIPTS = "transcript list --on ."
"""Asking the other machine too would start the server."""
SERVED = ("review list", "layout list", "compare list", "queue list limited")
"""Commands that need the server, and whose answers must outlast a power cut."""


def use_agents(termdeck):
    agent = start_agent(termdeck, "fake", name="parser")
    termdeck.call("prompt", session=agent, text="RUN: touch allowed\nSAY: 数据库 is set", wait=True)
    termdeck.call("prompt", session=agent, text="RUN: echo retries > parser.py\nSAY: It retries")
    termdeck.call("approve", request=await_request(termdeck, agent)["id"])
    until(lambda: "parser.py" in str(termdeck.json("checkpoint", "list")))
    termdeck.call("send", session=agent, text="half a thought")
    await_stored(termdeck, agent, "half a thought")
    busy = start_agent(termdeck, "fake", name="branch", worktree=True, tab=True)
    termdeck.call("prompt", session=busy, text="HOLD: never")
    termdeck.await_state(busy, "working")
    termdeck.call("prompt", session=busy, text="SAY: The queue went on")
    termdeck.run("bundle", "export", agent, "--output", HOME / "parser.termdeck.zip")


def use_limits_and_sleep(termdeck):
    limited, giver, sleeper = (
        start_agent(termdeck, "fake", name=name, tab=True)
        for name in ("limited", "giver", "sleeper")
    )
    limit = "FAIL: You've hit your usage limit"
    termdeck.call("prompt", session=limited, text=f"HOLD: {HOME}/spent\n{limit}")
    termdeck.await_state(limited, "working")
    termdeck.call("prompt", session=limited, text="SAY: After the reset")
    (HOME / "spent").touch()
    termdeck.call("prompt", session=giver, text=limit)
    for session in (limited, giver):
        until(lambda session=session: termdeck.session(session)["attention"] == "limited")
    termdeck.call("handoff", session=giver, agent="second", name="taker")
    termdeck.see("taker", "I have it.")
    termdeck.call("prompt", session=sleeper, text="SAY: Good night", wait=True)
    termdeck.call("send", session=sleeper, key=["right"])  # An unseen turn keeps it awake.
    termdeck.call("sleep", session=sleeper)


def use_the_meter(termdeck):
    """The agent only waits, and its log says how much of a usage window is gone."""
    (HOME / "metered").write_text("#!/bin/sh\ncat\n")
    (HOME / "metered").chmod(0o755)
    session = termdeck.new(agent="metered", name="metered", tab=True)
    window = {"used_percent": 62, "window_minutes": 300, "resets_at": FAR_OFF}
    event = {"type": "token_count", "rate_limits": {"primary": window}}
    line = {"timestamp": datetime.now(UTC).isoformat(), "type": "event_msg", "payload": event}
    name = f"rollout-2030-01-01T00-00-00-{termdeck.session(session)['conversation']}.jsonl"
    log = HOME / ".codex" / "sessions" / name
    log.parent.mkdir(parents=True)
    log.write_text(json.dumps(line) + "\n")
    until(lambda: termdeck.call("usage")["accounts"])
    termdeck.call("close", session=session)
    log.unlink()  # Or the window could be read from it again.


def use_review(termdeck):
    (termdeck.folder / "README").write_text("shop\nand more\n")
    termdeck.run("review", "comment", "README", "Say what 漢字 more", "--line", "2")
    deck = open_readme(termdeck)
    deck.press("space")
    deck.see("1 seen")
    deck.close()


def use_comparisons(termdeck):
    agents = ("--agent", "fake", "--agent", "fake")
    termdeck.run("compare", "start", "DO: echo fast > cache.py", *agents, "--name", "cache")
    termdeck.run("compare", "list", "--wait")


def use_a_machine(termdeck):
    LAB.mkdir()
    via = f"env HOME={LAB} XDG_DATA_HOME={LAB}/.local/share"
    termdeck.run("machine", "add", "lab", "--via", via, "--program", HOME / "bin" / "termdeck")
    await_link(termdeck, "lab", "up")
    termdeck.new(on="lab", name="train", cwd="~")
    termdeck.call("send", session="lab/train", text="echo epoch $((6 * 7))", enter=True)
    termdeck.see("lab/train", "epoch 42")


def use_shells(termdeck):
    shell = termdeck.new(name="build", split="down")
    # Enough output for a snapshot of the screen, and some more that only the log has.
    for line in ("seq 300", r"seq 150000 | tr '\n' '\r'", r"printf '\033[31m漢字\033[m %s!\n' $?"):
        termdeck.call("send", session=shell, text=line, enter=True)
    termdeck.see(shell, "0!")
    failed = termdeck.new("sh", "-c", "echo it broke; exit 3", name="broken")
    termdeck.await_state(failed, "exited")
    closed = termdeck.new("sh", "-c", "echo long ago; sleep 600", name="closed")
    termdeck.see(closed, "long ago")
    termdeck.call("close", session=closed)
    termdeck.run("layout", "save", "desk")


def use_plans(plans):
    plans.script(first='echo one > first.txt; report "DECISION: Use SQLite"')
    plans.run(numbered(step("first")))
    plans.start(numbered(step("before"), step("gated", "[approval]")))
    plans.until(lambda run: run["steps"][1]["state"] == "input-required")


def use_ralph(termdeck):
    model = Scripted()
    model.script(call("write_file", path="notes.md", content="By ralph\n"), done("Notes written"))
    termdeck.run("ralph", "--base-url", model.url, "--model", "any", "--no-confirm", "Take notes")
    model.shutdown()


def use_files(termdeck):
    (termdeck.folder / "old.txt").write_bytes(b"thrown away\r\n\xff")
    termdeck.run("checkpoint", "create", "tidy")
    termdeck.run("file", "trash", "old.txt")


def questions(termdeck):
    """The commands whose answers must never change, but for new fields."""
    yield from ("project list", "worktree list", "backup list")
    yield from ("checkpoint list", TRANSCRIPTS, "ralph sessions list", "plan decisions")
    yield from ("transcript search 数据 --on .", "config get theme")
    yield from (f"checkpoint show {one['number']}" for one in termdeck.json("checkpoint", "list"))


def content_of(file):
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            return b"".join(map(archive.read, archive.namelist()))
    return gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()


def anonymous(member):
    # A `.pid` file has this machine's name.
    if member.name.endswith((".sock", ".pid", ".sample", "/reserve")):
        return None
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


@pytest.mark.timeout(900)
def test_make_the_sample(termdeck, monkeypatch):
    # A worker's stored environment names the installation, so that gets a path in the sample.
    (installation := HOME / "lib").symlink_to(CHECKOUT)
    monkeypatch.setenv("PYTHONPATH", str(installation))
    # Or git would sign its logs with this machine's name.
    (HOME / ".gitconfig").write_text("[user]\nname = Tester\nemail = tester@example.com\n")
    termdeck.folder.mkdir()
    monkeypatch.chdir(termdeck.folder)
    termdeck.paths.user_themes.mkdir(parents=True)
    theme = CHECKOUT / "themes" / "midnight.toml"
    (termdeck.paths.user_themes / "mine.toml").write_text(theme.read_text())
    install_fake(termdeck, CONFIG)
    termdeck.configure(termdeck.paths.config_file.read_text() + MORE_AGENTS)
    programs = write_programs(termdeck)
    plans = Plans(termdeck)
    plans.init()
    termdeck.run("init", "--name", "shop", "--max-cost", "5", "--yes")
    use_ralph(termdeck)
    use_files(termdeck)
    use_plans(plans)
    use_shells(termdeck)
    use_a_machine(termdeck)
    use_the_meter(termdeck)
    use_limits_and_sleep(termdeck)
    use_comparisons(termdeck)
    use_review(termdeck)
    use_agents(termdeck)
    termdeck.run("backup", "create")
    termdeck.run("server", "token")
    record = {
        "sessions": termdeck.call("ls", all=True),
        "tabs": termdeck.call("tab list"),
        "signals": termdeck.call("signals"),
        "trash": termdeck.json("file", "trashed"),
        "runs": [termdeck.call("plan status", run=one["id"]) for one in termdeck.call("plan list")],
        "accounts": termdeck.call("usage")["accounts"],
        "tokens": termdeck.call("usage", days=0)["spent"]["tokens"],
        "served": {line: termdeck.json(*line.split()) for line in SERVED},
        "printed": {line: termdeck.json(*line.split()) for line in questions(termdeck)},
    }
    record["transcripts"] = {
        one["id"]: json.loads(
            termdeck.run("transcript", "export", one["id"], "--format", "json").stdout
        )
        for one in record["printed"][TRANSCRIPTS]
    }
    reboot(termdeck)
    for program in (*programs, installation):
        program.unlink()

    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    names = (sys.prefix, sys.base_prefix, str(CHECKOUT), boot, f"@{os.uname().nodename}")
    for file in filter(Path.is_file, HOME.rglob("*")):
        for name in names:
            assert name.encode() not in content_of(file), f"{file} names {name}"
    with tarfile.open(SAMPLES / f"{__version__}.tar.xz", "w:xz") as archive:
        archive.add(HOME, ".", filter=anonymous)
    text = json.dumps(record, indent=1, ensure_ascii=False)
    (SAMPLES / f"{__version__}.json").write_text(text + "\n", "utf-8")
