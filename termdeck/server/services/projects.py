from termdeck.deck.deck import Deck
from termdeck.deck.projects import Projects


def start(deck: Deck) -> None:
    deck.part(Projects)
