"""Run the command, the server and its indexer as forks of a process that has their imports.

Importing is two fifths of the suite's time otherwise. They are still real processes with the real
code. A test of starting up itself is marked `cold`, and `make test ARGS=--cold` runs all so.
"""

import gc
import marshal
import multiprocessing
import os
import pkgutil
import re
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from contextlib import suppress
from multiprocessing import forkserver
from pathlib import Path

import psutil

import termdeck

# These run as they are imported; and ralph's SDKs would double the size of each fork.
_NOT_AHEAD = re.compile(r"(?<!server)\.__main__$|ralph\.providers\.(anthropic|openai)")


def interpreters_own(env):
    """The variables that Python reads as it starts, which a fork cannot change."""
    return {name: env[name] for name in env if name.startswith(("PYTHON", "LANG", "LC_"))}


class Parent:
    """Make it before any test has changed the environment."""

    def __init__(self, folder):
        modules = pkgutil.walk_packages(termdeck.__path__, "termdeck.")
        names = [one.name for one in modules if not _NOT_AHEAD.search(one.name)]
        self.context = multiprocessing.get_context("forkserver")
        names += ["psutil", "multiprocessing.connection", "tests.harness.warm_caches"]
        self.context.set_forkserver_preload(names)
        forkserver.ensure_running()
        self.address = str(folder / "socket")
        with socket.create_server(self.address, family=socket.AF_UNIX) as listener:
            self.context.Process(target=_fork_indexers, args=[listener], daemon=True).start()
        self._started_with = interpreters_own(os.environ)

    def suits(self, env):
        return interpreters_own(env) == self._started_with


class Forks:
    """One test's. `folder` gets their streams, and a file for each fork."""

    def __init__(self, parent, folder):
        self.parent, self._folder = parent, folder

    def run(self, command, env, cwd, input, timeout):
        """As `subprocess.run`, capturing text."""
        streams = [Path(tempfile.mkdtemp(dir=self._folder), name) for name in ("in", "out", "err")]
        streams[0].write_text(input)
        arguments = command, dict(env), str(cwd), streams, self._folder, self.parent.address
        process = self.parent.context.Process(target=_command, args=arguments)
        process.start()
        process.join(timeout)
        if process.exitcode is None:
            raise subprocess.TimeoutExpired(command, timeout)
        printed = (stream.read_text() for stream in streams[1:])
        return subprocess.CompletedProcess(command, process.exitcode, *printed)

    def processes(self):
        """Those that are left. The system shows a fork's environment as its parent's."""
        found = []
        for note in self._folder.glob("pid *"):
            _, pid, created = note.name.split()
            with suppress(psutil.Error):
                process = psutil.Process(int(pid))
                if str(process.create_time()) == created and process.status() != "zombie":
                    found.append(process)
        return found


def _become(argv, env, streams, folder):
    Path(folder, f"pid {os.getpid()} {psutil.Process().create_time()}").touch()
    env = dict(env)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    tempfile.tempdir = None
    sys.argv = argv
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
        os.close(descriptor)
    sys.stdin = open(0, closefd=False)  # noqa: SIM115


def _opened(stdin, *outputs):
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
    return [os.open(stdin, os.O_RDONLY), *(os.open(path, flags, 0o600) for path in outputs)]


def _fork_indexers(listener):
    from termdeck.transcripts import indexer

    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        with listener.accept()[0] as client:
            if os.fork():
                continue
            try:
                streams = socket.recv_fds(client, 1, 3)[1]
                folder, argv, env = marshal.load(client.makefile("rb"))
                _become(argv, env, streams, folder)
                threading.Thread(target=_end_with, args=[client], daemon=True).start()
                client.send(bytes([indexer.main(argv[1:])]))
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(0)


def _end_with(client):
    with suppress(OSError):
        client.recv(1)
    os._exit(1)


def _command(command, env, cwd, streams, folder, address):
    from termdeck.cli import entry
    from termdeck.core import control
    from termdeck.core.paths import private_folder
    from termdeck.server import __main__ as server
    from termdeck.transcripts import follower

    def start_server(_command, log, env):
        private_folder(log.parent)
        if pid := os.fork():
            return pid
        os.setsid()
        _become(["termdeck.server"], env, _opened(os.devnull, log, log), folder)
        client = [sys.executable, "-IS", str(Path(__file__).with_name("warm_client.py")), address]
        follower.python_module = lambda *words: [*client, str(folder), *words]
        os._exit(server.main())

    gc.freeze()
    sys.stdin.close()
    _become(command, env, _opened(*streams), folder)
    os.closerange(3, 256)
    os.chdir(cwd)
    control.start_daemon = start_server
    sys.exit(entry.main())
