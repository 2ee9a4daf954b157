from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class ApprovalSettings:
    """Who may approve a request."""

    TABLE: ClassVar = "approvals"

    from_agents: bool = setting(
        False, "Let a command that is run in an agent's pane approve other sessions' requests."
    )


SECTION = ApprovalSettings
