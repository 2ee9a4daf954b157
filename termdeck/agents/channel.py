"""What a launch needs so that the agent tells termdeck its requests exactly."""

import json
import secrets
import shlex
import socket
from collections.abc import Sequence

from termdeck.agents.profile import Profile
from termdeck.core.daemon import python_module

HOOK_VARIABLE = "TERMDECK_HOOK"
PORT_VARIABLE = "TERMDECK_AGENT_PORT"
PASSWORD_VARIABLE = "OPENCODE_SERVER_PASSWORD"

_HOOK_EVENTS = ("PermissionRequest", "Elicitation")
_HOOK_SECONDS = 7 * 86400


def opening(profile: Profile, own: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """Arguments and variables. There are none where they would override the user's `own`."""
    options = {word.partition("=")[0] for word in (*profile.arguments, *own)}
    if profile.channel == "claude-hook" and "--settings" not in options:
        # Whatever becomes of this installation, the agent must not see its hook fail.
        command = f"{shlex.join(python_module('termdeck.cli.hook'))} 2>/dev/null || true"
        hook = {"type": "command", "command": command, "timeout": _HOOK_SECONDS}
        settings = {"hooks": {event: [{"hooks": [hook]}] for event in _HOOK_EVENTS}}
        return ["--settings", json.dumps(settings)], {HOOK_VARIABLE: "1"}
    if profile.channel == "opencode-events" and not options & {"--port", "--hostname", "attach"}:
        port = str(_free_port())
        return ["--port", port], {PORT_VARIABLE: port, PASSWORD_VARIABLE: secrets.token_hex(24)}
    # A caller inside another agent's pane has that agent's variables.
    return [], {} if profile.channel == "none" else {HOOK_VARIABLE: "", PORT_VARIABLE: ""}


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
