"""Start one of termdeck's own long-lived processes."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from termdeck.core.paths import private_folder

LOG_LIMIT = 2 << 20


def python_module(module: str, *arguments: str) -> list[str]:
    # -P keeps the caller's folder off the import path: it may hold a file named like a module.
    return [sys.executable, "-P", "-m", module, *arguments]


def start_daemon(command: Sequence[str], log: Path, env: Mapping[str, str] | None = None) -> int:
    """Run `command` in a session of its own, with its output appended to `log`. Returns its pid."""
    private_folder(log.parent)
    bound_log(log)
    env = os.environ if env is None else env
    output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    try:
        streams: list[tuple[object, ...]] = [
            (os.POSIX_SPAWN_DUP2, output, 1),
            (os.POSIX_SPAWN_DUP2, output, 2),
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
        ]
        return os.posix_spawnp(command[0], list(command), env, file_actions=streams, setsid=True)
    except NotImplementedError:
        return _start_by_subprocess(command, env, output)
    finally:
        os.close(output)


def _start_by_subprocess(command: Sequence[str], env: Mapping[str, str], output: int) -> int:
    """For a Python whose `posix_spawn` lacks `setsid`, as conda's does. It is slower to import."""
    import subprocess

    child = subprocess.Popen(
        command,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        start_new_session=True,
    )
    child.returncode = 0  # The caller reaps it; otherwise `subprocess` might do so first.
    return child.pid


def bound_log(log: Path) -> None:
    if log.exists() and log.stat().st_size > LOG_LIMIT:
        _rotate_log(str(log), f"{log}.1")


def _rotate_log(log: str, older: str) -> None:
    """Move the log's end to `older`. The file is not renamed, since processes have it open."""
    with suppress(FileNotFoundError), open(log, "r+b") as file:
        file.seek(max(0, os.path.getsize(log) - LOG_LIMIT))
        end = file.read()
        file.truncate(0)
        flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
        with suppress(OSError), open(os.open(older, flags, 0o600), "wb") as copy:
            copy.write(end)


def leave_caller() -> None:
    """Let go of the starter's folder and descriptors, so that neither is held open for days."""
    os.chdir("/")
    os.closerange(3, 1 << 16)
