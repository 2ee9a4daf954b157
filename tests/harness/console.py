"""A terminal for a test to sit at. It has two verbs: type keys, and read the screen."""

import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import threading
from functools import partial

from termdeck.terminal.effects import QueryReply
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.keyboard import encode_input, key_named
from tests.harness.waiting import until


class Console:
    def __init__(self, command, size, env, cwd):
        self.terminal = Terminal(*size)
        self.output = bytearray()
        self.effects = []
        self.reading = threading.Event()
        """Clear it to be a terminal that has stalled."""
        self.reading.set()
        self._lock = threading.Lock()
        self._open = True
        self.master, self.slave = os.openpty()
        self.resize(*size)
        self.process = subprocess.Popen(
            command, env=env, cwd=cwd, preexec_fn=partial(os.login_tty, self.slave)
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        while self.reading.wait() and self._open:
            if select.select([self.master], [], [], 0.05)[0] and self.reading.is_set():
                with self._lock:
                    data = os.read(self.master, 1 << 16)
                    self.output += data
                    effects = self.terminal.feed(data)
                    self.terminal.catch_up()  # Or a test that only reads would draw, unlocked.
                    self.effects += effects
                self.write(b"".join(one.data for one in effects if isinstance(one, QueryReply)))

    def _is_drained(self):
        with self._lock:
            return not (self.reading.is_set() and select.select([self.master], [], [], 0)[0])

    def write(self, data):
        while data:
            data = data[os.write(self.master, data) :]

    def type(self, text):
        self.write(text.encode())

    def press(self, *keys):
        with self._lock:
            data = b"".join(encode_input(key_named(key), self.terminal.screen) for key in keys)
        self.write(data)

    def prefix(self, *keys):
        self.press("ctrl+space", *keys)

    def mouse(self, x, y, button=0, final="M"):
        self.type(f"\x1b[<{button};{x + 1};{y + 1}{final}")

    def click(self, x, y):
        self.mouse(x, y)
        self.mouse(x, y, final="m")

    def resize(self, columns, lines):
        with self._lock:
            self.terminal.resize(columns, lines)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))

    def resize_deck(self, columns, lines):
        """Resize, and wait for a whole frame of that height: keys would overtake the resize."""
        screen, start = self.terminal.screen, len(self.output)
        if (screen.columns, screen.lines) == (columns, lines):
            return
        self.resize(columns, lines)
        whole = b"".join(rb"(%d )+" % y for y in range(1, lines + 1))

        def drawn():
            rows = re.findall(rb"\x1b\[(\d+);1H", self.output[start:])
            return re.search(rb" %s(?!%d )" % (whole, lines + 1), b" %s " % b" ".join(rows))

        self.until(drawn)

    @property
    def cell_rows(self):
        with self._lock:
            return [*self.terminal.rows()]

    @property
    def rows(self):
        return [self.terminal.text(row) for row in self.cell_rows]

    @property
    def text(self):
        return "\n".join(self.rows)

    def until(self, condition):
        return until(condition, lambda: self.text)

    def see(self, *texts):
        until(lambda: all(text in self.text for text in texts), lambda: f"{texts} in\n{self.text}")

    def lose(self, text):
        until(lambda: text not in self.text, lambda: f"no {text!r} in\n{self.text}")

    def find(self, text):
        """Where `text` begins, once it is on screen, counting each character as one cell."""
        return self.until(
            lambda: next(((r.index(text), y) for y, r in enumerate(self.rows) if text in r), None)
        )

    def exit_status(self):
        """It waits until all that the program printed is on the screen, too."""
        self.until(lambda: self.process.poll() is not None and self._is_drained())
        return self.process.returncode

    def close(self):
        if self._open:
            self._open = False
            self.reading.set()
            self._reader.join()
            self.process.kill()
            self.process.wait()
            os.close(self.master)
            os.close(self.slave)
