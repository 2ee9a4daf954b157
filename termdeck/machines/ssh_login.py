"""One login to a machine, which every `ssh` that termdeck runs for it then shares.

It is a ControlMaster of its own process, so it outlives the link and the server, and a password or
a one-time code is asked for once. ControlPersist is not used: it hides what a jump host says, and
without that a refused login cannot be told from a network that is down.
"""

import asyncio
import fcntl
import hashlib
import os
import re
import signal
import sys
import tempfile
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO, Any, NamedTuple

from termdeck.core.errors import TermdeckError
from termdeck.core.machine import Machine
from termdeck.core.paths import Paths, private_folder
from termdeck.core.sockets import connect
from termdeck.core.text import one_line, visible
from termdeck.deck.environment import SESSION_VARIABLE, current_ssh_agent

_ANSWER_SECONDS = 10
_LOGIN_SECONDS = 45
_LOOK_SECONDS = 0.05
_OVERRIDES = {
    "clearallforwardings": "yes",
    "controlpersist": "no",
    "forkafterauthentication": "no",
    "forwardx11": "no",
    "permitlocalcommand": "no",
    "remotecommand": "none",
    "requesttty": "no",
    "sessiontype": "default",
    "stdinnull": "no",
}
"""What a user's config may say for their own logins, and would break ours."""
_HARMLESS = re.compile(r"LANG|LC_\w+|PATH|HOME|SSH_AUTH_SOCK")
_REFUSAL = re.compile(
    r".*(Permission denied( \(|, please)|[Aa]uthentication fail|Host key verification failed).*"
)
_NEVER_ASK = Path(__file__).with_name("never-ask")


class LoginRefused(TermdeckError):
    """Trying again will not help, and may lock the account."""


class SharedLogin(NamedTuple):
    """How to use a login that has been made."""

    words: list[str]
    env: dict[str, str]


