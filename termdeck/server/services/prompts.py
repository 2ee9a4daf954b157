from termdeck.deck.deck import Deck
from termdeck.prompts.courier import Courier
from termdeck.prompts.drafts import Drafts
from termdeck.prompts.holds import Holds


def start(deck: Deck) -> None:
    deck.part(Drafts)
    deck.part(Courier)
    deck.part(Holds)
