from termdeck.deck.deck import Deck
from termdeck.turns.usage import UsageMeter


def start(deck: Deck) -> None:
    deck.part(UsageMeter)
