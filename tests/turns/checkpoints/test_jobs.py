import asyncio

import pytest

from termdeck.config.settings import load_settings
from termdeck.deck.deck import Deck
from termdeck.turns.checkpoints.jobs import CheckpointJobs
from termdeck.turns.checkpoints.listings import CheckpointsChanged
from tests.checkpoints.trees import turn
from tests.turns.checkpoints.turning import history_of


@pytest.mark.slow
def test_pruning_keeps_what_the_settings_say(termdeck):
    termdeck.configure("[checkpoints]\nkeep_count = 2")
    history = history_of(termdeck)
    for text in "abc":
        turn(history, {"file": text}, prompt=text)

    async def prune():
        deck = Deck(termdeck.paths, history.database, load_settings(termdeck.paths))
        done = asyncio.Event()
        deck.events.listen(CheckpointsChanged, lambda _: done.set())
        CheckpointJobs(deck).prune()
        await done.wait()

    asyncio.run(prune())
    assert [each.label for each in history.checkpoints()] == ["c", "c"]
