"""`qwen --output-format stream-json`. `worker.py` drives it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from termdeck.agents.guard.policy import forbidden_tools
from termdeck.agents.headless.base import Grant, HeadlessResult, WorkerRights
from termdeck.agents.headless.stream_json import StreamJsonDialect
from termdeck.agents.logs.base import agent_folder
from termdeck.agents.logs.fields import Json, mapping, string
from termdeck.agents.trusted_folders import asks_about_trust, trust_level
from termdeck.agents.verdict import names_a_spent_limit
from termdeck.core.conversation import Usage

_LOADED_WHEN_TRUSTED = (".qwen/settings.json", ".mcp.json")
_NEEDING_A_USER = ("ask_user_question", "enter_plan_mode", "cron_create", "loop_wakeup")
_BEYOND_THE_GUARD = ("agent", "workflow", "enter_worktree")
"""A subagent edits any file unasked, and its request for a command reaches nobody."""


class QwenDialect(StreamJsonDialect):
    driver = f"{__package__}.worker"

    def grant(self, access: WorkerRights, env: Mapping[str, str]) -> Grant:
        arguments = [f"--add-dir={access.folder}"]
        allowed: list[str] = []
        excluded: list[str] = []
        if access.headless:
            arguments += ["--approval-mode", "yolo" if access.mode == "full" else "default"]
            excluded += _NEEDING_A_USER
        elif access.any_command:
            allowed = ["Bash", f"Edit(/{access.folder}/**)"]
        else:
            allowed = [f"Edit(/{access.folder}/**)", *(f"Bash({one})" for one in access.patterns)]
        if access.mode != "full":
            excluded += [*_BEYOND_THE_GUARD, *forbidden_tools(access)]
            # With a screen or in a container, it runs what it takes for read-only without asking.
            excluded += [f"Bash({one})" for one in access.forbidden]
        if access.mode == "read-only" and access.headless:
            excluded.append("Edit")
        # It splits each value at its commas, and half a rule could allow more than the whole.
        arguments += [f"--allowed-tools={rule}" for rule in allowed if "," not in rule]
        arguments += [f"--exclude-tools={rule}" for rule in excluded if "," not in rule]
        return Grant(arguments, access.variables())

    def needs_trust(self, project: Path, env: Mapping[str, str], headless: bool) -> bool:
        home = agent_folder(env, "QWEN_HOME", ".qwen")
        if not asks_about_trust(home / "settings.json", by_default=False):
            return False
        rules = env.get("QWEN_CODE_TRUSTED_FOLDERS_PATH") or home / "trustedFolders.json"
        if level := trust_level(Path(rules), project):
            return level == "DO_NOT_TRUST"
        return not headless or any((project / name).exists() for name in _LOADED_WHEN_TRUSTED)

    def read(self, event: Json, result: HeadlessResult) -> str:
        match event.get("type"):
            case "denied":
                return result.deny(string(event.get("tool")), mapping(event.get("input")))
            case "retrying":
                result.retrying = error = string(event.get("error"))
                if names_a_spent_limit(error):  # It would sleep until the reset, and not say when.
                    result.finished, result.error = True, error
                return f"retrying: {error}"
            case "result":  # It does not list what the guard refused.
                denied, shown = result.denied, super().read(event, result)
                result.denied = list(dict.fromkeys([*denied, *result.denied]))
                return shown
        return super().read(event, result)

    def usage_in(self, holder: Json) -> Usage:
        """Its count of input tokens includes the cached ones."""
        usage = super().usage_in(holder)
        return replace(usage, input=max(0, usage.input - usage.cache_read))


DIALECT = QwenDialect()
