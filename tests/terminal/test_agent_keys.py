"""Shift+Enter starts a new line in each real agent, and Enter submits both lines."""

import json
import os
from pathlib import Path

import pytest

from termdeck.terminal.effects import Status
from tests.terminal.hosted import Hosted

pytestmark = pytest.mark.agents


@pytest.fixture(autouse=True)
def paths():
    """The agents need the rig's XDG folders, not a test's own."""


def states(agent):
    return [effect.state for effect in agent.effects if isinstance(effect, Status)]


def trust_the_folder(agent):
    """A dialog ignores keys at first, so each is repeated until it shows its effect."""
    agent.wait_for("Trust this folder?")
    agent.press_until("down", lambda: "❯ No, exit" not in agent.text)
    agent.press_until("enter", lambda: "Trust this folder?" not in agent.text)


@pytest.mark.parametrize("command", ["claude", "codex --no-daemon", "opencode"])
def test_shift_enter(command, tmp_path):
    name = command.split()[0]
    log = Path(os.environ["MOCK_MODEL_LOG"])
    with Hosted(command.split(), cwd=tmp_path) as agent:
        if name != "opencode":
            trust_the_folder(agent)
        agent.wait_for(lambda: "Ask anything" in agent.text or "idle" in states(agent))
        agent.paste(f"first-{name}")
        agent.wait_for(f"first-{name}")
        agent.press("shift+enter")
        agent.paste("second")
        agent.wait_for("second")
        agent.press("enter")
        prompt = json.dumps(f"first-{name}\nsecond").strip('"')
        agent.wait_for(lambda: log.exists() and prompt in log.read_text())
