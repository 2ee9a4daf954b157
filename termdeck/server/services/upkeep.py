from termdeck.admin.upkeep.daily import Daily
from termdeck.deck.deck import Deck


def start(deck: Deck) -> None:
    deck.part(Daily)
