from termdeck.deck.checkpoints.service import TurnCheckpoints
from termdeck.deck.deck import Deck


def start(deck: Deck) -> None:
    deck.part(TurnCheckpoints)
