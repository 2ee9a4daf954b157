from termdeck.deck.deck import Deck
from termdeck.inbox.notifications import Notifications
from termdeck.inbox.policy.enforcer import Enforcer


def start(deck: Deck) -> None:
    deck.part(Enforcer)
    deck.part(Notifications)
