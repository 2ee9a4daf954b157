import json
import os
import sys
from pathlib import Path

import pytest


class Engine:
    def __init__(self, folder):
        self.folder = folder
        (folder / "image").mkdir(parents=True)
        source = Path(__file__).with_name("engine.py").read_text()
        for name in ("docker", "podman"):
            (folder / name).write_text(f"#!{sys.executable} -IS\n{source}")
            (folder / name).chmod(0o755)

    def asked(self, verb):
        lines = (self.folder / "asked").read_text().splitlines()
        return [one for one in map(json.loads, lines) if one["verb"] == verb]


@pytest.fixture(autouse=True)
def engine(tmp_path, monkeypatch):
    """First on the PATH of every test here, so that none can reach the user's engine."""
    monkeypatch.setenv("PATH", f"{tmp_path / 'engine'}:{os.environ['PATH']}")
    return Engine(tmp_path / "engine")
