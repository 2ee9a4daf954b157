from termdeck.deck.deck import Deck
from termdeck.deck.prompts.courier import Courier
from termdeck.deck.prompts.drafts import Drafts
from termdeck.deck.prompts.holds import Holds


def start(deck: Deck) -> None:
    deck.part(Drafts)
    deck.part(Courier)
    deck.part(Holds)
