"""Run one command, within a time and a size."""

import os
import selectors
import shutil
import signal
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from termdeck.core.dataclass import dataclass

OUTPUT_BYTES = 16_000

_POLL_SECONDS = 0.1
# A background reader waits on ralph's pipe, which closes if ralph is killed. It then kills the
# command's process group, so that no command outlives ralph.
_TETHERED = '( (read _ <&3; kill -9 0) & ) 3<&0 >/dev/null 2>&1; exec "$0" -c "$1" </dev/null'
_UNATTENDED = {"TERM": "dumb", "NO_COLOR": "1", "PAGER": "cat", "GIT_TERMINAL_PROMPT": "0"}


@dataclass(frozen=True)
class ShellResult:
    exit_code: int | None
    """None when it ran out of time."""
    output: str


class _HeadAndTail:
    """The start and the end of any amount of output."""

    def __init__(self) -> None:
        self._start, self._end, self._size = b"", b"", 0

    def add(self, data: bytes) -> None:
        room = OUTPUT_BYTES // 4 - len(self._start)
        self._start += data[:room]
        self._end = (self._end + data[room:])[-OUTPUT_BYTES * 3 // 4 :]
        self._size += len(data)

    def text(self) -> str:
        missing = self._size - len(self._start) - len(self._end)
        gap = f"\n[{missing} bytes left out]\n".encode() if missing else b""
        return (self._start + gap + self._end).decode(errors="replace")


def run_shell(command: str, cwd: Path, env: Mapping[str, str], seconds: float) -> ShellResult:
    """Run a command. Whatever it leaves running in the background is ended with it."""
    output, deadline = _HeadAndTail(), time.monotonic() + seconds
    with (
        subprocess.Popen(
            ["/bin/sh", "-c", _TETHERED, shutil.which("bash") or "/bin/sh", command],
            cwd=cwd,
            env={**_UNATTENDED, **env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process,
        selectors.DefaultSelector() as selector,
    ):
        assert process.stdout
        pipe = process.stdout.fileno()
        selector.register(pipe, selectors.EVENT_READ)
        try:
            while (left := deadline - time.monotonic()) > 0:
                if ended := process.poll() is not None:
                    _end_group(process.pid)
                if selector.select(0 if ended else min(left, _POLL_SECONDS)):
                    output.add(data := os.read(pipe, 1 << 16))
                    if not data:
                        break
                elif ended:
                    break
            return ShellResult(process.wait(max(0, deadline - time.monotonic())), output.text())
        except subprocess.TimeoutExpired:
            return ShellResult(None, output.text())
        finally:
            _end_group(process.pid)


def _end_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
