"""A sample holds absolute paths, as a user's data does, so it is opened where it was made."""

import fcntl
import os
import shutil
import sys
from unittest.mock import patch

import pytest

from termdeck.core.paths import Paths
from tests.harness.product import Product
from tests.harness.warm import interpreters_own
from tests.releases.sample import HOME, LAB


class LinkedProduct(Product):
    """The processes of the machine `lab` end along with its own."""

    def processes(self):
        with patch.dict(os.environ, XDG_DATA_HOME=str(LAB / ".local/share")):
            lab = Product(Paths(), LAB)
        return super().processes() + lab.processes()


@pytest.fixture
def termdeck(monkeypatch, forks):
    """The product, with the sample's place as its empty home."""
    if sys.platform != "linux":
        pytest.skip("the samples hold Linux's paths")
    kept = {"TERM": "xterm-256color", "SHELL": "/bin/sh", "PS1": "$ "}
    kept |= {"HOME": str(HOME), "PATH": os.defpath, "XDG_DATA_HOME": str(HOME / ".local/share")}
    for name in os.environ.keys() - interpreters_own(os.environ):
        monkeypatch.delenv(name)
    for name, value in kept.items():
        monkeypatch.setenv(name, value)
    lock = os.open(HOME.parent, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    product = LinkedProduct(Paths(), HOME / "shop", forks)
    product.clean_up()
    shutil.rmtree(HOME, ignore_errors=True)
    HOME.mkdir(mode=0o700)
    yield product
    product.clean_up()
    log = product.log()
    shutil.rmtree(HOME)
    os.close(lock)
    assert "Traceback" not in log
