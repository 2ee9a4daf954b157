from typing import ClassVar, Literal

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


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
    copy_keys: Literal["vi", "emacs"] = setting("vi", "Whose keys work in copy mode.")
    copy_command: str = setting(
        "", "A shell line that also gets each copy from copy mode or the mouse, as its input."
    )
    outer_title: bool = setting(True, "Whether your terminal's title says how many requests wait.")


SECTION = TerminalSettings
