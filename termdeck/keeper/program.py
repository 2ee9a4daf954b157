"""One program on one pty."""

import os
import signal
import sys
import termios
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from ptyprocess import PtyProcess

from termdeck.keeper import protocol
from termdeck.keeper.log_writer import LogWriter
from termdeck.keeper.pacing import BATCH, Pace

_FULL_READ = 4000 if sys.platform == "linux" else 512
"""After a shorter read the pty is most likely empty, and trying again would be wasted."""
_IUTF8 = getattr(termios, "IUTF8", 0x4000)


class Program:
    def __init__(
        self,
        handle: int,
        session: str,
        key: str,
        command: Sequence[str],
        env: dict[str, str],
        cwd: str,
        size: tuple[int, int],
        files: Mapping[str, str],
        log: LogWriter,
        restore_limits: Callable[[], None],
    ) -> None:
        self.handle, self.session, self.key, self.env, self.log = handle, session, key, env, log
        _check_words(command, env)
        protocol.SIZE.pack(*size)
        keeper = os.getpid()
        try:
            self._process = PtyProcess.spawn(
                list(command),
                env=env,
                dimensions=(size[1], size[0]),
                preexec_fn=partial(_prepare_child, cwd, files, restore_limits),
            )
        finally:
            # ptyprocess lets some of the child's failures through. It would run on as a second
            # keeper, and this one would wait for ever to hear of its exec.
            if os.getpid() != keeper:
                os._exit(127)
        # We reap the child ourselves. Left as it is, the object would sleep when it is closed,
        # and signal a pid that may be someone else's by then.
        self._process.terminated = True
        self._process.delayafterclose = 0
        self.pid: int = self._process.pid
        self.fd: int = self._process.fd
        os.set_blocking(self.fd, False)
        os.set_inheritable(self.fd, False)
        self.size = size
        self.unwritten = bytearray()
        self.consumed = log.offset
        self.pace = Pace()
        self.gathered = bytearray()
        """Output that has been read, and is neither logged nor sent yet."""
        self.hung_up = False
        """Nothing has the pty's other end open any more."""
        self.exit_code: int | None = None
        """Negative for a signal."""

    def describe(self) -> dict[str, object]:
        return {
            "handle": self.handle,
            "session": self.session,
            "key": self.key,
            "pid": self.pid,
            "offset": self.log.offset,
            "exit_code": self.exit_code,
        }

    def read(self) -> bytes:
        """What the program has printed. A pty gives 4 KB at a time, so a flood is batched here."""
        pieces, room = [], BATCH
        while room > 0:
            try:
                piece = os.read(self.fd, BATCH)
            except BlockingIOError:
                break
            except OSError:
                piece = b""
            self.hung_up = not piece
            pieces.append(piece)
            room -= len(piece)
            if len(piece) < _FULL_READ:
                break
        return b"".join(pieces)

    def write(self) -> None:
        try:
            del self.unwritten[: os.write(self.fd, self.unwritten[:BATCH])]
        except BlockingIOError:
            pass
        except OSError:
            self.unwritten.clear()
        self.pace.hurry()

    def resize(self, columns: int, lines: int) -> None:
        self.size = (columns, lines)
        self.pace.resized()
        with suppress(OSError):
            self._process.setwinsize(lines, columns)

    def foreground(self) -> int | None:
        """The process group that has the terminal."""
        try:
            return os.tcgetpgrp(self.fd) if self.exit_code is None else None
        except OSError:
            return None

    def close(self) -> None:
        self.hung_up = True
        self.unwritten.clear()
        with suppress(OSError):
            self._process.close()
        self.log.close()


def _check_words(command: Sequence[str], env: Mapping[str, str]) -> None:
    """Refuse what exec would, while the reason can still be told."""
    if any(b"\0" in os.fsencode(word) for word in (*command, *env, *env.values())):
        raise ValueError("its command or environment holds a NUL character; remove that")
    if odd := [name for name in env if not name or "=" in name]:
        raise ValueError(f"{odd[0]!r} cannot be a variable's name; remove it")


def _prepare_child(cwd: str, files: Mapping[str, str], restore_limits: Callable[[], None]) -> None:
    # Python ignores SIGPIPE, and whoever started us may have ignored or blocked more.
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        with suppress(OSError):
            signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    attributes = termios.tcgetattr(0)
    attributes[0] |= _IUTF8
    termios.tcsetattr(0, termios.TCSANOW, attributes)
    # Here, and not through ptyprocess's `cwd`: a failure there would not be reported.
    os.chdir(cwd)
    for target, name in enumerate(("stdin", "stdout", "stderr")):
        if name in files:
            flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND if target else os.O_RDONLY
            os.dup2(os.open(files[name], flags, 0o600), target)
    restore_limits()
