from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class RestoreSettings:
    """What comes back after a reboot or a close, and with which environment."""

    TABLE: ClassVar = "restore"

    agents: bool = setting(True, "Whether agents resume by themselves, or wait for Enter.")
    closed_sessions: int = setting(
        1000, "How many closed sessions are kept to be resumed; the oldest goes first.", least=1
    )
    login_seconds: float = setting(
        5.0, "How long your login shell may take to give its environment. 0 skips it.", least=0
    )
    secret_variables: tuple[str, ...] = setting(
        (), "Further variables never to write to disk. `*` matches any part of a name."
    )
    plain_variables: tuple[str, ...] = setting(
        (), "Variables that look like secrets, but are none and should be stored."
    )


SECTION = RestoreSettings
