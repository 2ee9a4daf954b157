"""What the user's terminal sends."""

from dataclasses import field
from typing import Literal

from termdeck.core.dataclass import dataclass

MouseAction = Literal["press", "release", "drag", "move", "scroll"]
ColourSlot = Literal["foreground", "background", "cursor"] | int


@dataclass(frozen=True)
class Key:
    """A key by its canonical name. `text` is what it types, if anything."""

    name: str
    text: str = ""
    keypad: bool = field(default=False, compare=False)
    # The same key without Shift, when the terminal told: "5" for "%".
    unshifted: str = field(default="", compare=False)


@dataclass(frozen=True)
class Mouse:
    """Buttons: 0 none, 1 left, 2 middle, 3 right, 4 and 5 wheel up and down, 6 and 7 sideways."""

    action: MouseAction
    button: int
    x: int
    y: int
    modifiers: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Paste:
    """A whole paste. One past `input.PASTE_LIMIT` comes empty, and `refused`."""

    data: bytes
    refused: bool = False


@dataclass(frozen=True)
class Focus:
    """The terminal's window gained or lost the focus."""

    gained: bool


@dataclass(frozen=True)
class ColourReport:
    """An answer to `outer.QUERIES`."""

    slot: ColourSlot
    rgb: tuple[int, int, int]


InputEvent = Key | Mouse | Paste | Focus | ColourReport
UserInput = Key | Paste | bytes
"""What is typed into a program. Bytes have been encoded already."""
