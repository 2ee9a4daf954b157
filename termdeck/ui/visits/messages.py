"""What the two ends of a visit say. Fields are only ever added, and unknown ones are ignored."""

from dataclasses import field
from typing import Annotated, Any, Literal

import msgspec

from termdeck.config.keymap import Keymap, default_modes
from termdeck.config.themes import Theme
from termdeck.core.dataclass import dataclass
from termdeck.machines.messages import Count, Id, NewPane, Side
from termdeck.terminal.colours import Depth, Rgb
from termdeck.terminal.events import Key, Mouse

COMMAND = "machine visit"

LayerName = Literal["views", "pane"]

_Words = Annotated[str, msgspec.Meta(max_length=200)]
_Names = Annotated[tuple[_Words, ...], msgspec.Meta(max_length=300)]
_Offset = Annotated[int, msgspec.Meta(ge=0, le=2000)]


@dataclass(frozen=True)
class KeysAndColours:
    """The visitor's keys and colours. No other setting is sent."""

    prefixes: tuple[str, ...]
    direct: dict[str, str]
    rebound: dict[str, dict[str, tuple[str, ...]]]
    """By mode and action, the keys that are not the default ones."""
    theme: Theme
    depth: Depth
    foreground: Rgb | None
    background: Rgb | None
    palette: list[tuple[int, Rgb]]


def rebound_in(keymap: Keymap) -> dict[str, dict[str, tuple[str, ...]]]:
    rebound: dict[str, dict[str, tuple[str, ...]]] = {}
    for name, mode in default_modes().items():
        for binding in mode.bindings:
            if (keys := keymap.keys(name, binding.action)) != binding.keys:
                rebound.setdefault(name, {})[binding.action] = keys
    return rebound


@dataclass(frozen=True)
class Errand:
    action: str
    arguments: dict[str, Any]
    session: str | None
    preferred: KeysAndColours


@dataclass(frozen=True)
class VisitInput:
    errand: Errand | None = None
    """It comes in a visit's first message. A call that begins without one resumes after a drop."""
    layer: LayerName = "views"
    size: tuple[Side, Side] | None = None
    drawn: Count = 0
    key: Key | None = None
    paste: bytes | None = None
    mouse: Mouse | None = None
    clicks: Count = 0
    """With 2 or 3, `mouse` has been sent already, and was that press of a quick series."""
    action: str = ""
    """As if a key that is bound to this had been pressed."""
    close: bool = False
    leave: bool = False
    late: bool = False

    @property
    def is_the_users(self) -> bool:
        return bool(self.key or self.mouse or self.action or self.paste is not None)


@dataclass(frozen=True)
class LayerState:
    """What a `ScreenPart` says of itself, for the one that is on top."""

    hints: Annotated[tuple[tuple[_Words, _Words], ...], msgspec.Meta(max_length=100)] = ()
    help_hint: tuple[_Words, _Words] | None = None
    modes: _Names = ()
    actions: _Names = ()
    """The actions of its modes that do something now."""
    takes_text: bool = False
    follows_mouse: bool = False
    dims_behind: bool = False


@dataclass(frozen=True)
class GuestState:
    layers: dict[LayerName, LayerState] = field(default_factory=dict)
    busy: _Words = ""
    done: bool = False
    """It has no view left, and nothing under way that might open one."""


@dataclass(frozen=True)
class GuestNews:
    state: GuestState | None = None
    layer: LayerName = "views"
    frame: dict[str, Any] | None = None
    corner: tuple[_Offset, _Offset] = (0, 0)
    """Where the frame lies in its layer."""
    heard: bool = False
    """A key has arrived."""
    said: str = ""
    error: bool = False
    copied: str | None = None
    pane: NewPane | None = None
    focus: Id | None = None
