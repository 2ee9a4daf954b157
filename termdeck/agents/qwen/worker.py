"""Have one turn with a headless Qwen Code, and let the guard answer what it asks.

The arguments are a dialect's name and the agent's command. To the agent's own lines it adds
`denied` for each refusal, and `retrying` for each failed request, of which only the log tells.
"""

import os
import sys
import threading
import time
from pathlib import Path

from termdeck.agents.guard.judge import edit_refusal, refusal
from termdeck.agents.guard.policy import FORBIDDEN, forbids_call, guarded_paths, is_guarded
from termdeck.agents.guard.wording import told_to_model
from termdeck.agents.headless.base import WorkerRights
from termdeck.agents.headless.driver import WorkerDriver
from termdeck.agents.logs.fields import Json, mapping, string, strings
from termdeck.agents.qwen.log_records import unwrapped
from termdeck.agents.qwen.logs import LOGS
from termdeck.agents.qwen.settings import ignores_settings, settings_files, write_defaults
from termdeck.agents.trusted_folders import commented_json
from termdeck.core.errors import TermdeckError

_SHELL_TOOLS = ("run_shell_command", "monitor")
_EDITING_TOOLS = ("edit", "write_file", "notebook_edit")
_SILENCE_SECONDS = 3.0


def refusal_of(tool: str, arguments: Json, rights: WorkerRights) -> str:
    """Why the worker may not make this call, or ""."""
    if rights.mode == "full":
        return ""
    if tool in _SHELL_TOOLS:
        return refusal(string(arguments.get("command")), rights, string(arguments.get("directory")))
    paths = [string(arguments[key]) for key in ("file_path", "notebook_path") if key in arguments]
    # It trims a path and takes out a shell's escapes, so it would use another.
    if any(path != path.strip() or "\\" in path for path in paths):
        return "its path is not plainly written"
    if tool in _EDITING_TOOLS and paths:
        return edit_refusal(paths, rights, [tool])
    if tool == "read_file" and paths and rights.policies:
        if forbids_call(rights, [tool], paths):
            return FORBIDDEN
        # It also asks about a file that an earlier rule excepts.
        if is_guarded(rights, paths[0]):
            return ""
    return "it is neither a command nor an edit"


def _asked_about(rights: WorkerRights) -> list[str]:
    """The rules that make it ask. In a rule, one slash stands for the project, two for the root."""
    paths = (f"{one}**" if one.endswith("/") else one for one in guarded_paths(rights))
    reads = (f"Read({'/' if one.startswith('/') else ''}{one})" for one in paths)
    return ["Bash", "monitor", "Edit", *reads]


class _QwenDriver(WorkerDriver):
    _heard_at = 0.0

    def prepared(self, command: list[str]) -> tuple[list[str], dict[str, str]]:
        """A rule that asks outranks all that allow, and none that denies."""
        if self.rights.policies and ignores_settings(command, os.environ):
            raise TermdeckError("in its bare or safe mode, Qwen Code cannot be held to your policy")
        own = commented_json(settings_files(os.environ, self.rights.workspace)[0])
        rules = mapping(own.get("permissions"))
        rules = {**rules, "ask": [*strings(rules.get("ask")), *_asked_about(self.rights)]}
        file = Path(self.rights.folder, "qwen-defaults.json")
        return command, write_defaults(file, {**own, "permissions": rules})

    def begin(self) -> None:
        self.send(type="control_request", request_id="start", request={"subtype": "initialize"})
        self.send(type="user", message={"role": "user", "content": self.prompt})

    def take(self, message: Json) -> None:
        self._heard_at = time.monotonic()
        match message.get("type"), message.get("subtype"):
            case "system", "init":
                conversation = string(message.get("session_id"))
                threading.Thread(target=self._follow_log, args=[conversation], daemon=True).start()
            case "control_request", _:
                decision = self._decide(mapping(message.get("request")))
                answer = {"subtype": "success", "request_id": message.get("request_id")}
                self.send(type="control_response", response=answer | {"response": decision})
            case "result", _:
                self.hang_up()

    def _decide(self, request: Json) -> Json:
        tool, arguments = unwrapped(string(request.get("tool_name")), mapping(request.get("input")))
        if why := refusal_of(tool, arguments, self.rights):
            self.report(type="denied", tool=tool, input=arguments)
            return {"behavior": "deny", "message": told_to_model(why)}
        return {"behavior": "allow"}

    def _follow_log(self, conversation: str) -> None:
        summary, told_at = None, 0.0
        while True:
            time.sleep(_SILENCE_SECONDS)
            if time.monotonic() - self._heard_at < _SILENCE_SECONDS:
                continue
            summary = LOGS.summary(conversation, os.environ, summary)
            if summary and summary.last_error and summary.last_entry_at > told_at:
                told_at = summary.last_entry_at
                self.report(type="retrying", error=summary.last_error)


if __name__ == "__main__":
    sys.exit(_QwenDriver().run(sys.argv[2:]))
