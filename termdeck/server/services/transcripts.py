from termdeck.deck.deck import Deck
from termdeck.turns.transcripts.schedule import Schedule


def start(deck: Deck) -> None:
    deck.part(Schedule)
