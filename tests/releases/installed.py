"""A termdeck that pip has installed in a venv of its own, as a user has it."""

import os
import subprocess
import sys
from contextlib import suppress

import termdeck
from termdeck.core.control import Restarting, call_server, reach_server
from tests.harness.product import Product
from tests.harness.waiting import PATIENCE
from tests.releases.wheels import WHEELS


class Installed(Product):
    def __init__(self, paths, folder, venv, monkeypatch):
        super().__init__(paths, folder)
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
        self.program = str(venv / "bin" / "termdeck")
        self._python, self._monkeypatch = venv / "bin" / "python", monkeypatch

    def install(self, version):
        pip = [sys.executable, "-m", "pip", "--python", self._python, "install", "-q"]
        offline = ["--no-index", "--find-links", WHEELS, "--disable-pip-version-check"]
        subprocess.run([*pip, *offline, "--no-compile", f"termdeck=={version}"], check=True)
        # A server answers only a caller of its own version, and `call` is this checkout's code.
        self._monkeypatch.setattr(termdeck, "__version__", version)

    def run(self, *words, status=0, env=None, cwd=None, input=""):
        done = subprocess.run(
            [self.program, *map(str, words)],
            env=os.environ | (env or {}),
            cwd=cwd or self.folder,
            input=input,
            capture_output=True,
            text=True,
            timeout=3 * PATIENCE,
        )
        assert status in (None, done.returncode), f"{words}: {done.stderr}\n{self.log()}"
        return done

    def call(self, command_name, /, **arguments):
        """It starts no server, which would be the checkout's and not the installed one."""
        while True:
            with suppress(Restarting):
                return call_server(reach_server(self.paths, start=False), command_name, arguments)
