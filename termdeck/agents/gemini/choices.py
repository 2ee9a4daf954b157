"""Gemini CLI shows its mode under a rule above its box, and its model in the last row."""

import re

from termdeck.agents.choices import MODE_HIDDEN, Choices, IdleAgent

_UNDER_RULE = re.compile(r"^─+\n( .*)", re.M)
_MODEL = re.compile(r"  (gemini-\d[\w.-]+)(?:  |$)", re.M)


def choices_of(agent: IdleAgent) -> Choices:
    if not (modes := [*filter(None, map(agent.mode_in, _UNDER_RULE.findall(agent.screen.text)))]):
        return Choices(obstacle=MODE_HIDDEN)
    model = _MODEL.search(agent.last_rows(1))
    dropped = ("--approval-mode=", "--yolo", "-y")
    return Choices(modes[-1], model[1] if model else None, dropped)
