"""A tmux server with no session, on a socket that nothing else knows."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from termdeck.admin.tmux_import.syntax import Grammar, Statement
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line

_OLDEST_VERSION = (3, 2)
_PATIENCE_SECONDS = 10
# The second line ends it even if this process is killed.
_START = "set-option -s exit-empty off\nrun-shell -b -d 300 -C kill-server\n"
_PARSED = "termdeck-parsed"


class TmuxRefused(TermdeckError):
    """tmux's own words about a mistake."""


class PrivateTmux:
    def __init__(self, program: str, folder: Path, env: Mapping[str, str]) -> None:
        self._folder = folder
        socket = folder / "socket"
        self._command = [program, "-u", "-S", str(socket)]
        # Any `tmux` that a condition or a plugin runs finds this server, and not the user's.
        self.env = {name: value for name, value in env.items() if name != "TMUX_PANE"}
        self.env |= {"TMUX": f"{socket},0,0", "TMUX_TMPDIR": str(folder)}

    def start(self) -> None:
        version = self.ask("-V").strip()
        number = re.search(r"(\d+)\.(\d+)", version)
        if number and (int(number[1]), int(number[2])) < _OLDEST_VERSION:
            raise TermdeckError(f"the import needs tmux 3.2 or newer, and this is {version}")
        self.ask("-f", self._file(_START), "start-server")
        self.grammar = Grammar(self.ask("list-commands"))

    def ask(self, *words: str) -> str:
        status, output = self.run([*self._command, *words])
        if status:
            raise TmuxRefused(output.strip() or f"tmux ended with exit {status}")
        return output

    def run(self, command: Sequence[str]) -> tuple[int, str]:
        """A program's exit status and output. Its output is a file, which nothing can hold open."""
        with tempfile.TemporaryFile(dir=self._folder) as output:
            process = subprocess.Popen(
                command,
                env=self.env,
                cwd=self.env.get("HOME") if os.path.isdir(self.env.get("HOME", "")) else None,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            try:
                process.wait(_PATIENCE_SECONDS)
            except subprocess.TimeoutExpired:
                raise TmuxRefused(f"it took more than {_PATIENCE_SECONDS} seconds") from None
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
                    process.wait()
            output.seek(0)
            return process.returncode, output.read().decode(errors="replace")

    def parse(self, text: str) -> list[Statement]:
        """What `text` says, with its variables and `%if` worked out. None of it is run."""
        # This also proves that its braces match, so that it stays inside the block below.
        self._source(text, "-n")
        self._source(f"bind-key -T {_PARSED} a if-shell -F 0 {{ {text}\n\n}}\n")
        (binding,) = self.grammar.statements(self.ask("list-keys", "-T", _PARSED))
        self.ask("unbind-key", "-T", _PARSED, "a")
        return self.grammar.statements(binding.arguments[-1])

    def execute(self, statements: Sequence[Statement]) -> None:
        """A mistake in one of them does not stop the others."""
        self._source("".join(f"{one.text}\n" for one in statements))

    def _source(self, text: str, *flags: str) -> None:
        file = self._file(text)
        try:
            self.ask("source-file", *flags, file)
        except TmuxRefused as error:
            raise TmuxRefused(one_line(str(error).replace(f"{file}:", "line "), 400)) from error

    def _file(self, text: str) -> str:
        file = self._folder / "commands"
        file.write_text(text, errors="replace")
        return str(file)


@contextmanager
def private_tmux(env: Mapping[str, str]) -> Iterator[PrivateTmux]:
    if (program := shutil.which("tmux", path=env.get("PATH"))) is None:
        raise TermdeckError("tmux is not installed, and only it can read its configuration")
    # A socket's path is short, and `$TMPDIR` may not be.
    with tempfile.TemporaryDirectory(prefix="termdeck-tmux-", dir="/tmp") as folder:
        tmux = PrivateTmux(program, Path(folder), env)
        try:
            tmux.start()
            yield tmux
        finally:
            with suppress(TmuxRefused):
                tmux.ask("kill-server")
