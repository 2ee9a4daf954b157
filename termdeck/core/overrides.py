"""The variables that carry `-C` and its kin to the server, and to whatever a command starts."""

import os
from collections.abc import Mapping

CONFIG_FILE = "TERMDECK_CONFIG_FILE"
USER_CONFIG_FILE = "TERMDECK_USER_CONFIG_FILE"
PROJECT_CONFIG_FILE = "TERMDECK_PROJECT_CONFIG_FILE"
ASSIGNMENTS = "TERMDECK_SET"
"""What `--set` was given, as a JSON list."""
SETTING_PREFIX = "TERMDECK_CFG_"


def adds_overrides(env: Mapping[str, str]) -> bool:
    """Whether `env` names user settings that this process was not started with."""
    return not user_overrides(env).items() <= user_overrides(os.environ).items()


def user_overrides(env: Mapping[str, str]) -> dict[str, str]:
    """The part of `env` that changes the user's settings."""
    return {
        name: value
        for name, value in env.items()
        if name in (CONFIG_FILE, USER_CONFIG_FILE, ASSIGNMENTS) or name.startswith(SETTING_PREFIX)
    }
