from dataclasses import dataclass
from typing import ClassVar

from termdeck.config.schema import setting


@dataclass(frozen=True)
class TerminalSettings:
    """What a pane keeps and allows. Sizes apply to sessions started after a change."""

    TABLE: ClassVar = "terminal"

    scrollback: int = setting(10_000, "Lines kept above each screen.", least=0, most=1_000_000)
    log_megabytes: int = setting(
        64, "Disk for each session's raw output; the oldest goes first.", least=1, most=100_000
    )
    mouse: bool = setting(True, "Whether the deck takes the mouse. If not, your terminal has it.")
    clipboard: bool = setting(True, "Whether programs may set the clipboard. None may read it.")


SECTION = TerminalSettings
