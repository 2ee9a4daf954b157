"""Start a program on another machine, with pipes to it. Nothing here ever asks the user."""

import asyncio
import os
import re
import signal
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from subprocess import PIPE

from termdeck.core.errors import TermdeckError
from termdeck.core.machine import Machine
from termdeck.core.paths import Paths
from termdeck.machines.ssh_login import LoginRefused, SharedLogin, SshLogin

Child = asyncio.subprocess.Process

_FIRST_HOLD, _LONGEST_HOLD = 900.0, 4 * 3600.0
"""How long a refused login is not tried again. Lockouts count the failures of 10 or 15 minutes."""


class Transport:
    def __init__(self, paths: Paths, machine: Machine) -> None:
        self._paths, self.machine = paths, machine
        self.refusal = ""
        """Why the last login was refused, if it was."""
        self._hold = self._held_until = 0.0
        self._refused_keys = ""
        self._logging_in = asyncio.Lock()

    @property
    def _login(self) -> SshLogin:
        return SshLogin(self._paths, self.machine, os.environ)

    async def start(self, words: Sequence[str]) -> Child:
        if self.machine.via:
            return await _spawn([*self.machine.via, *words])
        return await self._ssh("--", self.machine.destination, " ".join(map(_quoted, words)))

    async def dial(self, port: int) -> Child:
        """Its pipes lead to that port of the machine's loopback. With `via`, GREETING is first."""
        if self.machine.via:
            return await self.start([self.machine.program, "machine", "dial", str(port)])
        return await self._ssh("-W", f"localhost:{port}", "--", self.machine.destination)

    def allow_login(self) -> None:
        """The user has asked for it, so a login that was refused is tried once more."""
        self._held_until = 0.0

    async def log_out(self) -> None:
        if not self.machine.via:
            await self._login.end()

    async def _ssh(self, *words: str) -> Child:
        login = self._login
        shared = await login.existing() or await self._log_in(login)
        self.refusal, self._hold = "", 0.0
        return await _spawn([*shared.words, *words], shared.env, str(login.folder))

    async def _log_in(self, login: SshLogin) -> SharedLogin:
        async with self._logging_in:
            keys = await login.agent_keys()
            is_held = self.refusal and time.monotonic() < self._held_until
            if not is_held or keys not in ("", self._refused_keys):
                try:
                    return await login.make()
                except LoginRefused as error:
                    cure = f"`termdeck machine connect {self.machine.name}` logs in again"
                    self.refusal = f"{error}; {cure}"
                    self._hold = min(2 * self._hold or _FIRST_HOLD, _LONGEST_HOLD)
                    self._held_until, self._refused_keys = time.monotonic() + self._hold, keys
            raise LoginRefused(self.refusal)


def hang_up(child: Child) -> None:
    with suppress(OSError):
        os.killpg(child.pid, signal.SIGKILL)
    if child.stdin:
        child.stdin.close()


async def last_error_line(child: Child) -> str:
    """Reads its standard error to the end, and returns the last line."""
    assert child.stderr
    end = b""
    while data := await child.stderr.read(32 << 10):
        end = (end + data)[-2000:]
        await asyncio.sleep(0.01)  # So that a flood here costs little.
    return end.decode(errors="replace").strip().rpartition("\n")[2]


async def _spawn(
    command: Sequence[str], env: Mapping[str, str] | None = None, cwd: str | None = None
) -> Child:
    try:
        # In a session of its own it has no terminal to ask on, and can be ended whole.
        return await asyncio.create_subprocess_exec(
            *command, env=env, cwd=cwd, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True
        )
    except OSError as error:
        raise TermdeckError(f"cannot run {command[0]}: {error.strerror}") from error


def _quoted(word: str) -> str:
    """The login shell reads it. Backslashes mean the same to sh, fish and csh; quotes do not."""
    return re.sub(r"[^\w./:@,+\-\x80-\U0010ffff]", r"\\\g<0>", word)
