"""The real product in throwaway folders, for a benchmark."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from termdeck.core.paths import Paths
from tests.harness.product import Product


@contextmanager
def scratch_product(keep=False, agents_home=None):
    """All that it started is ended after. Real agents need the rig's home as `agents_home`.

    This process keeps the environment for good, so that no late thread reaches the user's own deck.
    """
    home = Path(tempfile.mkdtemp(prefix="bench"))
    for name in ("TERMDECK_SESSION", "TMUX", "ENV", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        os.environ.pop(name, None)
    os.environ.update(
        HOME=agents_home or str(home), SHELL="/bin/sh", PS1="$ ", TERM="xterm-256color"
    )
    for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
        os.environ[f"XDG_{kind}_HOME"] = str(home / kind.lower())
    (folder := home / "shop").mkdir()
    os.chdir(folder)
    product = Product(Paths(), folder)
    try:
        yield product
    finally:
        product.clean_up()
        os.chdir("/")
        if not keep:
            shutil.rmtree(home)
