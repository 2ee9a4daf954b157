from dataclasses import dataclass
from typing import ClassVar

from termdeck.config.schema import setting


@dataclass(frozen=True)
class RestoreSettings:
    """What comes back after a reboot, and with which environment."""

    TABLE: ClassVar = "restore"

    agents: bool = setting(True, "Whether agents resume by themselves, or wait for Enter.")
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
