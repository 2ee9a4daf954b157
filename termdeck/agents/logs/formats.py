"""Every log format, under the name of the agent in whose folder it lies.

This imports all the readers, so code that runs at start-up imports it only when it is first needed.
Each server lists every agent's logs, so a reader imports a large parser only to parse.
"""

from collections.abc import Mapping

from termdeck.agents.folders import agent_module, agents_with
from termdeck.agents.logs.base import LogFormat
from termdeck.agents.logs.moving import MovableLogs
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line

LOG_FORMATS: Mapping[str, LogFormat] = {
    agent: module.LOGS for agent in agents_with("logs") if (module := agent_module(agent, "logs"))
}
MOVABLE_FORMATS: Mapping[str, MovableLogs] = {
    name: logs for name, logs in LOG_FORMATS.items() if isinstance(logs, MovableLogs)
}
LOG_VARIABLES: Mapping[str, bool] = {"HOME": True} | {
    name: name in logs.folder_variables
    for logs in LOG_FORMATS.values()
    for name in (*logs.folder_variables, *logs.other_variables)
}
"""All that the formats read of an environment, and whether each names a folder."""


def log_format(name: str) -> LogFormat:
    if name not in LOG_FORMATS:
        raise TermdeckError(
            f"there is no log format '{one_line(name, 40)}'; use one of {', '.join(LOG_FORMATS)}"
        )
    return LOG_FORMATS[name]
