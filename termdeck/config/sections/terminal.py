from typing import ClassVar, Literal

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class TerminalSettings:
    """What a pane keeps and allows. Sizes apply to sessions started after a change."""

    TABLE: ClassVar = "terminal"

    scrollback: int = setting(
        10_000, "The lines of scrollback that each pane keeps.", least=0, most=1_000_000
    )
    log_megabytes: int = setting(
        64,
        "The disk space for each session's raw output. The oldest output is removed first.",
        least=1,
        most=100_000,
    )
    mouse: bool = setting(
        True, "Let termdeck handle the mouse. If false, your terminal handles it."
    )
    clipboard: bool = setting(True, "Let programs write to the clipboard. No program can read it.")
    copy_keys: Literal["vi", "emacs"] = setting("vi", "The style of keys in copy mode.")
    copy_command: str = setting(
        "", "A shell command that also gets everything that you copy, on its standard input."
    )
    outer_title: bool = setting(True, "Whether your terminal's title says how many requests wait.")


SECTION = TerminalSettings
