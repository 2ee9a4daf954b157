"""Where the API listens."""

import re
from typing import NamedTuple

from termdeck.core.errors import UsageError
from termdeck.core.text import one_line

_WRITTEN = re.compile(r"(?:(?:\[([0-9a-f:.]+)\]|([a-z0-9][a-z0-9.-]*))?:)?(\d{1,5})")


class Address(NamedTuple):
    host: str = "127.0.0.1"
    port: int = 7878

    @classmethod
    def parse(cls, text: str) -> "Address":
        match = _WRITTEN.fullmatch(text.strip().lower())
        if not match or int(match[3]) > 65535:
            raise UsageError(f"`{one_line(text, 60)}` is no address; write it like {cls()}")
        return cls(match[1] or match[2] or cls().host, int(match[3]))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def is_loopback(host: str) -> bool:
    import ipaddress

    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
