"""Show long text a page at a time."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress


def page(lines: Iterable[str]) -> None:
    """Through $PAGER, else less, else straight out. Lines are made only as they are read."""
    command = _pager(os.environ)
    if command is None:
        sys.stdout.writelines(f"{line}\n" for line in lines)
        return
    sys.stdout.flush()
    # As git has it: keep the colours, and do not page what fits on one screen.
    env = {"LESS": "FRX", "LESSCHARSET": "utf-8", **os.environ}
    pager = subprocess.Popen(command, shell=True, stdin=subprocess.PIPE, env=env)
    assert pager.stdin
    # Ignore Ctrl+C: if termdeck exited first, the pager and the shell would share the terminal.
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        with suppress(BrokenPipeError), pager.stdin:
            pager.stdin.writelines(f"{line}\n".encode() for line in lines)
    finally:
        pager.wait()
        signal.signal(signal.SIGINT, before)


def _pager(env: Mapping[str, str]) -> str | None:
    """The pager's command: none if $PAGER is empty, and less if $PAGER is not installed."""
    command = env.get("PAGER", "less").strip()
    if not command:
        return None
    with suppress(ValueError):
        program = os.path.expanduser(shlex.split(command)[0])
        if os.path.basename(program) != "less" and ("=" in program or shutil.which(program)):
            return command
        if shutil.which(program):
            return f"{command} -R"
    return "less -R" if shutil.which("less") else None
