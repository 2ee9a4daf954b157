"""Watch every program's state and requests."""

from termdeck.deck.deck import Deck
from termdeck.deck.watch.suspension import Suspensions
from termdeck.deck.watch.watches import Watches


def start(deck: Deck) -> None:
    deck.part(Watches)
    deck.part(Suspensions)
