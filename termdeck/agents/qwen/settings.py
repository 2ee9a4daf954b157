"""Qwen Code's files of settings. Its system defaults are the one that a launch can name."""

import json
import re
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from termdeck.agents.logs.base import agent_folder
from termdeck.agents.logs.fields import Json
from termdeck.core.files import replace_file

DEFAULTS_VARIABLE = "QWEN_CODE_SYSTEM_DEFAULTS_PATH"
_SYSTEM = "/Library/Application Support/QwenCode" if sys.platform == "darwin" else "/etc/qwen-code"
_VERSION = {"$version": 4}
"""Without it, Qwen Code writes the file again."""
_WRITING = threading.Lock()
"""Sessions start in several threads at once."""


def settings_files(env: Mapping[str, str], cwd: str) -> list[Path]:
    """Its system defaults come first."""
    system = Path(env.get("QWEN_CODE_SYSTEM_SETTINGS_PATH") or f"{_SYSTEM}/settings.json")
    defaults = Path(env.get(DEFAULTS_VARIABLE) or system.with_name("system-defaults.json"))
    user = agent_folder(env, "QWEN_HOME", ".qwen") / "settings.json"
    return [defaults, user, Path(cwd, ".qwen", "settings.json"), system]


def ignores_settings(command: Sequence[str], env: Mapping[str, str]) -> bool:
    variables = map(env.get, ("QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE"))
    return any(variables) or any(re.match("--(bare|safe-?[mM]ode)", word) for word in command)


def write_defaults(file: Path, settings: Json) -> dict[str, str]:
    """Returns the variable that makes it read them."""
    with _WRITING:
        replace_file(file, json.dumps(_VERSION | dict(settings), indent=2).encode())
    return {DEFAULTS_VARIABLE: str(file)}
