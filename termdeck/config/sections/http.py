import re
from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.address import Address
from termdeck.core.dataclass import dataclass


def _origins(origins: tuple[str, ...]) -> None:
    if not all(re.fullmatch(r"(?i)[a-z][a-z0-9+.-]*://[^/*\s]+/?", one) for one in origins):
        raise ValueError("give a scheme and a host, such as http://localhost:3000")


def _file(path: str) -> None:
    if path and not path.startswith(("/", "~")):
        raise ValueError("give the whole path, starting with / or ~")


@dataclass(frozen=True)
class HttpSettings:
    """The HTTP and WebSocket API."""

    TABLE: ClassVar = "http"

    enabled: bool = setting(False, "Serve it whenever the server runs.")
    address: str = setting(
        str(Address()), "HOST:PORT. Beyond loopback it needs `certificate`.", check=Address.parse
    )
    read_only: bool = setting(False, "Refuse every change, whatever the token.")
    certificate: str = setting("", "A PEM certificate chain, to serve TLS.", check=_file)
    key: str = setting("", "Its private key, if that is in a file of its own.", check=_file)
    hosts: tuple[str, ...] = setting((), "Further names by which clients may call this machine.")
    origins: tuple[str, ...] = setting((), "Web pages that may call it.", check=_origins)
    max_connections: int = setting(128, "Connections at once, with WebSockets.", least=1, most=400)
    max_sessions: int = setting(64, "It starts no session while this many run.", least=1)


SECTION = HttpSettings
