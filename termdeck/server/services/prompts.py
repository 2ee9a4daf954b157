from termdeck.deck.deck import Deck
from termdeck.deck.prompts.drafts import Drafts
from termdeck.deck.prompts.queue import PromptQueue


def start(deck: Deck) -> None:
    deck.part(Drafts)
    deck.part(PromptQueue)
