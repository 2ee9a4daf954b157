"""Build the last release and this checkout, and fetch what they need. The rig has no network."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

LAST_VERSION = "0.1.0"
LAST_COMMIT = "fc73ac9237509f29fd4a9048d89d736a9727fb69"
CHECKOUT = Path(__file__).parents[2]
WHEELS = CHECKOUT / "dist" / "upgrade"


def has_last_release():
    """A shallow clone lacks it, and so does a copy with no `.git`."""
    asked = ["git", "cat-file", "-e", f"{LAST_COMMIT}^{{commit}}"]
    return subprocess.run(asked, cwd=CHECKOUT, capture_output=True).returncode == 0


def build():
    shutil.rmtree(WHEELS, ignore_errors=True)
    with tempfile.TemporaryDirectory() as last:
        archive = subprocess.check_output(["git", "archive", LAST_COMMIT], cwd=CHECKOUT)
        subprocess.run(["tar", "-x", "-C", last], input=archive, check=True)
        pip = [sys.executable, "-m", "pip", "wheel", "-q", "--disable-pip-version-check"]
        for source in (last, CHECKOUT):
            subprocess.run([*pip, "--wheel-dir", WHEELS, source], check=True)


if __name__ == "__main__" and has_last_release():
    build()
