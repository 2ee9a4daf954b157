import gc
import os
import signal
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from termdeck.core.paths import Paths
from tests.harness.agents import AGENT_SETTINGS
from tests.harness.fuzzing import FUZZ_SEED, examples
from tests.harness.machines import OtherMachine
from tests.harness.product import Product
from tests.harness.warm import Forks, Parent

settings.register_profile(
    "seeded",
    derandomize=not FUZZ_SEED,
    database=None,
    deadline=None,
    max_examples=examples(40),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--cold", action="store_true", help="start every process afresh")


def pytest_configure():
    """A script's background job ignores Ctrl+C, and the programs under test would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("agents"):
            item.add_marker(pytest.mark.timeout(600))


def pytest_collection_finish():
    """Or the collector would walk over all that is imported, again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def warm_parent(request):
    # Not under pytest's folder, whose path may be too long for a socket.
    with tempfile.TemporaryDirectory() as folder:
        yield None if request.config.getoption("--cold") else Parent(Path(folder))


@pytest.fixture
def forks(warm_parent, request, tmp_path_factory):
    cold = request.node.get_closest_marker("cold")
    return (
        Forks(warm_parent, tmp_path_factory.mktemp("forks")) if warm_parent and not cold else None
    )


@pytest.fixture(autouse=True)
def paths(tmp_path_factory, monkeypatch):
    """Each test gets its own XDG folders."""
    root = tmp_path_factory.mktemp("xdg")
    for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(root / kind.lower()))
    for name in ("XDG_RUNTIME_DIR", "TERMDECK_SESSION", "NO_COLOR", "TMUX", "COLUMNS", "LINES"):
        monkeypatch.delenv(name, raising=False)
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):  # Or a test would reach the real desktop.
        monkeypatch.delenv(name, raising=False)
    return Paths()


@pytest.fixture
def kept_agent_settings():
    """An agent saves a choice, such as its model, in the home that a rig's tests share."""
    files = [Path.home() / name for name in AGENT_SETTINGS if "MOCK_MODEL_URL" in os.environ]
    before = {file: file.read_bytes() for file in files if file.exists()}
    yield
    for file in files:
        if file in before:
            file.write_bytes(before[file])
        else:
            file.unlink(missing_ok=True)


@pytest.fixture
def termdeck(kept_agent_settings, paths, tmp_path, monkeypatch, forks):
    """The real product, in an empty folder. A fault in its log fails the test."""
    for name, value in {"SHELL": "/bin/sh", "PS1": "$ ", "TERM": "xterm-256color"}.items():
        monkeypatch.setenv(name, value)
    for name in ("ENV", "SSH_AUTH_SOCK"):
        monkeypatch.delenv(name, raising=False)
    if "MOCK_MODEL_URL" not in os.environ:
        # Outside the rig, whose home is a throwaway already, keep off the user's conversations.
        monkeypatch.setenv("HOME", str(paths.data.parent.parent))
        for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
            monkeypatch.delenv(name, raising=False)
    folder = tmp_path / "shop"
    folder.mkdir()
    product = Product(paths, folder, forks)
    yield product
    product.clean_up()
    assert "Traceback" not in product.log()


@pytest.fixture
def new_machine(termdeck, tmp_path_factory, forks):
    """Makes another machine, which is not linked yet."""
    made = []

    def make(name, delay=0):
        own_forks = forks and Forks(forks.parent, tmp_path_factory.mktemp("forks"))
        made.append(OtherMachine(name, tmp_path_factory.mktemp(name), own_forks, delay))
        return made[-1]

    yield make
    termdeck.clean_up()  # Or it would start their servers again.
    for machine in made:
        machine.clean_up()
        assert "Traceback" not in machine.log()


@pytest.fixture
def lab(termdeck, new_machine):
    """Another machine, which `termdeck` has a link to."""
    return new_machine("lab").add_to(termdeck)
