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

    enabled: bool = setting(False, "Serve the API whenever the server runs.")
    address: str = setting(
        str(Address()),
        "The HOST:PORT to listen on. An address other than loopback needs `certificate`.",
        check=Address.parse,
    )
    read_only: bool = setting(False, "Refuse every change, whatever the token.")
    certificate: str = setting("", "A PEM certificate chain, to serve TLS.", check=_file)
    key: str = setting(
        "", "The certificate's private key, if that is in a file of its own.", check=_file
    )
    hosts: tuple[str, ...] = setting((), "Further names by which clients may call this machine.")
    origins: tuple[str, ...] = setting(
        (), "The origins of the web pages that may call the API.", check=_origins
    )
    max_connections: int = setting(
        128, "The most connections at once, including WebSockets.", least=1, most=400
    )
    max_sessions: int = setting(
        64, "The API refuses to start a session while this many are running.", least=1
    )


SECTION = HttpSettings
