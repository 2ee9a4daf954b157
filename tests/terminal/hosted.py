"""A real program on a pty, shown on a `Terminal` that answers its queries."""

import contextlib
import fcntl
import os
import select
import signal
import struct
import subprocess
import termios
import time

from termdeck.terminal.colours import OuterColours
from termdeck.terminal.effects import QueryReply
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.events import Paste
from termdeck.terminal.keyboard import encode_input, key_named


class Hosted:
    def __init__(self, command, columns=100, lines=30, cwd=None, **env):
        self.terminal = Terminal(columns, lines)
        self.terminal.colours = OuterColours((220, 220, 220), (0, 0, 0))
        self.output = []
        self.effects = []
        self.fd, child = os.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))
        self.process = subprocess.Popen(
            command,
            stdin=child,
            stdout=child,
            stderr=child,
            cwd=cwd,
            env=os.environ | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | env,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(child)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        os.close(self.fd)
        self.process.wait()

    @property
    def text(self):
        return "\n".join(self.terminal.text_rows())

    def send(self, event):
        os.write(self.fd, encode_input(event, self.terminal.screen))

    def press(self, *names):
        for name in names:
            self.send(key_named(name))

    def press_until(self, name, done):
        """For a dialog that ignores early keys, or takes one and then starts afresh."""
        for _ in range(30):
            if done():
                return
            self.press(name)
            later = time.monotonic() + 1.5
            self.wait_for(lambda later=later: time.monotonic() > later)
        raise AssertionError(f"{name} did nothing in:\n{self.text}")

    def paste(self, text):
        self.send(Paste(text.encode()))

    def wait_for(self, wanted, timeout=60):
        """Read until the screen holds this text, or this function returns true."""
        deadline = time.monotonic() + timeout
        while not (wanted() if callable(wanted) else wanted in self.text):
            assert time.monotonic() < deadline, f"no {wanted!r} in:\n{self.text}"
            if select.select([self.fd], [], [], 0.05)[0]:
                self.output.append(os.read(self.fd, 65536))
                for effect in self.terminal.feed(self.output[-1]):
                    self.effects.append(effect)
                    if isinstance(effect, QueryReply):
                        os.write(self.fd, effect.data)
