"""Has a subagent ask what its agent would ask. Qwen Code gives it `auto-edit`, or a wider mode.

The arguments are termdeck's mode and a folder for notes. It runs before every call, so it imports
nothing of termdeck's.
"""

import json
import sys
from pathlib import Path
from typing import Any

_ASKING = ("default", "plan")
_QUIET = ("todo_write", "tool_search", "structured_output", "list_agents", "task_list", "get_goal")
_READING = ("read_file", "grep_search", "glob", "list_directory", "zoom_image", "lsp")
_EDITING = ("edit", "write_file", "notebook_edit")
_ASKED_IN_AUTO_EDIT = ("run_shell_command", "monitor", "mcp__")
_PATH_KEYS = ("file_path", "notebook_path", "filePath", "path")
_RUN_LATER = {".git", ".qwen"}


def must_ask(call: dict[str, Any], mode: str, notes: Path) -> bool:
    own = call.get("permission_mode")
    # A subagent may be as wide as the mode that the user has since chosen in the pane.
    chosen = notes / f"{Path(call['session_id']).name}.{Path(str(own)).name}"
    if not call.get("agent_id"):
        for earlier in {*notes.glob(f"{chosen.stem}.*")} - {chosen}:
            earlier.unlink(missing_ok=True)
        if own not in _ASKING:
            chosen.touch()
        return False
    if own in _ASKING or chosen.exists():
        return False
    tool, given = _unwrapped(call)
    if tool in _QUIET or (own == "auto-edit" and tool.startswith(_ASKED_IN_AUTO_EDIT)):
        return False
    paths = [_inside(str(given[key]), call["cwd"]) for key in _PATH_KEYS if given.get(key)]
    if tool in _READING:
        return None in paths
    is_plain = paths and all(one and _RUN_LATER.isdisjoint(one.parts) for one in paths)
    return not (mode == "edits" and tool in _EDITING and is_plain)


def question(call: dict[str, Any]) -> dict[str, str]:
    """The dialog names no tool or file, so the reason does. `dialogs.toml` reads it."""
    tool, given = _unwrapped(call)
    reason = given.get("command") or f"{tool} {json.dumps(given, ensure_ascii=False)}"
    if tool in _EDITING:
        reason = f"File: {Path(given.get('file_path') or given['notebook_path']).name}"
    return {
        "hookEventName": "PreToolUse",
        "permissionDecision": "ask",
        "permissionDecisionReason": reason,
    }


def _unwrapped(call: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    tool, given = call["tool_name"], call["tool_input"]
    return (given["name"], given.get("arguments") or {}) if tool == "tool_call" else (tool, given)


def _inside(path: str, cwd: str) -> Path | None:
    """Where it is below `cwd`. Qwen Code would trim it, and take out a shell's escapes."""
    top = Path(cwd).resolve()
    real = (top / path).resolve()
    is_as_written = path == path.strip() and "\\" not in path and not path.startswith("~")
    return real.relative_to(top) if is_as_written and real.is_relative_to(top) else None


if __name__ == "__main__":
    heard = json.load(sys.stdin)
    asks = must_ask(heard, sys.argv[1], Path(sys.argv[2]))
    print(json.dumps({"hookSpecificOutput": question(heard)} if asks else {}))
