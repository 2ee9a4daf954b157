from termdeck.deck.deck import Deck
from termdeck.deck.upkeep.daily import Daily


def start(deck: Deck) -> None:
    deck.part(Daily)
