"""What `server start --http` asked for. It outlasts a restart or a crash, and not a stop."""

import json
from typing import NamedTuple

from termdeck.core.paths import Paths, private_folder

OFF = "off"


class HttpFlag(NamedTuple):
    address: str
    """HOST:PORT, `off`, or empty for the config's."""
    folder: str
    """Where it was asked. A request's relative paths start here."""


def read_http_flag(paths: Paths) -> HttpFlag | None:
    try:
        return HttpFlag(*json.loads((paths.run / "http.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def write_http_flag(paths: Paths, wish: HttpFlag | None) -> None:
    path = private_folder(paths.run) / "http.json"
    if wish:
        path.write_text(json.dumps(wish))
    else:
        path.unlink(missing_ok=True)
