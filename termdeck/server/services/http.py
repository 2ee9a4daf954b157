from termdeck.deck.deck import Deck
from termdeck.server.http.switch import Switch


def start(deck: Deck) -> None:
    deck.part(Switch)
