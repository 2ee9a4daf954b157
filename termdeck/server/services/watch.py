"""Watch every program's state and requests."""

from termdeck.deck.deck import Deck
from termdeck.watch.suspension import Suspensions
from termdeck.watch.watches import Watches


def start(deck: Deck) -> None:
    deck.part(Watches)
    deck.part(Suspensions)
