"""Copilot CLI shows its mode and its approvals in its last row. A resume restores its model."""

import re

from termdeck.agents.choices import MODE_HIDDEN, Choices, IdleAgent

_FOOTER = re.compile(r"\b(?P<mode>Interactive|Plan|Autopilot) · (?P<approval>\w+)")
_MODE_OPTIONS = ("--mode=", "--plan", "--autopilot")
_ALLOWING = ("--allow-all", "--yolo")


def choices_of(agent: IdleAgent) -> Choices:
    if not (shown := _FOOTER.search(agent.screen.text.rpartition("───\n")[2])):
        return Choices(obstacle=MODE_HIDDEN)
    asks = shown["approval"] != "Allow"
    return Choices(
        permission="ask" if asks and agent.launch.permission in ("full", "default", None) else None,
        model="" if any(agent.records('"session.model_change"')) else None,
        dropped=(*_MODE_OPTIONS, *(_ALLOWING if asks else ())),
        arguments=["--mode", shown["mode"].lower()],
    )
