"""`opencode run --format json`."""

import json
from collections.abc import Mapping
from pathlib import Path

from termdeck.agents.guard.hook import answer_plugin, hook_command
from termdeck.agents.guard.wording import REFUSED
from termdeck.agents.headless.base import (
    Dialect,
    Grant,
    HeadlessResult,
    WhyNot,
    WorkerRights,
    tool_line,
)
from termdeck.agents.logs.fields import Json, mapping, number, parse_object, string
from termdeck.agents.opencode.log_parts import usage_in
from termdeck.core.errors import TermdeckError

_CONFIG = "OPENCODE_CONFIG_CONTENT"
_PLUGIN = Path(__file__).with_name("worker_plugin.js")


class OpenCodeDialect(Dialect):
    files = (_PLUGIN,)

    def grant(self, access: WorkerRights, env: Mapping[str, str]) -> Grant:
        full = access.mode == "full"
        variables = {} if full else {"OPENCODE_PERMISSION": json.dumps(_permission(access))}
        if not access.headless:
            return Grant(env=variables)
        variables |= {_CONFIG: json.dumps(_config(access, env)), **access.variables()}
        return Grant(["--auto"] if full else [], variables)

    def answer(self, request: Json, why_not: WhyNot) -> Json:
        return answer_plugin(request, why_not)

    def read(self, event: Json, result: HeadlessResult) -> str:
        result.conversation = string(event.get("sessionID")) or result.conversation
        part = mapping(event.get("part"))
        match event.get("type"):
            case "step_start":
                result.finished, result.retrying, result.resets_at = False, "", 0
            case "retry":
                # It retries only a limit or a server's failure, but may not say which it was.
                result.retrying = f"{string(event.get('message'))} (the request is being retried)"
                result.resets_at = number(event.get("next")) / 1000
                return result.retrying
            case "text":
                result.text = string(part.get("text"))
                return result.text
            case "tool_use":
                return _tool_used(part, result)
            case "step_finish":
                result.usage += usage_in(part)
                result.finished, result.error = part.get("reason") == "stop", ""
            case "error":
                error = mapping(event.get("error"))
                data = mapping(error.get("data"))
                words = (error.get("name"), data.get("statusCode"), data.get("message"))
                result.error = " ".join(str(word) for word in words if word) or "it failed"
                return result.error
        return ""


def _permission(access: WorkerRights) -> Json:
    other = "deny" if access.headless else "ask"
    edits = {"*": "allow", **dict.fromkeys((".git", ".git/*"), "deny")}
    # The last rule that matches decides.
    commands = {"*": other}
    if access.any_command:
        commands = {"*": "allow", **dict.fromkeys(access.forbidden, other)}
    commands |= dict.fromkeys(access.patterns, "allow")
    return {
        "edit": "deny" if access.mode == "read-only" else edits,
        "bash": commands,
        "external_directory": {"*": other, f"{access.folder}/*": "allow"},
    }


def _config(access: WorkerRights, env: Mapping[str, str]) -> Json:
    """The user's own inline config, with the plugin added."""
    text = env.get(_CONFIG, "").strip()
    if not (own := parse_object(text)) and text not in ("", "{}"):
        raise TermdeckError(f"{_CONFIG} is not plain JSON; take out its comments, or unset it")
    place = Path(access.folder, _PLUGIN.name) if access.contained else _PLUGIN
    guard = None if access.any_command or access.contained else hook_command("opencode")
    options = {"guard": guard, "hasPolicy": bool(access.policies)}
    return {
        **own,
        "plugin": [*own.get("plugin", []), [place.absolute().as_uri(), options]],
        # Headless, whatever the user's config asks about is rejected, and that would end the turn.
        "experimental": {**mapping(own.get("experimental")), "continue_loop_on_deny": True},
    }


def _tool_used(part: Json, result: HeadlessResult) -> str:
    state = mapping(part.get("state"))
    name, arguments = string(part.get("tool")), mapping(state.get("input"))
    error = string(state.get("error"))
    refused = "this specific tool call" in error or error.startswith(REFUSED)
    return result.deny(name, arguments) if refused else tool_line(name, arguments)


DIALECT = OpenCodeDialect()
