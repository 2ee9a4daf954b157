from termdeck.deck.deck import Deck
from termdeck.deck.usage import Usage


def start(deck: Deck) -> None:
    deck.part(Usage)
