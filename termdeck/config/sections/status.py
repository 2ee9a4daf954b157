from collections.abc import Mapping
from typing import ClassVar

from termdeck.config.own_commands import check_line, check_names
from termdeck.config.schema import ConfigProblems, required, setting, unknown
from termdeck.core.dataclass import dataclass

BUILT_IN_SEGMENTS = (
    "agents",
    "comments",
    "windows",
    "cost",
    "load",
    "clock",
    "host",
    "branch",
    "project",
)


@dataclass(frozen=True)
class SegmentCommand:
    """A segment that shows the last line that a command prints."""

    run: str = required("The command, for `/bin/sh`.", check=check_line)
    every: float = setting(
        15.0, "Seconds from the end of one run to the next.", least=0.1, most=86_400
    )
    timeout: float = setting(
        10.0,
        "Seconds after which the command is ended, with the processes that it started.",
        least=0.1,
        most=86_400,
    )


@dataclass(frozen=True)
class StatusSettings:
    """The status line, at the bottom right of the screen."""

    TABLE: ClassVar = "status"

    segments: tuple[str, ...] | None = setting(
        None,
        "What it shows, from left to right: "
        f"{', '.join(f'`{name}`' for name in BUILT_IN_SEGMENTS)}, or one of `commands`. "
        "By default `agents`, `comments`, `windows`, `cost`, and then all of `commands`.",
    )
    clock: str = setting("%H:%M", "The clock's format, as for `strftime`.")
    commands: Mapping[str, SegmentCommand] = setting({}, "Your own segments.", check=check_names)

    def __post_init__(self) -> None:
        valid, problems = (
            list(dict.fromkeys([*BUILT_IN_SEGMENTS, *self.commands])),
            ConfigProblems(),
        )
        for name in self.segments or ():
            with problems.at("status.segments"):
                if name not in valid and not problems.full:
                    raise unknown("segment", "", name, valid)
        problems.check()

    @property
    def shown(self) -> tuple[str, ...]:
        names = (
            ("agents", "comments", "windows", "cost", *self.commands)
            if self.segments is None
            else self.segments
        )
        return tuple(dict.fromkeys(names))


SECTION = StatusSettings
