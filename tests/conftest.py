import pytest
from hypothesis import HealthCheck, settings

from termdeck.core.paths import Paths

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def paths(tmp_path_factory, monkeypatch):
    """Each test gets its own XDG folders."""
    root = tmp_path_factory.mktemp("xdg")
    for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(root / kind.lower()))
    for name in ("XDG_RUNTIME_DIR", "TERMDECK_SESSION", "NO_COLOR", "TMUX"):
        monkeypatch.delenv(name, raising=False)
    return Paths()
