from typing import ClassVar, Literal, get_args

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass

RAIL_BELOW = 100
WIDEST = 100

PanelName = Literal["signals", "sessions", "machines", "runs", "transcripts", "checkpoints"]
PANELS: tuple[PanelName, ...] = get_args(PanelName)


@dataclass(frozen=True)
class SidebarSettings:
    """The panels at the left of the screen."""

    TABLE: ClassVar = "sidebar"

    show: bool = setting(True, "Whether a client starts with the sidebar shown.")
    panels: tuple[PanelName, ...] = setting(PANELS, "The panels that are on, from the top.")
    width: int = setting(
        0, "Its width in columns. 0 follows the terminal's width.", least=0, most=WIDEST
    )
    rail: bool = setting(False, f"Whether it is a narrow rail below {RAIL_BELOW} columns.")
    hide_below: int = setting(
        76,
        "On a terminal with fewer columns than this, the sidebar is shown only while it"
        " has the focus.",
        least=0,
    )


SECTION = SidebarSettings
