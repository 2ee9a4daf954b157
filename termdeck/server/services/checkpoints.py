from termdeck.deck.deck import Deck
from termdeck.turns.checkpoints.service import TurnCheckpoints


def start(deck: Deck) -> None:
    deck.part(TurnCheckpoints)
