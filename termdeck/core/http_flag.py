"""What `server start --http` asked for. It is kept through a restart or crash, but not a stop."""

import json
from typing import NamedTuple

from termdeck.core.paths import Paths, private_folder

OFF = "off"


class HttpFlag(NamedTuple):
    address: str
    """HOST:PORT, `off`, or empty for the config's."""
    folder: str
    """Where the command was run. An HTTP request's relative paths start here."""


def read_http_flag(paths: Paths) -> HttpFlag | None:
    try:
        return HttpFlag(*json.loads((paths.run / "http.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def write_http_flag(paths: Paths, flag: HttpFlag | None) -> None:
    path = private_folder(paths.run) / "http.json"
    if flag:
        path.write_text(json.dumps(flag))
    else:
        path.unlink(missing_ok=True)
