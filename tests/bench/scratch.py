"""The real product in throwaway folders, for a benchmark."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

from termdeck.core.paths import Paths
from tests.harness.product import Product


@contextmanager
def scratch_product(keep=False):
    """This process takes on its environment and folder. All that it started is ended after."""
    before, origin = dict(os.environ), os.getcwd()
    scratch = tempfile.TemporaryDirectory(prefix="bench") if not keep else None
    home = Path(scratch.name if scratch else tempfile.mkdtemp(prefix="bench"))
    for name in ("TERMDECK_SESSION", "TMUX", "ENV", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        os.environ.pop(name, None)
    os.environ.update(HOME=str(home), SHELL="/bin/sh", PS1="$ ", TERM="xterm-256color")
    for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
        os.environ[f"XDG_{kind}_HOME"] = str(home / kind.lower())
    (folder := home / "shop").mkdir()
    os.chdir(folder)
    product = Product(Paths(), folder)
    try:
        yield product
    finally:
        product.clean_up()
        os.chdir(origin)
        os.environ.clear()
        os.environ.update(before)
        if scratch:
            scratch.cleanup()
