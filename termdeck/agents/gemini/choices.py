"""Gemini CLI shows its mode under a rule above its box, and its model in the last row."""

import re

from termdeck.agents.choices import MODE_HIDDEN, Choices, IdleAgent

_MODE = re.compile(r"^─+\n (Shift\+Tab to accept|auto-accept edits|plan Shift|YOLO)", re.M)
_NAMED = {"auto-accept edits": "edits", "plan Shift": "read-only", "YOLO": "full"}
_MODEL = re.compile(r"  (gemini-\d[\w.-]+)(?:  |$)", re.M)


def choices_of(agent: IdleAgent) -> Choices:
    if not (modes := _MODE.findall(agent.screen.text)):
        return Choices(obstacle=MODE_HIDDEN)
    model = _MODEL.search(agent.last_rows(1))
    dropped = ("--approval-mode=", "--yolo", "-y")
    return Choices(_NAMED.get(modes[-1], "ask"), model[1] if model else None, dropped)
