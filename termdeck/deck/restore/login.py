"""The environment for a program that has no caller to take one from."""

import asyncio
import os
import pwd
import signal
import time
from collections.abc import Mapping
from contextlib import suppress
from subprocess import DEVNULL, PIPE

from termdeck.config.sections.general import General
from termdeck.config.sections.restore import RestoreSettings
from termdeck.deck.deck import Deck
from termdeck.deck.events import Message

_MARK = "termdeck-environment-mark"
# In pieces, since a shell may put a command's words, whole, into the environment.
_PRINT_MARK = "/usr/bin/printf termdeck-%s-mark environment"
_SCRIPT = f"{_PRINT_MARK}; /usr/bin/env -0; {_PRINT_MARK}"
_PROBE_VARIABLE = "TERMDECK_READING_ENVIRONMENT"
_FRESH_SECONDS = 60
_OUTPUT_LIMIT = 4 << 20


class LoginEnvironment:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._reading: asyncio.Task[dict[str, str]] | None = None
        self._read_at = 0.0

    async def get(self) -> dict[str, str]:
        """The server's own environment, as the user's login shell changes it."""
        if self._reading is None or time.monotonic() - self._read_at > _FRESH_SECONDS:
            self._reading, self._read_at = self._deck.events.spawn(self._read()), time.monotonic()
        return dict(await asyncio.shield(self._reading))

    async def _read(self) -> dict[str, str]:
        env, settings = dict(os.environ), self._deck.settings
        shell = settings[General].shell or env.get("SHELL") or _account_shell()
        env.setdefault("SHELL", shell)
        if not (seconds := settings[RestoreSettings].login_seconds):
            return env
        with suppress(TimeoutError, OSError):
            async with asyncio.timeout(seconds):
                # Keys are often set in the interactive files; a shell that refuses is asked less.
                for flags in (["-l", "-i"], ["-l"], []):
                    if found := await _ask([os.path.expanduser(shell), *flags], env):
                        found.pop(_PROBE_VARIABLE, None)
                        return env | found
        problem = f"{shell} gave no environment within {seconds:g} s, so the server's own is used"
        self._deck.events.emit(Message(f"{problem}; see `restore.login_seconds`", error=True))
        return env


def _account_shell() -> str:
    with suppress(KeyError):
        return pwd.getpwuid(os.getuid()).pw_shell or "/bin/sh"
    return "/bin/sh"


async def _ask(shell: list[str], env: Mapping[str, str]) -> dict[str, str]:
    child = await asyncio.create_subprocess_exec(
        *shell,
        "-c",
        _SCRIPT,
        env={**env, _PROBE_VARIABLE: "1"},
        stdin=DEVNULL,
        stdout=PIPE,
        stderr=DEVNULL,
        start_new_session=True,
        limit=_OUTPUT_LIMIT,
    )
    assert child.stdout
    try:
        # Not to the end of the pipe: a daemon that the shell's files start may hold it open.
        await child.stdout.readuntil(_MARK.encode())
        listing = await child.stdout.readuntil(_MARK.encode())
    except BaseException as error:
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
        if isinstance(error, asyncio.IncompleteReadError | asyncio.LimitOverrunError):
            return {}
        raise
    pairs = (os.fsdecode(entry).partition("=") for entry in listing.split(b"\0"))
    return {name: value for name, equals, value in pairs if name and equals}
