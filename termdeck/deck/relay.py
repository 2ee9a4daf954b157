"""What the deck may ask of a session on another machine. `termdeck/machines/` provides it."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from termdeck.core.dataclass import dataclass
from termdeck.terminal.events import UserInput


@dataclass(frozen=True)
class Foreground:
    """What another machine says that one of its sessions is doing right now."""

    folder: str = ""
    busy: str = ""
    runs: bool = False
    """One of the programs that were asked about has its terminal."""


class Relay(Protocol):
    """The way to a session of another machine."""

    @property
    def refusal(self) -> str:
        """Why nothing reaches it now; empty while its link is up."""

    @property
    def round_trip(self) -> float: ...

    def enter(self, inputs: Iterable[UserInput], shared: bool = False) -> None:
        """`shared` ones were typed in another pane of a synchronized tab."""

    def tell(self, data: bytes) -> None: ...

    def resize(self, columns: int, lines: int) -> None: ...

    def see(self) -> None: ...

    def focus(self, gained: bool) -> None: ...

    def lacks(self, lines: range) -> bool:
        """Whether any of these lines of its scrollback has yet to arrive. Asking fetches them."""

    async def foreground(self, programs: Sequence[str] = ()) -> Foreground: ...
