"""The clipboard, the browser and the notices of the desktop at which a client sits.

A terminal can be asked to copy and to notify, but may ignore that and never says so: Terminal.app
does neither, and iTerm2 has its clipboard switched off. So where the client is local, the system's
own programs are run, with the client's environment. Asking the terminal is the fallback.
"""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.ssh import came_over_ssh
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.terminal import outer

Env = Mapping[str, str]

_PATIENCE_SECONDS = 5
_OPENING_SECONDS = 2
# The words are arguments, so that nothing in them is read as AppleScript.
_APPLESCRIPT = (
    *("-e", "on run argv"),
    *("-e", "display notification (item 2 of argv) with title (item 1 of argv)"),
    *("-e", "end run"),
)


@dataclass(frozen=True)
class Handover:
    taken: bool = False
    """A program such as `pbcopy` took it. Otherwise the terminal was asked, to unknown effect."""
    problem: str = ""
    """How such a program failed."""


class LastNotice:
    """Several terminals on one desktop must not each have it show the same notice."""

    def __init__(self, _deck: Deck) -> None:
        self.event: object = None


class Desktop:
    def __init__(self, env: Env, write: Callable[[bytes], None]) -> None:
        self._env, self._write = env, write
        self.is_local = not came_over_ssh(env)
        self._copiers = _installed(_copiers(env), env) if self.is_local else []
        self._picture_readers = _installed(_picture_readers(env), env) if self.is_local else []
        self._copying = asyncio.Lock()
        self._newest = ""

    async def copy(self, text: str) -> Handover:
        """Put `text` on the clipboard. A copy is skipped if a newer one comes while it waits."""
        self._newest, handover = text, Handover()
        if self._copiers:
            async with self._copying:
                if text is not self._newest:
                    return handover
                # pbcopy reads its input in the locale's encoding.
                env = {**self._env, "LC_ALL": "en_US.UTF-8"}
                handover = await asyncio.to_thread(_hand_over, self._copiers, env, text)
        # A tmux that was started here may be watched from elsewhere by now.
        if not handover.taken or "TMUX" in self._env:
            self._write(outer.clipboard(text))
        return handover

    @property
    def reads_pictures(self) -> bool:
        return bool(self._picture_readers)

    async def picture(self) -> bytes:
        """The clipboard's picture as a PNG, or nothing if it holds none."""
        for command in self._picture_readers:
            if picture := await asyncio.to_thread(_picture_from, command, self._env):
                return picture
        return b""

    async def browse(self, address: str) -> None:
        """Only a web address is handed over, since other schemes can start any program."""
        if re.match(r"(localhost|127\.0\.0\.1):\d", address):
            address = f"http://{address}"
        if not re.match("https?://", address, re.IGNORECASE):
            raise TermdeckError("only http and https addresses are opened")
        if not self.is_local:
            raise TermdeckError("your browser cannot be reached over SSH")
        if not (openers := _installed(_openers(self._env), self._env)):
            raise TermdeckError("there is no desktop with `xdg-open` here")
        opener = await asyncio.create_subprocess_exec(
            *openers[0],
            address,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=self._env,
            start_new_session=True,
        )
        # It may run for as long as the browser that it has started.
        with suppress(TimeoutError):
            if status := await asyncio.wait_for(opener.wait(), _OPENING_SECONDS):
                raise TermdeckError(f"{os.path.basename(openers[0][0])} exited with {status}")

    async def notify(self, title: str, body: str, shown_here: bool) -> Handover:
        """`shown_here` says that another local client has passed this notice on."""
        env, handover = self._env, Handover()
        notifiers = _notifiers(env, one_line(title), one_line(body))
        if self.is_local and (commands := _installed(notifiers, env)):
            if shown_here:
                return Handover(taken=True)
            handover = await asyncio.to_thread(_hand_over, commands, env)
        if not handover.taken:
            self._write(outer.desktop_notice(title, body, env))
        return handover


def _copiers(env: Env) -> Iterator[list[str]]:
    yield ["pbcopy"]
    if env.get("WAYLAND_DISPLAY"):
        yield ["wl-copy", "--type", "text/plain"]
    if env.get("DISPLAY"):
        yield ["xclip", "-selection", "clipboard"]
        yield ["xsel", "--clipboard", "--input"]


def _picture_readers(env: Env) -> Iterator[list[str]]:
    yield ["osascript", "-e", "the clipboard as «class PNGf»"]
    if env.get("WAYLAND_DISPLAY"):
        yield ["wl-paste", "--type", "image/png"]
    if env.get("DISPLAY"):
        yield ["xclip", "-selection", "clipboard", "-t", "image/png", "-o"]


def _picture_from(command: list[str], env: Env) -> bytes:
    """It blocks."""
    try:
        printed = subprocess.run(
            command,
            input=b"",
            capture_output=True,
            env=env,
            timeout=_PATIENCE_SECONDS,
            start_new_session=True,
        ).stdout
    except (subprocess.TimeoutExpired, OSError):
        return b""
    if in_hex := re.match(rb"\W*data PNGf((?:[0-9A-F]{2})++)", printed):  # From osascript.
        printed = bytes.fromhex(in_hex[1].decode())
    return printed if printed.startswith(b"\x89PNG") else b""


def _openers(env: Env) -> Iterator[list[str]]:
    if sys.platform == "darwin":  # Elsewhere `open` may be the program that opens a console.
        yield ["open"]
    if env.get("WAYLAND_DISPLAY") or env.get("DISPLAY"):
        yield ["xdg-open"]


def _notifiers(env: Env, title: str, body: str) -> Iterator[list[str]]:
    yield ["osascript", *_APPLESCRIPT, f"termdeck: {title}", body]
    if env.get("WAYLAND_DISPLAY") or env.get("DISPLAY"):
        import html

        # The body is markup, in which notify-send also expands backslashes.
        markup = html.escape(body, quote=False).replace("\\", "\\\\")
        yield ["notify-send", "--app-name=termdeck", "--", title, markup]


def _installed(commands: Iterable[list[str]], env: Env) -> list[list[str]]:
    path = env.get("PATH", os.defpath)
    return [
        [os.path.abspath(program), *arguments]
        for name, *arguments in commands
        if (program := shutil.which(name, path=path))
    ]


def _hand_over(commands: Iterable[list[str]], env: Env, text: str = "") -> Handover:
    """Try each program until one succeeds. It blocks."""
    problem = ""
    for command in commands:
        if not (failure := _failure_of(command, env, text)):
            return Handover(taken=True)
        problem = problem or f"{os.path.basename(command[0])} failed ({failure})"
    return Handover(problem=problem)


def _failure_of(command: list[str], env: Env, text: str) -> str:
    import tempfile

    try:
        # Not a pipe: xclip and wl-copy leave a process behind, which would hold it open.
        with tempfile.TemporaryFile() as complaints:
            status = subprocess.run(
                command,
                input=text.encode(errors="replace"),
                stdout=subprocess.DEVNULL,
                stderr=complaints,
                env=env,
                timeout=_PATIENCE_SECONDS,
                start_new_session=True,
            ).returncode
            complaints.seek(0)
            said = one_line(complaints.read(400).decode(errors="replace"), 80)
    except subprocess.TimeoutExpired:
        return f"no answer in {_PATIENCE_SECONDS} s"
    except OSError as error:
        return error.strerror or str(error)
    return (said or f"exit {status}") if status else ""
