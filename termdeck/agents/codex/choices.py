"""Codex logs each change of its settings, and a resume with no flags takes them up again."""

import re
from itertools import chain

from termdeck.agents.choices import Choices, IdleAgent
from termdeck.agents.logs.fields import Json, mapping, string

_NOTICES = ("• Permission selection", "• Model changed", "Plan mode (")
_MODE_OPTIONS = (
    *("-s=", "--sandbox=", "-a=", "--ask-for-approval=", "--full-auto", "--approve-for-me"),
    *("--yolo", "--dangerously-bypass-approvals-and-sandbox"),
)
_SETS_MODE = re.compile(
    r"^(-c|--config=)?(sandbox_mode|approval_policy|approvals_reviewer|default_permissions) *="
)
_NAMED = {
    (":read-only", "on-request", "user"): "ask",
    (":workspace", "on-request", "user"): "edits",
    (":danger-full-access", "never", "user"): "full",
}


def choices_of(agent: IdleAgent) -> Choices:
    if agent.log is None:
        changed = any(notice in agent.screen.text for notice in _NOTICES)
        lost = "its settings were changed, and are not recorded before its first turn"
        return Choices(obstacle=lost if changed else "")
    settings: Json = {}
    for record in agent.records('"thread_settings_applied"', '"turn_context"'):
        payload = mapping(record.get("payload"))
        if record.get("type") == "turn_context":
            settings = payload
        elif payload.get("type") == "thread_settings_applied":
            settings = mapping(payload.get("thread_settings"))
    model = None if settings.get("model") == agent.launch.model else ""
    # A mode that came from flags has no name here, and the same flags give it again.
    picked = string(mapping(settings.get("active_permission_profile")).get("id"))
    if not picked:
        return Choices(model=model)
    policy, reviewer = (string(settings.get(k)) for k in ("approval_policy", "approvals_reviewer"))
    named = _NAMED.get((picked, policy, reviewer))
    # A mode with a name has flags, which outrank a setting on the command line.
    if not named and any(map(_SETS_MODE.search, chain(*agent.running.commands))):
        return Choices(obstacle="a setting on its command line would undo its present mode")
    return Choices(named or "default", model, _MODE_OPTIONS)
