"""Have one turn with a headless Qwen Code, and let the guard answer what it asks.

The arguments are a dialect's name and the agent's command. To the agent's own lines it adds
`denied` for each refusal, and `retrying` for each failed request, of which only the log tells.
"""

import os
import sys
import threading
import time

from termdeck.agents.guard.hook import REFUSED
from termdeck.agents.guard.judge import edit_refusal, refusal
from termdeck.agents.headless.base import WorkerRights
from termdeck.agents.headless.driver import WorkerDriver
from termdeck.agents.logs.fields import Json, mapping, string
from termdeck.agents.qwen.log_records import unwrapped
from termdeck.agents.qwen.logs import LOGS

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
    if tool in _EDITING_TOOLS and paths:
        # It trims a path and takes out a shell's escapes, so it would write to another.
        plain = all(path == path.strip() and "\\" not in path for path in paths)
        return edit_refusal(paths, rights) if plain else "its path is not plainly written"
    return "it is neither a command nor an edit"


class _QwenDriver(WorkerDriver):
    _heard_at = 0.0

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
            return {"behavior": "deny", "message": f"{REFUSED}: {why}. Go on in another way."}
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
