"""What commands can know and ask of the API, which lives in a layer above them."""

from collections.abc import Awaitable, Callable

from termdeck.core.http_flag import HttpFlag
from termdeck.deck.deck import Deck


class Api:
    serve: Callable[[HttpFlag], Awaitable[None]]
    take_tokens: Callable[[], Awaitable[None]]
    """The server fills both in as it starts."""

    def __init__(self, deck: Deck) -> None:
        self.url: str | None = None
        self.problem: str | None = None
        """Why it does not serve as it was asked to."""
