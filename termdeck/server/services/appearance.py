from termdeck.deck.deck import Deck
from termdeck.ui.appearance import Appearance


def start(deck: Deck) -> None:
    deck.part(Appearance)
