import io
import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass

import pytest

from termdeck.cli.entry import main
from termdeck.config.sections.ralph import PROVIDERS
from tests.ralph.scripted import Scripted


@pytest.fixture(autouse=True)
def model(paths, monkeypatch):
    """Every address that ralph knows leads to the scripted server, and no real key is in reach."""
    for name in [*os.environ]:
        if re.match(r"(?i)RALPH_|OPENAI_|ANTHROPIC_|DEEPSEEK_|BRAVE_|SERP_|\w+_PROXY$", name):
            monkeypatch.delenv(name)
    server = Scripted()
    monkeypatch.setenv("HOME", str(paths.data.parent.parent))
    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}")
    monkeypatch.setenv("RALPH_DEFAULT_PROVIDER", "openai")
    for name in PROVIDERS:
        monkeypatch.setenv(f"{name.upper()}_BASE_URL", server.url)
    own = paths.data.parent.parent / ".ralph"
    own.mkdir()
    # With no certificate to load, a client is made in a tenth of the time.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(own))
    urls = f'brave_url = "{server.url}/brave"\nserp_url = "{server.url}/serp"\n'
    (own / "config.toml").write_text(f"[search]\n{urls}")
    yield server
    server.shutdown()
    server.server_close()
    assert server.refused == []


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


class Ralph:
    """Runs the command line in this process, with no terminal."""

    def __init__(self, folder, capsys, monkeypatch):
        self.folder, self._capsys, self._monkeypatch = folder, capsys, monkeypatch

    def __call__(self, *words, status=0, input=""):
        self._monkeypatch.setattr(sys, "argv", ["termdeck", "ralph", *map(str, words)])
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(input.encode())))
        finished = Finished(main(), *self._capsys.readouterr())
        assert finished.status == status, finished
        return finished

    def json(self, *words):
        return json.loads(self(*words, "--json").out)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def read(self, name):
        return (self.folder / name).read_text()

    def configure(self, text):
        with open(os.path.expanduser("~/.ralph/config.toml"), "a") as file:
            file.write(text + "\n")

    def git(self, *words):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        subprocess.run(["git", *identity, *words], cwd=self.folder, check=True, capture_output=True)


@pytest.fixture
def careful_ralph(tmp_path, capsys, monkeypatch):
    """It takes its checkpoints."""
    folder = tmp_path / "work"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return Ralph(folder, capsys, monkeypatch)


@pytest.fixture
def ralph(careful_ralph, mocker):
    """It takes no checkpoints, each of which starts a process."""
    stand_in = mocker.patch("termdeck.ralph.agent.Checkpointer")
    stand_in.return_value.turn.return_value.__exit__.return_value = False
    return careful_ralph
