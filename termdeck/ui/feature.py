"""How a module in `features/` adds to the deck. Import views where they are opened."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from termdeck.core.discovery import modules_of
from termdeck.ui.client import Client
from termdeck.ui.panel import Panel
from termdeck.ui.text.spans import Line

Action = Callable[[Client], object]


@dataclass(frozen=True)
class Feature:
    actions: Mapping[str, Action] = field(default_factory=dict)
    """By their names in the keymap's `deck`, `empty` and `ended` modes."""
    panels: Sequence[Callable[[Client], Panel]] = ()
    status: Callable[[Client], Sequence[tuple[int, Line]]] | None = None
    """Figures for the right of the hint bar, each with its place in the order."""
    attached: Action | None = None
    """Called once for each new client."""


def all_features() -> list[Feature]:
    return [module.FEATURE for module in modules_of("termdeck.ui.features")]
