from termdeck.deck.deck import Deck
from termdeck.turns.usage import Usage


def start(deck: Deck) -> None:
    deck.part(Usage)
