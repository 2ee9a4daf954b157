"""The log formats, by name. Each is named after the agent that writes it."""

from collections.abc import Mapping
from types import MappingProxyType

from termdeck.agents.folders import agent_module, agents_with
from termdeck.agents.logs.base import LogFormat
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line

LOG_FORMATS: Mapping[str, LogFormat] = MappingProxyType(
    {agent: module.LOGS for agent in agents_with("logs") if (module := agent_module(agent, "logs"))}
)
LOG_VARIABLES = ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_DATA_HOME", "OPENCODE_DB")
"""All that the formats read of an environment."""


def log_format(name: str) -> LogFormat:
    if name not in LOG_FORMATS:
        raise TermdeckError(
            f"there is no log format '{one_line(name, 40)}'; use one of {', '.join(LOG_FORMATS)}"
        )
    return LOG_FORMATS[name]
