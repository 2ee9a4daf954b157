import pytest

from termdeck.checkpoints.history import CheckpointHistory
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    return home


@pytest.fixture
def root(tmp_path):
    root = tmp_path.resolve() / "work"
    root.mkdir()
    return root


@pytest.fixture
def database(paths):
    database = open_database(paths.database, MIGRATIONS)
    yield database
    database.close()


@pytest.fixture
def history(database, paths, root):
    return CheckpointHistory.of(database, paths, root)
