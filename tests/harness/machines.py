"""A second machine: a server with its own home, at the end of a cable that can be cut."""

import json
import os
import shlex
import signal
import sys
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import psutil

from termdeck.core.locks import is_locked
from termdeck.core.paths import Paths
from tests.harness.product import PROGRAM, Product
from tests.harness.waiting import until
from tests.harness.warm import interpreters_own

_SHARED = ("PATH", "SHELL", "PS1", "TERM")


class OtherMachine(Product):
    """Its methods act as a user who is logged in there."""

    def __init__(self, name, root, forks=None, delay=0):
        self.name, self.home, self.cable = name, root / "home", root / "cable"
        self.env = {key: os.environ[key] for key in _SHARED} | interpreters_own(os.environ)
        self.env["HOME"] = str(self.home)
        for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
            self.env[f"XDG_{kind}_HOME"] = str(root / kind.lower())
        with self.logged_in():
            super().__init__(Paths(), self.home / "train", forks)
        self.folder.mkdir(parents=True)
        self.cable.mkdir()
        # A login's files may change these, as Debian's do.
        kept = (f"export {key}={shlex.quote(self.env[key])}\n" for key in ("PATH", "PS1"))
        (self.home / ".profile").write_text("".join(kept))
        (self.cable / "env.json").write_text(json.dumps(self.env))
        (self.cable / "delay").write_text(str(delay))
        script = Path(__file__).with_name("cable.py")
        self.via = shlex.join([sys.executable, "-S", str(script), str(self.cable)])

    def logged_in(self):
        return patch.dict(os.environ, self.env, clear=True)

    def run(self, *words, **options):
        with self.logged_in():
            return super().run(*words, **options)

    def call(self, command_name, /, **arguments):
        with self.logged_in():
            return super().call(command_name, **arguments)

    def attach(self, *words, **options):
        with self.logged_in():
            return super().attach(*words, **options)

    def add_to(self, termdeck):
        if not is_locked(self.paths.server_lock):
            self.run("server", "start")
        termdeck.run("machine", "add", self.name, "--via", self.via, "--program", PROGRAM)
        return self

    def traffic(self, way):
        """All the bytes that have gone `up` to it, or come `down` from it."""
        return (self.cable / way).read_bytes()

    def freeze(self):
        """The cable's other threads go on until the one that takes the signal has had its turn."""
        self._signal(signal.SIGSTOP)
        cable = psutil.Process(self._cable_pid())
        until(lambda: cable.status() == psutil.STATUS_STOPPED)

    def thaw(self):
        self._signal(signal.SIGCONT)

    def unplug(self):
        (self.cable / "unplugged").touch()
        self._signal(signal.SIGKILL)

    def plug_in(self):
        (self.cable / "unplugged").unlink()

    def _signal(self, number):
        with suppress(ProcessLookupError):
            os.kill(self._cable_pid(), number)

    def _cable_pid(self):
        return int(until((self.cable / "pid").read_text))


def link_state(termdeck, name):
    return next(one["state"] for one in termdeck.call("machine list") if one["name"] == name)


def await_link(termdeck, name, *states):
    until(lambda: link_state(termdeck, name) in states, lambda: str(termdeck.call("machine list")))