class SshLogin:
    def __init__(self, paths: Paths, machine: Machine, env: Mapping[str, str]) -> None:
        self._machine, self._env = machine, dict(env)
        self._env.pop(SESSION_VARIABLE, None)  # It is no part of the pane that it was made in.
        if agent := current_ssh_agent(paths):
            self._env["SSH_AUTH_SOCK"] = agent
        self.folder = private_folder(paths.run)
        """Where `ssh` runs. ControlPath is relative, so it is short however deep the folder is."""
        digest = hashlib.sha256(f"{machine.name} {machine.destination}".encode()).hexdigest()
        self._socket = self.folder / f"ssh-{digest[:16]}"
        self._lock = self._socket.with_suffix(".lock")

    async def existing(self) -> SharedLogin | None:
        """Ours, or else the user's own ControlMaster."""
        config = await self._config()
        theirs = config.get("controlpath", [""])[0]
        if _listens(self._socket):
            socket = self._socket.name
        elif os.path.isabs(theirs) and _listens(Path(theirs)):
            socket = theirs.replace("%", "%%")
        else:
            return None
        # Should the master have gone by then, ssh must not log in by itself.
        options = {"controlmaster": "no", "proxycommand": "false", "batchmode": "yes"}
        env = {
            name: value
            for name, value in self._env.items()
            if _HARMLESS.fullmatch(name)
            or not any(fnmatchcase(name, sent) for sent in config.get("sendenv", ()))
        }
        return SharedLogin(["ssh", "-S", socket, *_options(config, options)], env)

    async def make(self, may_ask: bool = False) -> SharedLogin:
        """With `may_ask`, ssh uses this process's terminal. An existing login is kept."""
        async with self._alone(wait=may_ask):
            if not await self.existing():
                self._socket.unlink(missing_ok=True)
                await self._log_in(may_ask)
        if login := await self.existing():
            return login
        raise TermdeckError("ssh logged in, but the connection did not last")

    async def drop_if_dead(self) -> None:
        """After a change of network, ssh takes half a minute to notice by itself."""
        if _listens(self._socket) and (login := await self.existing()):
            # sshd refuses an unknown subsystem at once, where a command waits for login scripts.
            words = ["ssh", "-s", *login.words[1:], "--", self._machine.destination, "ping"]
            try:
                await self._run(words, login.env)
            except TermdeckError:
                await self.end()

    async def end(self) -> None:
        """The user's own ControlMaster is left alone."""
        if _listens(self._socket):
            with suppress(TermdeckError):
                await self._run(["ssh", "-F", os.devnull, "-S", self._socket.name, "-Oexit", "_"])
        self._socket.unlink(missing_ok=True)
        self._lock.unlink(missing_ok=True)

    async def agent_keys(self) -> str:
        with suppress(TermdeckError):
            return (await self._run(["ssh-add", "-l"]))[1]
        return ""

    async def _log_in(self, may_ask: bool) -> None:
        config, env = await self._config(), self._env
        options = {"controlmaster": "yes", "loglevel": "INFO"}
        if config.get("serveraliveinterval", ["0"]) == ["0"]:
            # Give up later on a login that may have needed a password, since it cannot be made
            # again unattended.
            options["serveraliveinterval"] = "10" if may_ask else "4"
        # A timeout would include the time that the user takes to answer a jump host.
        jumps = may_ask and config.keys() & {"proxyjump", "proxycommand"}
        if config.get("connecttimeout", ["none"]) == ["none"] and not jumps:
            options["connecttimeout"] = "15"
        if not may_ask:
            options["batchmode"] = "yes"
            env = env | {"SSH_ASKPASS": str(_NEVER_ASK), "SSH_ASKPASS_REQUIRE": "force"}
        # -N comes first, since ssh takes the first value of an option.
        words = ["ssh", "-N", "-f", "-S", self._socket.name, *_options(config, options)]
        # Not a pipe: the process that reaches a jump host keeps it for as long as the login lasts.
        with tempfile.TemporaryFile("a+b", buffering=0) as log:
            child = await self._start(
                [*words, "--", self._machine.destination],
                env,
                stdout=DEVNULL,
                stderr=log,
                start_new_session=not may_ask,
                # That process must also outlive this terminal.
                preexec_fn=partial(signal.signal, signal.SIGHUP, signal.SIG_IGN)
                if may_ask
                else None,
            )
            async with _ending(child, None if may_ask else _LOGIN_SECONDS):
                await (_relay(child, log) if may_ask else child.wait())
            said = _read(log, 0).decode(errors="replace")
        if child.returncode and (refusal := _REFUSAL.search(said)):
            raise LoginRefused(one_line(refusal[0], 150).rstrip("."))
        if child.returncode:
            raise TermdeckError(_cause(said))

    async def _config(self) -> dict[str, list[str]]:
        status, printed, said = await self._run(["ssh", "-G", "--", self._machine.destination])
        if status:
            raise TermdeckError(_cause(said))
        config: dict[str, list[str]] = {}
        for line in printed.splitlines():
            name, _, value = line.partition(" ")
            config.setdefault(name, []).append(value)
        return config

    @asynccontextmanager
    async def _alone(self, wait: bool) -> AsyncIterator[None]:
        """Allow one login at a time. A second master would get no socket, and never be ended."""
        with self._lock.open("wb") as lock:
            while True:
                with suppress(BlockingIOError):
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                if not wait:
                    raise TermdeckError("a login is under way")
                await asyncio.sleep(_LOOK_SECONDS)
            yield

    async def _run(
        self, words: Sequence[str], env: Mapping[str, str] | None = None
    ) -> tuple[int | None, str, str]:
        child = await self._start(words, env or self._env, stdout=PIPE, stderr=PIPE)
        async with _ending(child, _ANSWER_SECONDS):
            printed, said = await child.communicate()
        return child.returncode, os.fsdecode(printed), said.decode(errors="replace")

    async def _start(
        self, words: Sequence[str], env: Mapping[str, str], **how: Any
    ) -> asyncio.subprocess.Process:
        try:
            return await asyncio.create_subprocess_exec(
                *words, env=env, cwd=self.folder, stdin=DEVNULL, **how
            )
        except OSError as error:
            cure = "install OpenSSH's client"
            raise TermdeckError(f"cannot run {words[0]}: {error.strerror}; {cure}") from error


def _options(config: Mapping[str, object], further: Mapping[str, str]) -> list[str]:
    """An ssh refuses an option that is newer than itself, and lists those that it knows."""
    known = {name: value for name, value in _OVERRIDES.items() if name in config}
    return [f"-o{name}={value}" for name, value in {**known, **further}.items()]


def _listens(socket: Path) -> bool:
    with suppress(OSError, TermdeckError):
        if connection := connect(socket):
            connection.close()
            return True
    return False


def _cause(said: str) -> str:
    """Behind a jump host, the last lines only say that the connection to that has closed."""
    lines = [one_line(line) for line in said.splitlines() if line.strip()]
    vague = re.compile(r"UNKNOWN port|kex_exchange_identification|stdio forwarding failed")
    return ([line for line in lines if not vague.search(line)] or lines or ["ssh failed"])[-1]


@asynccontextmanager
async def _ending(child: asyncio.subprocess.Process, seconds: float | None) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise TermdeckError(f"ssh gave no answer in {seconds} s") from None
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError):
                child.terminate()


def _read(log: IO[bytes], start: int) -> bytes:
    return os.pread(log.fileno(), 1 << 16, start)


async def _relay(child: asyncio.subprocess.Process, log: IO[bytes]) -> None:
    """A banner may say what to do to be let in, so it is shown while ssh waits."""
    shown, ended = 0, False
    while not ended:
        await asyncio.sleep(_LOOK_SECONDS)
        ended = child.returncode is not None
        shown += len(news := _read(log, shown))
        text = visible(news.decode(errors="replace").replace("\r", ""))
        print(text, end="", file=sys.stderr, flush=True)
