from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class RestoreSettings:
    """What comes back after a reboot or a close, and with which environment."""

    TABLE: ClassVar = "restore"

    agents: bool = setting(
        True,
        "Resume agents automatically after a reboot. If false, each waits for Enter in its pane.",
    )
    closed_sessions: int = setting(
        1000,
        "How many closed sessions are kept so that you can resume them. The oldest is "
        "removed first.",
        least=1,
    )
    login_seconds: float = setting(
        5.0,
        "How long termdeck waits for your login shell when it reads your environment. 0"
        " skips that step.",
        least=0,
    )
    secret_variables: tuple[str, ...] = setting(
        (),
        "Further environment variables that are never written to disk. `*` matches any "
        "part of a name.",
    )
    plain_variables: tuple[str, ...] = setting(
        (), "Environment variables that are stored although they look like secrets."
    )


SECTION = RestoreSettings
