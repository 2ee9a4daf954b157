import pytest

from termdeck.transcripts.index import Transcripts
from tests.agents.logs.homes import Home


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Indexer processes see it too."""
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    return Home(tmp_path)


@pytest.fixture
def transcripts(paths, home):
    opened = Transcripts(paths, home.env)
    yield opened
    opened.close()
