"""Run the user's editor on this terminal."""

import subprocess
from pathlib import Path

from termdeck.core.errors import TermdeckError


def run_editor(path: Path) -> None:
    # Through a shell, since the variable may hold arguments. The file's name stays an argument.
    editor = ["sh", "-c", 'exec ${VISUAL:-${EDITOR:-vi}} "$1"', "sh", str(path)]
    if status := subprocess.run(editor, check=False).returncode:
        raise TermdeckError(f"the editor ended with exit {status}; check $EDITOR")
