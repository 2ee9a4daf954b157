"""Qwen Code shows its mode below its input box. `/model` saves its choice in its settings."""

import re

from termdeck.agents.choices import MODE_HIDDEN, Choices, IdleAgent

_MODE = re.compile(r"(Ask permissions|auto-accept edits|Auto mode|YOLO mode|plan mode) \(")
_NAMED = {"Ask permissions": "ask", "YOLO mode": "full", "plan mode": "read-only"}
_UNNAMED = {"auto-accept edits": "auto-edit", "Auto mode": "auto"}


def choices_of(agent: IdleAgent) -> Choices:
    if not (shown := _MODE.search(agent.screen.text.rpartition("───\n")[2])):
        return Choices(obstacle=MODE_HIDDEN)
    unnamed, permission = _UNNAMED.get(shown[1]), _NAMED.get(shown[1], "default")
    # termdeck's `edits` is Qwen's asking mode with one more rule.
    unchanged = permission == "ask" and agent.launch.permission == "edits"
    picked = any(agent.records('"rawCommand":"/model'))
    return Choices(
        permission=None if unchanged else permission,
        model="" if picked else None,
        dropped=("--approval-mode=", "--yolo", "-y"),
        arguments=["--approval-mode", unnamed] if unnamed else [],
    )
