"""Find in a worker's log the commands that its sandbox stopped, which its output leaves out."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from termdeck.agents.headless.dialects import dialect_named
from termdeck.agents.logs.formats import log_format
from termdeck.agents.profile import Profile
from termdeck.core.child_process import run_in_child
from termdeck.core.errors import TermdeckError

_LONG_LOG_BYTES = 1 << 20


async def blocked_commands(worker: Profile, conversation: str, env: Mapping[str, str]) -> list[str]:
    """The commands, as entries for `Outcome.denied`. A log that cannot be read gives none."""
    read = partial(_read, worker.log_format, worker.dialect, conversation, dict(env))
    with suppress(TermdeckError, OSError):
        log = await asyncio.to_thread(log_format(worker.log_format).locate, conversation, env)
        if log:
            return await (run_in_child if log.size > _LONG_LOG_BYTES else asyncio.to_thread)(read)
    return []


def _read(format_name: str, dialect_name: str, conversation: str, env: dict[str, str]) -> list[str]:
    logs, dialect = log_format(format_name), dialect_named(dialect_name)
    if not (dialect and (log := logs.locate(conversation, env))):
        return []
    calls = (entry.tool for batch in logs.read(log) for entry in batch.entries if entry.tool)
    return [*filter(None, map(dialect.blocked, calls))]
