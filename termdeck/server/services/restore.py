from termdeck.deck.deck import Deck
from termdeck.deck.log_homes import LogHomes
from termdeck.deck.restore.ages import Ages
from termdeck.deck.restore.environments import Environments
from termdeck.deck.restore.folders import ShellFolders
from termdeck.deck.restore.lineage import Lineage
from termdeck.watch.typed_agents import TypedAgents


def start(deck: Deck) -> None:
    for part in (Ages, Environments, ShellFolders, TypedAgents, Lineage, LogHomes):
        deck.part(part)
