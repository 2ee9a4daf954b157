from termdeck.deck.deck import Deck
from termdeck.deck.notifications import Notifications
from termdeck.deck.policy.enforcer import Enforcer


def start(deck: Deck) -> None:
    deck.part(Enforcer)
    deck.part(Notifications)
