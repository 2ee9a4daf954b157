"""`codex exec --json`."""

from termdeck.agents.headless.base import Grant, HeadlessResult, WorkerRights
from termdeck.agents.logs.fields import Json, count, mapping, mappings, string

_MODES = {"read-only": "read-only", "edits": "workspace-write", "full": "danger-full-access"}


class CodexDialect:
    def grant(self, access: WorkerRights) -> Grant:
        """Its sandbox lets any command run, so the checks need no grant of their own."""
        arguments = [] if access.mode == "read-only" else ["--add-dir", access.folder]
        if access.headless:
            arguments += ["--skip-git-repo-check", "-s", _MODES[access.mode]]
            arguments += ["-c", 'approval_policy="never"']
        return Grant(arguments)

    def read(self, event: Json, result: HeadlessResult) -> str:
        item = mapping(event.get("item"))
        match event.get("type"), item.get("type"):
            case "thread.started", _:
                result.conversation = string(event.get("thread_id"))
            case "item.started", "command_execution":
                return f"→ {string(item.get('command'))}"
            case "item.started", "collab_tool_call":
                return f"→ {string(item.get('tool'))}"
            case "item.completed", "command_execution" if item.get("exit_code") is None:
                result.denied.append(string(item.get("command")))
                return f"denied: {result.denied[-1]}"
            case "item.completed", "file_change":
                paths = (string(change.get("path")) for change in mappings(item.get("changes")))
                return f"→ edit {' '.join(paths)}"
            case "item.completed", "agent_message":
                result.text = string(item.get("text"))
                return result.text
            case "turn.completed", _:
                usage = mapping(event.get("usage"))
                result.tokens = count(usage.get("input_tokens")) + count(usage.get("output_tokens"))
                result.finished = True
            case "turn.failed", _:
                result.error = string(mapping(event.get("error")).get("message")) or "it failed"
                result.finished = True
            case "error", _:
                return string(event.get("message"))
        return ""


DIALECT = CodexDialect()
