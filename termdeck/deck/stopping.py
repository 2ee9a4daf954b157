"""How a command asks the server to end."""

from dataclasses import dataclass


@dataclass(frozen=True)
class StopAsked:
    restart: bool = False
    with_keeper: bool = False
