"""The API's two bearer tokens. Each is a file that only the user can read. It blocks."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths, private_folder

_SHORTEST = 32


def token(paths: Paths, read_only: bool, rotate: bool = False) -> str:
    """Read a token. It is made on first use, and made anew with `rotate`."""
    path = paths.data / "api" / ("read-only-token" if read_only else "token")
    try:
        if rotate or not path.exists():
            _write(path, replace=rotate)
        found = path.read_text(errors="replace").strip()
    except OSError as error:
        raise TermdeckError(f"cannot use {path}: {error.strerror}") from error
    if len(found) < _SHORTEST:
        option = " --read-only" if read_only else ""
        raise TermdeckError(f"{path} holds no token; run `termdeck server token{option} --rotate`")
    return found


def _write(path: Path, replace: bool) -> None:
    descriptor, draft = tempfile.mkstemp(dir=private_folder(path.parent))
    try:
        with open(descriptor, "w") as file:
            file.write(secrets.token_hex(32) + "\n")
        # Of two processes that each make the first, one wins and both read that.
        with suppress(FileExistsError):
            (os.replace if replace else os.link)(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
