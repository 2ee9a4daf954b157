"""Take the manual's pictures from the running program: `make picture`.

The first test follows docs/getting-started.md key by key, with the real Claude Code. It takes its
commands, its prompts and the output to expect from the page itself.
"""

import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

from termdeck.core.paths import Paths
from tests.harness.agents import await_request
from tests.harness.product import PROGRAM
from tests.scene.cast import CAST, stage
from tests.scene.svg import svg

pytestmark = [pytest.mark.agents, pytest.mark.cold]

DOCS = Path(__file__).parents[1] / "docs"
GUIDE = (DOCS / "getting-started.md").read_text("utf-8")
STAND_INS = ("codex", "opencode", "gemini", "codex", "copilot", "qwen", "pi")
LEFT_OUT = ("Find out why", "Rewrite the trainer", "Explain how")


@pytest.fixture
def paths(paths, tmp_path, monkeypatch):
    """A newcomer's home, with the usual folders, so that every path on screen starts with `~`."""
    home = tmp_path / "home"
    home.mkdir()
    for name in (".claude.json", ".gitconfig"):
        shutil.copy(Path.home() / name, home)
    monkeypatch.setenv("HOME", str(home))
    usual = {"CONFIG": ".config", "DATA": ".local/share", "STATE": ".local/state"}
    for kind, folder in usual.items():
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / folder))
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{Path(PROGRAM).parent}")
    monkeypatch.setenv("COLORTERM", "truecolor")
    monkeypatch.setenv("TERMDECK_CFG_THEME", "midnight")
    monkeypatch.setenv("TERMDECK_CFG_INBOX_SETTLE_SECONDS", "0")  # A script needs no time to read.
    return Paths()


def block(heading, language):
    section = GUIDE.partition(f". {heading}\n")[2]
    return re.search(rf"(?s)```{language}\n(.*?)```", section)[1].strip()


def shell(lines, folder):
    run = subprocess.run(["sh", "-ec", lines], cwd=folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout


def teach_model(phrase, *calls, reply=""):
    steps = [f"CALL: {tool} {json.dumps(arguments)}" for tool, arguments in calls]
    scripts = json.dumps({phrase: "\n".join([*steps, f"SAY: {reply}"])}).encode()
    urlopen(Request(f"{os.environ['MOCK_MODEL_URL']}/scripts", scripts, method="PUT")).close()


def edit(path, old, new):
    return "Edit", {"file_path": path, "old_string": old, "new_string": new}


def take_picture(console, name):
    # A loaded machine would add its CPU figure to the status line.
    console.lose("CPU")
    console.lose("Reading…")
    assert not re.search(r"/tmp|fake|[A-Z]{3}: ", console.text), console.text
    (DOCS / "pictures" / f"{name}.svg").write_text(svg(console.cell_rows), "utf-8")


def approve(console, *texts, picture=""):
    console.prefix("a")
    console.see("Inbox", "y once", *texts)
    if picture:
        console.lose("Space more")  # Its details have been drawn.
        take_picture(console, picture)
    console.type("y")
    console.lose("Inbox")


def test_getting_started(termdeck):
    prompt, comment = block("Start an agent", "text"), block("Review the change", "text")
    teach_model(
        prompt.partition(",")[0],
        ("Read", {"file_path": "cart.py"}),
        edit("cart.py", "sum(prices)", "round(sum(prices), 2)"),
        ("Bash", {"command": "python3 check.py", "description": "Run the check"}),
        reply="`total()` rounds to whole cents, and the check passes.",
    )
    teach_model(
        comment,
        edit("cart.py", "    return", '    """The sum, rounded to whole cents."""\n    return'),
        reply="I added the docstring.",
    )
    shell(block("Make a project", "sh"), Path.home())
    termdeck.folder = Path.home() / "shop"

    console = termdeck.attach(size=(104, 31))
    console.see("No sessions yet")
    console.type("N")
    console.see("Work in")
    console.type(prompt)
    console.press("up", "right", "up", "up", "right")
    console.see("› Permission", "[claude]", "[worktree]", "[ask]")
    take_picture(console, "new-agent")
    console.press("enter")

    console.see("Trust this", "1 waiting")
    approve(console, "Trust this repository?")
    console.see("Edit cart.py", "Update(cart.py)", "2 +    return round", "esc to cancel")
    take_picture(console, "waiting")
    approve(console, "1     - sum(prices)")
    console.see("$ python3 check.py", "Do you want to proceed?", "1 waiting")
    approve(console, "$ python3 check.py", "Do you want to proceed?", picture="inbox")
    console.see("the check passes", "○ idle", "+1 −1")

    console.prefix("d")
    assert console.exit_status() == 0
    console = termdeck.attach(size=(104, 12))
    console.see("○ idle")

    console.prefix("M")
    console.see("Land", "round(sum(prices), 2)")
    console.press("j", "enter")
    console.see("Comment on cart.py:2")
    console.type(f"{comment}\r")
    console.see("1 comment to send", comment)
    take_picture(console, "review")
    console.resize_deck(104, 24)
    console.type("A")
    console.see("1 waiting")
    approve(console, "edit cart.py", "The sum, rounded")
    console.see("Land", "The sum, rounded", "1 finished")

    console.type("m")
    console.see("once the checks pass")
    take_picture(console, "land")
    console.press("enter")
    console.see("✓ merged", "No session is open")
    console.type("q")
    assert console.exit_status() == 0
    for command, printed in re.findall(r"\$ (.*)\n([^$]*)", block("Land it", "console") + "\n"):
        assert shell(command, termdeck.folder) == printed


def test_overview(termdeck):
    """The selected agent is the real Claude Code. The scene's scripted agent plays the others."""
    termdeck.folder = Path.home() / "shop"
    parts = [one for one in CAST if one.prompt and not one.prompt.startswith(LEFT_OUT)]
    stage(termdeck, [replace(one, agent=name) for one, name in zip(parts, cycle(STAND_INS))])
    phrase = "Charge tax on shipping"
    teach_model(
        phrase,
        ("Read", {"file_path": "shop/totals.py"}),
        edit("shop/totals.py", "tax(amount) + shipping", "tax(amount + shipping) + shipping"),
        ("Bash", {"command": "make test", "description": "Run the tests"}),
    )
    options = {"permission": "edits", "worktree": True, "prompt": f"{phrase}, and run the tests"}
    claude = termdeck.new(agent="claude", **options)
    termdeck.call("approve", request=await_request(termdeck, claude)["id"])  # Trust the folder.
    console = termdeck.attach(size=(140, 31))
    console.prefix("O")
    console.see("Overview", "$ make test")
    waiting = len(termdeck.call("signals", pending=True))
    console.press("g", *["j"] * (waiting - 1))
    console.see("Do you want to proceed?", "waiting · +1 −1")
    take_picture(console, "overview")
