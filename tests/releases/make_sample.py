"""Use every kind of storage, cut the power, and keep the home folder: `make sample`."""

import json
import sys
import tarfile
from pathlib import Path

from termdeck import __version__
from tests.deck.restore.rebooting import await_stored, reboot
from tests.harness.agents import await_request, install_fake, start_agent
from tests.harness.waiting import until
from tests.plans.driver.running import Plans, numbered, step
from tests.ralph.scripted import Scripted, call, done
from tests.releases.sample import HOME, SAMPLES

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
    yield from ("checkpoint list", "transcript list", "ralph sessions list", "plan decisions")
    yield from ("transcript search 数据", "config get theme")
    yield from (f"checkpoint show {one['number']}" for one in termdeck.json("checkpoint", "list"))


def anonymous(member):
    if member.name.endswith((".sock", ".sample", "/reserve")):
        return None
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def test_make_the_sample(termdeck, monkeypatch):
    termdeck.folder.mkdir()
    monkeypatch.chdir(termdeck.folder)
    termdeck.paths.user_themes.mkdir(parents=True)
    theme = Path(__file__).parents[2] / "themes" / "midnight.toml"
    (termdeck.paths.user_themes / "mine.toml").write_text(theme.read_text())
    program = install_fake(termdeck, CONFIG)
    plans = Plans(termdeck)
    plans.init()
    termdeck.run("init", "--name", "shop", "--max-cost", "5", "--yes")
    use_ralph(termdeck)
    use_files(termdeck)
    use_plans(plans)
    use_shells(termdeck)
    use_agents(termdeck)
    termdeck.run("backup", "create")
    termdeck.run("server", "token")
    record = {
        "sessions": termdeck.call("ls", all=True),
        "tabs": termdeck.call("tab list"),
        "signals": termdeck.call("signals"),
        "trash": termdeck.json("file", "trashed"),
        "runs": [termdeck.call("plan status", run=one["id"]) for one in termdeck.call("plan list")],
        "printed": {line: termdeck.json(*line.split()) for line in questions(termdeck)},
    }
    record["transcripts"] = {
        one["id"]: json.loads(
            termdeck.run("transcript", "export", one["id"], "--format", "json").stdout
        )
        for one in record["printed"]["transcript list"]
    }
    reboot(termdeck)
    program.unlink()

    for file in filter(Path.is_file, HOME.rglob("*")):
        assert sys.prefix.encode() not in file.read_bytes(), f"{file} names this machine's folders"
    with tarfile.open(SAMPLES / f"{__version__}.tar.xz", "w:xz") as archive:
        archive.add(HOME, ".", filter=anonymous)
    text = json.dumps(record, indent=1, ensure_ascii=False)
    (SAMPLES / f"{__version__}.json").write_text(text + "\n", "utf-8")
