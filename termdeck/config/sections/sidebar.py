from dataclasses import dataclass
from typing import ClassVar

from termdeck.config.schema import setting


@dataclass(frozen=True)
class SidebarSettings:
    """The panels at the left of the screen."""

    TABLE: ClassVar = "sidebar"

    show: bool = setting(True, "Whether a client starts with the sidebar shown.")
    width: int = setting(
        0, "Its width in columns. 0 follows the terminal's width.", least=0, most=100
    )
    hide_below: int = setting(
        76, "On a terminal with fewer columns it shows only while it has the focus.", least=0
    )


SECTION = SidebarSettings
