"""How a module in `features/` adds to the deck. Import views where they are opened."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import field
from typing import NamedTuple

from termdeck.core.dataclass import dataclass
from termdeck.core.discovery import modules_of
from termdeck.ui.client import Client
from termdeck.ui.panel import Panel
from termdeck.ui.text.spans import Line

Action = Callable[[Client], object]


class StatusFigure(NamedTuple):
    line: Line
    short: Line | None = None
    """What stands for it where there is little room."""
    vital: bool = False
    """It is never left out for lack of room, so it needs a short form."""


Segment = Callable[[Client], Sequence[StatusFigure]]


@dataclass(frozen=True)
class Feature:
    actions: Mapping[str, Action] = field(default_factory=dict)
    """By their names in the keymap's `deck`, `empty` and `ended` modes.

    They are done on the machine of the focused pane; `visits/` says how.
    """
    panels: Sequence[Callable[[Client], Panel]] = ()
    segments: Mapping[str, Segment] = field(default_factory=dict)
    """For the status line, by their names in `status.segments`."""
    attached: Action | None = None
    """Called once for each new client."""
    local_actions: Mapping[str, Action] = field(default_factory=dict)
    """Like `actions`, but always done here. They must not use the folder of a remote pane."""
    errands: Mapping[str, Callable[..., object]] = field(default_factory=dict)
    """Like `actions`, but with arguments and with no key. Another machine's `visit` names one."""


def all_features() -> list[Feature]:
    return [module.FEATURE for module in modules_of("termdeck.ui.features")]
