import tempfile
from pathlib import Path

import pytest

from termdeck.core.paths import Paths
from tests.harness.product import Product
from tests.plans.driver.running import Plans


@pytest.fixture
def repository(termdeck, monkeypatch):
    """In a new repository, with a server of its own to configure, count or kill."""
    monkeypatch.chdir(termdeck.folder)
    plans = Plans(termdeck)
    plans.init()
    return plans


@pytest.fixture(scope="session")
def shared_home(tmp_path_factory):
    home, used = tmp_path_factory.mktemp("shared"), []
    yield home, used
    for product in used[-1:]:
        product.clean_up()


@pytest.fixture
def plans(shared_home, paths, tmp_path, monkeypatch):
    """In an empty folder, on a server that other tests use too: starting one costs more."""
    home, used = shared_home
    monkeypatch.setenv("HOME", str(home))
    for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    (tmp_path / "shop").mkdir()
    monkeypatch.chdir(tmp_path / "shop")
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "ENV"):
        monkeypatch.delenv(name, raising=False)
    used.append(product := Product(Paths(), tmp_path / "shop"))
    logged = len(product.log())
    yield Plans(product)
    if product.paths.config_file.exists():
        product.paths.config_file.unlink()
        product.call("server reload")
    assert "Traceback" not in product.log()[logged:]


@pytest.fixture
def outside_tmp(termdeck):
    """Agents' sandboxes allow /tmp, so a hand-off there would prove nothing."""
    with tempfile.TemporaryDirectory(prefix="termdeck-", dir="/var/tmp") as folder:
        yield Path(folder)
        termdeck.clean_up()
