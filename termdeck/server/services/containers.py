from termdeck.deck.containers.images import Images
from termdeck.deck.containers.removals import Removals
from termdeck.deck.deck import Deck


def start(deck: Deck) -> None:
    deck.part(Images)
    deck.part(Removals)
