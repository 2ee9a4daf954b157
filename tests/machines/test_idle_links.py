import asyncio
import shlex
from contextlib import closing

import pytest

from termdeck.config.settings import load_settings
from termdeck.core.machine import Machine
from termdeck.deck.deck import Deck
from termdeck.machines import link as links
from termdeck.machines.messages import Call, Caller
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from tests.harness.machines import OtherMachine
from tests.harness.product import PROGRAM
from tests.harness.waiting import PATIENCE


@pytest.mark.slow
def test_a_link_that_waits_its_turn_is_checked_when_it_is_used(termdeck, tmp_path, monkeypatch):
    paths = termdeck.paths
    monkeypatch.setattr(links, "PING_SECONDS", 0.1)
    monkeypatch.setattr(links, "_LONGEST_PING_SECONDS", 10 * PATIENCE)
    lab = OtherMachine("lab", tmp_path / "lab")

    async def becomes(link, state):
        async with asyncio.timeout(PATIENCE):
            while link.state is not state:
                await asyncio.sleep(0.01)

    async def story(deck):
        machine = Machine("lab", via=tuple(shlex.split(lab.via)), program=PROGRAM)
        link = links.Link(deck, machine, lambda: None, range(1_000_000))
        children, start = [], link.transport.start

        async def noted_start(words):
            children.append(await start(words))
            return children[-1]

        link.transport.start = noted_start
        try:
            await becomes(link, links.LinkState.UP)
            await asyncio.sleep(5 * links.PING_SECONDS)
            assert lab.traffic("up").count(b"ping") <= 2
            lab.freeze()
            link.open(Call("ls", {}, Caller()))
            await becomes(link, links.LinkState.SLOW)
        finally:
            lab.thaw()
            await link.close()
            await asyncio.gather(*(child.communicate() for child in children))

    try:
        lab.run("server", "start")
        with closing(open_database(paths.database, MIGRATIONS)) as database:
            asyncio.run(story(Deck(paths, database, load_settings(paths))))
    finally:
        lab.clean_up()
