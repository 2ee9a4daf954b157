import tempfile
from pathlib import Path

import pytest

from tests.plans.driver.running import Plans


@pytest.fixture
def plans(termdeck, monkeypatch):
    """In an empty folder."""
    monkeypatch.chdir(termdeck.folder)
    return Plans(termdeck)


@pytest.fixture
def repository(plans):
    plans.init()
    return plans


@pytest.fixture
def outside_tmp(termdeck):
    """Agents' sandboxes allow /tmp, so a hand-off there would prove nothing."""
    with tempfile.TemporaryDirectory(prefix="termdeck-", dir="/var/tmp") as folder:
        yield Path(folder)
        termdeck.clean_up()
