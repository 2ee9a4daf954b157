"""Set up agents for a test: the scripted one anywhere, the real ones inside the rig."""

import json
import os
import shutil
import sys
from pathlib import Path

from tests.harness.waiting import until

REAL_AGENTS = ("claude", "codex", "opencode")

_FAKE = r"""
[agents.fake]
program = '@PROGRAM'
model = ["--model", "{model}"]
prompt = ["--", "{prompt}"]
start = ["--id", "{new}"]
resume = ["--resume", "{conversation}"]
fork = ["--fork", "{conversation}", "--id", "{new}"]
permissions.ask.arguments = ["--mode", "ask"]
permissions.full.arguments = ["--mode", "full"]
log_format = "claude"
usage = "tokens"
conversation_title = '^fake (?P<id>\S+)'
title_noise = '^fake \S+'
clear_keys = ["ctrl+u"]
deaf_seconds = 0.05
reading_columns = 300
box.pattern = '^---\n>(?P<draft>.*(?:\n(?:  .*)?)*?)\n---$'
box.margin = ' {1,2}'
states = [{ state = "working", pattern = '^working\n---' }]

[[agents.fake.dialogs]]
name = "command"
tool = "shell"
pattern = '^Run this\?\n  \$ (?P<command>(?:.*\n)+?)(?P<options>  1\. (?:.*\n)+?)esc cancels\n\s*\Z'
margin = '  '
approve.option = '^Yes$'
always.option = '^Always'
deny.keys = ["esc"]

[[agents.fake.dialogs]]
name = "question"
kind = "question"
pattern = '^Question:\n(?P<text>(?:.*\n)+?)(?P<options>  1\. (?:.*\n)+?)esc cancels\n\s*\Z'
margin = '  '
other = '^Other'
deny.keys = ["esc"]
"""


def write_fake(termdeck):
    program = termdeck.folder.parent / "bin" / "fake"
    program.parent.mkdir(exist_ok=True)
    source = Path(__file__).with_name("fake_agent.py").read_text()
    program.write_text(f"#!{sys.executable} -IS\n{source}")
    program.chmod(0o755)
    return program


def install_fake(termdeck, config=""):
    """Configure the agent `fake`, after any further `config`. Returns its program's path."""
    program = write_fake(termdeck)
    termdeck.configure(config + "\n" + _FAKE.replace("@PROGRAM", str(program)))
    return program


def prepare_real(termdeck, trust=True):
    """Bring OpenCode's rig config into the test's XDG folders, and trust the test's folder."""
    assert "MOCK_MODEL_URL" in os.environ, "run this through tests/rig/with-agents"
    home, folder = Path.home(), str(termdeck.folder.resolve())
    config = termdeck.paths.config.parent / "opencode"
    if not config.exists():
        config.mkdir(parents=True)
        shutil.copy(home / ".config" / "opencode" / "opencode.json", config)
    claude = json.loads((home / ".claude.json").read_text())
    if trust and folder not in claude["projects"]:
        claude["projects"][folder] = {"hasTrustDialogAccepted": True}
        (home / ".claude.json").write_text(json.dumps(claude))
        with (home / ".codex" / "config.toml").open("a") as file:
            file.write(f'\n[projects.{json.dumps(folder)}]\ntrust_level = "trusted"\n')


def start_agent(termdeck, agent, *arguments, **options):
    """Start an agent that asks before it acts, and wait until it is ready. Returns its id."""
    if agent in REAL_AGENTS:
        prepare_real(termdeck)
    session = termdeck.new(*arguments, **{"agent": agent, "permission": "ask"} | options)
    if "prompt" not in options:
        termdeck.await_state(session, "idle")
    return session


def submit(termdeck, session, prompt):
    """Paste a prompt and press Enter, with none of the care of `termdeck prompt`."""
    termdeck.call("send", session=session, text=f"\x1b[200~{prompt}\x1b[201~\r")


def signals_of(termdeck, session, **options):
    return [one for one in termdeck.call("signals", **options) if one["session"] == session]


def await_request(termdeck, session):
    """The session's pending signal."""
    return until(
        lambda: signals_of(termdeck, session, pending=True),
        lambda: (
            f"a request\n{termdeck.call('explain', session=session)}\n"
            f"{termdeck.screen(session)}\n{termdeck.log()}"
        ),
    )[0]
