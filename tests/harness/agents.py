"""Set up agents for a test: the scripted one anywhere, the real ones inside the rig."""

import json
import os
import re
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.harness.product import PROGRAM
from tests.harness.waiting import until

REAL_AGENTS = ("claude", "codex", "opencode")
"""Those that run every test of real agents. The further ones run the conformance suite."""
RESTARTED_AGENTS = ("claude", "codex", pytest.param("opencode", marks=pytest.mark.lengthy))
"""For a test that starts its agent again and again. Each start of OpenCode takes 9 s of CPU."""
FURTHER_AGENTS = ("copilot", "gemini", "pi", "qwen", "aider", "ralph")

AGENT_SETTINGS = (
    ".claude.json",
    ".claude/settings.json",
    ".codex/config.toml",
    ".config/opencode/opencode.json",
    ".copilot/config.json",
    ".gemini/settings.json",
    ".gemini/trustedFolders.json",
    ".pi/agent/settings.json",
    ".pi/agent/models.json",
    ".qwen/settings.json",
    ".qwen/trustedFolders.json",
    ".aider.conf.yml",
    ".gitconfig",
)
"""The files in the rig's home that another home needs too."""
TYPED_COMMANDS = {
    "claude": "claude --permission-mode manual",
    "codex": "codex --no-daemon -s read-only",
    "opencode": "opencode",
    "copilot": "copilot",
    "gemini": "gemini",
    "pi": "pi",
    "qwen": "qwen --approval-mode default",
    "aider": "aider",
    "ralph": f"{PROGRAM} ralph",
}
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
fixed_mode = true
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
    cache = Path(os.environ["XDG_CACHE_HOME"])
    if not cache.exists():  # Copilot unpacks 235 MB there, which once for each rig is enough.
        (home / ".cache").mkdir(exist_ok=True)
        cache.symlink_to(home / ".cache")
    claude = json.loads((home / ".claude.json").read_text())
    if trust and folder not in claude["projects"]:
        claude["projects"][folder] = {"hasTrustDialogAccepted": True}
        (home / ".claude.json").write_text(json.dumps(claude))
        with (home / ".codex" / "config.toml").open("a") as file:
            file.write(f'\n[projects.{json.dumps(folder)}]\ntrust_level = "trusted"\n')
        with _changing(home / ".gemini" / "trustedFolders.json") as gemini:
            gemini[folder] = "TRUST_FOLDER"
        with _changing(home / ".qwen" / "trustedFolders.json") as qwen:
            qwen[folder] = "TRUST_FOLDER"
        with _changing(home / ".copilot" / "config.json") as copilot:
            copilot.setdefault("trustedFolders", []).append(folder)


def add_mcp_server(termdeck):
    """Give the three agents the server `notes`, whose tools write `notes.txt`."""
    prepare_real(termdeck)
    folder = termdeck.folder.resolve()
    arguments = [str(Path(__file__).parents[1] / "rig" / "mock_mcp.py"), str(folder)]
    with _changing(Path.home() / ".claude.json") as claude:
        notes = {"command": sys.executable, "args": arguments}
        # Not for the project: while any Codex has its sandbox up, /tmp has a `.git` and is that.
        claude["mcpServers"] = {"notes": notes}
    with _changing(termdeck.paths.config.parent / "opencode" / "opencode.json") as opencode:
        opencode["mcp"] = {"notes": {"type": "local", "command": [sys.executable, *arguments]}}
        opencode["permission"]["notes_*"] = "ask"
    (folder / ".codex").mkdir()
    (folder / ".codex" / "config.toml").write_text(
        f"[mcp_servers.notes]\ncommand = {json.dumps(sys.executable)}\n"
        f"args = {json.dumps(arguments)}\n"
    )


@contextmanager
def _changing(path):
    # Copilot heads its file with comments when it rewrites it.
    content = json.loads(re.sub(r"(?m)^//.*", "", path.read_text()))
    yield content
    path.write_text(json.dumps(content))


def type_agent(termdeck, agent, **options):
    """Start an agent by typing its name into a shell, and wait until it is ready."""
    prepare_real(termdeck)
    shell = termdeck.new(**options)
    termdeck.call("send", session=shell, text=TYPED_COMMANDS[agent], enter=True)
    until(lambda: termdeck.session(shell)["agent"] == agent)
    until(
        lambda: termdeck.call("explain", session=shell)["input_box"] == "empty",
        lambda: termdeck.screen(shell),
    )
    return shell


class ModelLog:
    """What the mock model is asked from now on."""

    def __init__(self):
        self._path = Path(os.environ["MOCK_MODEL_LOG"])
        self._path.touch()
        self._offset = self._path.stat().st_size

    def news(self, holding=""):
        """The body of each request since the last call that holds this word."""
        with self._path.open("rb") as file:
            file.seek(self._offset)
            whole_lines = file.read().rpartition(b"\n")[0].splitlines()
        self._offset += sum(len(line) + 1 for line in whole_lines)
        return [json.loads(line)["body"] for line in whole_lines if holding.encode() in line]


def start_agent(termdeck, agent, *arguments, **options):
    """Start an agent that asks before it acts, and wait until it is ready. Returns its id."""
    if agent in REAL_AGENTS + FURTHER_AGENTS:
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


def ask(termdeck, session, prompt):
    """Submit a prompt once the agent is ready, and return the request that comes of it."""
    termdeck.await_state(session, "idle")
    submit(termdeck, session, prompt)
    return await_request(termdeck, session)


def made(termdeck, name):
    until((termdeck.folder / name).exists, lambda: name)
