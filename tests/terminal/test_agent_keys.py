"""Shift+Enter starts a new line in each real agent, and Enter submits both lines."""

import json
import os
from pathlib import Path

import pytest

from termdeck.terminal.effects import ProgramReport
from tests.terminal.hosted import Hosted

pytestmark = pytest.mark.agents


@pytest.fixture(autouse=True)
def paths():
    """The agents need the rig's XDG folders, not a test's own."""


def wait_until_ready(agent):
    def ready():
        states = [effect.state for effect in agent.effects if isinstance(effect, ProgramReport)]
        return "idle" in states or "Ask anything" in agent.text

    def asking():
        return "1. Trust" in agent.text or "No, exit" in agent.text

    agent.wait_for(lambda: ready() or asking())
    if asking():
        agent.press_until("down", lambda: "❯ Yes" in agent.text or "1. Trust" in agent.text)
        agent.press_until("enter", lambda: not asking())
        agent.wait_for(ready)


@pytest.mark.parametrize("command", ["claude", "codex --no-daemon", "opencode"])
def test_shift_enter(command, tmp_path):
    name = command.split()[0]
    log = Path(os.environ["MOCK_MODEL_LOG"])
    with Hosted(command.split(), cwd=tmp_path) as agent:
        wait_until_ready(agent)
        agent.paste(f"first-{name}")
        agent.wait_for(f"first-{name}")
        agent.press("shift+enter")
        agent.paste("second")
        agent.wait_for("second")
        agent.press("enter")
        prompt = json.dumps(f"first-{name}\nsecond").strip('"')
        agent.wait_for(lambda: log.exists() and prompt in log.read_text())
