"""`codex exec --json`."""

import re
import shlex
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from termdeck.agents.codex.log_calls import SHELL
from termdeck.agents.codex.log_records import usage_in
from termdeck.agents.headless.base import SANDBOX_SIGN, Dialect, Grant, HeadlessResult, WorkerRights
from termdeck.agents.logs.base import agent_folder
from termdeck.agents.logs.fields import Json, mapping, mappings, string
from termdeck.core.conversation import ToolCall, ToolStatus

_MODES = {"read-only": "read-only", "edits": "workspace-write", "full": "danger-full-access"}
_FAILED_IN_SCRIPT = re.compile(r'"exit_code":[1-9]|^Script failed')


class CodexDialect(Dialect):
    sandboxed = True
    advice = "It refuses `rm -f`: delete with `rm` or `rm -r`."

    def grant(self, access: WorkerRights, env: Mapping[str, str]) -> Grant:
        """Its sandbox lets any command run, so the checks need no grant of their own."""
        arguments = [] if access.mode == "read-only" else ["--add-dir", access.folder]
        # A login shell may set the PATH anew, as Debian's does. That would lose the active
        # environment, and the entries that lead into the worktree.
        arguments += ["-c", "allow_login_shell=false"]
        if access.headless:
            mode = "full" if access.any_command else access.mode
            arguments += ["--skip-git-repo-check", "-s", _MODES[mode]]
            arguments += ["-c", 'approval_policy="never"']
        return Grant(arguments)

    def blocked(self, call: ToolCall) -> str:
        """The entry has no `$`, since no option could let this one command out of the sandbox."""
        failed = call.status is not ToolStatus.OK or _FAILED_IN_SCRIPT.search(call.result)
        stopped = SANDBOX_SIGN.search(call.result) or "` rejected: " in call.result
        return call.subject if call.name == SHELL and failed and stopped else ""

    def needs_trust(self, project: Path, env: Mapping[str, str], headless: bool) -> bool:
        """Headless, it leaves out the config of a folder that it does not trust."""
        known: Json = {}
        with suppress(OSError, ValueError):
            config = agent_folder(env, "CODEX_HOME", ".codex") / "config.toml"
            known = mapping(tomllib.loads(config.read_text("utf-8-sig")).get("projects"))
        return not (headless or mapping(known.get(str(project))).get("trust_level"))

    def read(self, event: Json, result: HeadlessResult) -> str:
        item = mapping(event.get("item"))
        result.retrying = string(event.get("message")) if event.get("type") == "error" else ""
        match event.get("type"), item.get("type"):
            case "thread.started", _:
                result.conversation = string(event.get("thread_id"))
            case "item.started", "command_execution":
                return f"→ {string(item.get('command'))}"
            case "item.started", "collab_tool_call":
                return f"→ {string(item.get('tool'))}"
            case "item.completed", "command_execution" if item.get("exit_code") is None:
                result.denied.append(_unwrapped(string(item.get("command"))))
                return f"denied: {result.denied[-1]}"
            case "item.completed", "file_change":
                paths = (string(change.get("path")) for change in mappings(item.get("changes")))
                return f"→ edit {' '.join(paths)}"
            case "item.completed", "agent_message":
                result.text = string(item.get("text"))
                return result.text
            case "turn.completed", _:
                result.usage = usage_in(event.get("usage"))
                result.finished = True
            case "turn.failed", _:
                result.error = string(mapping(event.get("error")).get("message")) or "it failed"
                result.finished = True
            case "error", _:
                return string(event.get("message"))
        return ""


def _unwrapped(command: str) -> str:
    """The command as the model wrote it, without the shell that Codex puts around it."""
    with suppress(ValueError):
        _, option, script = shlex.split(command)
        return script if option in ("-c", "-lc") else command
    return command


DIALECT = CodexDialect()
