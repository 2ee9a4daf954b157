"""Drive the installed `termdeck` command, as a script would."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from termdeck.core.control import call_server, reach_server
from termdeck.core.locks import is_locked
from termdeck.keeper.visit import ask_keeper
from tests.harness.console import Console
from tests.harness.waiting import PATIENCE, until

PROGRAM = str(Path(sys.executable).with_name("termdeck"))


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Product:
    def __init__(self, paths, folder, forks=None):
        self.paths, self.folder, self._forks = paths, folder, forks
        self.consoles = []

    def run(self, *words, status=0, env=None, cwd=None, input=""):
        """Run `termdeck WORDS`, and check its exit status unless that is None."""
        env = os.environ | (env or {})
        cold = partial(subprocess.run, capture_output=True, text=True)
        run = self._forks.run if self._is_warm(env) else cold
        command = [PROGRAM, *map(str, words)]
        done = run(command, env=env, cwd=cwd or self.folder, input=input, timeout=3 * PATIENCE)
        assert status in (None, done.returncode), f"{words}: {done.stderr}\n{self.log()}"
        return done

    def _is_warm(self, env):
        return self._forks and self._forks.parent.suits(env)

    def _start_warm(self):
        """If it fails, the start that follows says why."""
        if self._is_warm(os.environ) and not is_locked(self.paths.server_lock):
            self.run("server", "start", status=None, cwd="/")

    def json(self, *words, **options):
        return json.loads(self.run(*words, "--json", **options).stdout)

    def call(self, command_name, /, **arguments):
        """Run a server command over the socket: much cheaper than `run`, for polling and set-up."""
        self._start_warm()
        if command_name == "new" and "on" in arguments:
            arguments.setdefault("cwd", "~")  # No checkout there matches the folder of pytest.
        return call_server(reach_server(self.paths, start=True), command_name, arguments)

    def new(self, *command, **options):
        """Start `command`, or a shell, in the test's folder; returns the session's id."""
        return self.call("new", command=list(command), **{"cwd": str(self.folder)} | options)

    def python(self, source, **options):
        return self.new(sys.executable, "-uSc", source, **options)

    def session(self, word):
        return next(s for s in self.call("ls", all=True) if word in (s["id"], s["name"]))

    def focused(self, field="name"):
        return next(one[field] for one in self.call("ls") if one["focused"])

    def screen(self, session, **options):
        return "\n".join(self.call("capture", session=session, **options)["rows"])

    def see(self, session, text):
        until(lambda: text in self.screen(session), lambda: f"{text!r} in\n{self.screen(session)}")

    def await_state(self, session, *states):
        until(
            lambda: self.session(session)["state"] in states,
            lambda: f"{states}, not {self.session(session)}\n{self.screen(session)}\n{self.log()}",
        )

    def configure(self, text):
        self.paths.config.mkdir(parents=True, exist_ok=True)
        self.paths.config_file.write_text(text)

    def attach(self, *words, size=(120, 36), env=None):
        """Open the deck on a pty, and wait until it takes keys."""
        if not env:
            self._start_warm()
        console = self.console([PROGRAM, *words], size=size, env=env)
        console.until(lambda: console.terminal.screen.alternate or console.process.poll())
        return console

    def console(self, command, size=(120, 36), env=None):
        self.consoles.append(Console(command, size, os.environ | (env or {}), self.folder))
        return self.consoles[-1]

    def kill_server(self):
        """The keeper is told to leave it dead, so only a command or a client starts the next."""
        process = psutil.Process(self.call("server status")["pid"])
        process.kill()
        until(lambda: not is_running(process.pid))
        until(lambda: self.consoles or not is_locked(self.paths.server_lock))
        ask_keeper(self.paths, "revive")

    def log(self):
        logs = (self.paths.server_log, self.paths.keeper_log)
        return "".join(log.read_text() for log in logs if log.exists())

    def clean_up(self):
        """End what this test started, found by the data folder that only it has."""
        for console in self.consoles:
            console.close()
        # Again until none is left, since a server replaces a keeper that dies before it.
        while started := self.processes():
            for process in started:
                with suppress(psutil.Error):
                    process.kill()
        if "MOCK_MODEL_URL" in os.environ:
            # A Qwen Code that is killed as it starts leaves this lock in the rig's home. The next
            # one gives up on it before it is stale, and stays at "Initializing" for ever.
            shutil.rmtree(Path.home() / ".qwen/extension-store/lock.lock", ignore_errors=True)

    def processes(self):
        found = self._forks.processes() if self._forks else []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                ours = process.environ().get("XDG_DATA_HOME") == str(self.paths.data.parent)
                if ours and process.pid != os.getpid() and process not in found:
                    found.append(process)
        return found
