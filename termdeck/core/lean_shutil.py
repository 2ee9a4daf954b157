"""Import `shutil` without the compressors that it loads only to learn whether they exist.

They take 0.6 MB of a process that runs for weeks. termdeck makes no archive with `shutil`, and
`tarfile` finds them by itself.
"""

import importlib
import sys


def import_lean_shutil() -> None:
    hidden = [name for name in ("bz2", "lzma") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        importlib.import_module("shutil")
    finally:
        for name in hidden:
            del sys.modules[name]
