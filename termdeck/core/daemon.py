"""Start one of termdeck's own long-lived processes."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from termdeck.core.paths import private_folder

_LOG_LIMIT = 2 << 20


def python_module(module: str, *arguments: str) -> list[str]:
    # -P keeps the caller's folder off the import path: it may hold a file named like a module.
    return [sys.executable, "-P", "-m", module, *arguments]


def start_daemon(command: Sequence[str], log: Path, env: Mapping[str, str] | None = None) -> int:
    """Run `command` in a session of its own, with its output appended to `log`. Returns its pid."""
    private_folder(log.parent)
    if log.exists() and log.stat().st_size > _LOG_LIMIT:
        log.replace(log.with_suffix(".log.1"))
    return os.posix_spawnp(
        command[0],
        list(command),
        os.environ if env is None else env,
        file_actions=[
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_OPEN, 1, str(log), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600),
            (os.POSIX_SPAWN_DUP2, 1, 2),
        ],
        setsid=True,
    )


def leave_caller() -> None:
    """Let go of the starter's folder and descriptors, so that neither is held open for days."""
    os.chdir("/")
    os.closerange(3, 1 << 16)
