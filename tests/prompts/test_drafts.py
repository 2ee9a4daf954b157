import asyncio

from termdeck.config.settings import load_settings
from termdeck.deck.deck import Deck
from termdeck.prompts.drafts import ComposerDrafts
from termdeck.prompts.queue import HISTORY_LIMIT, PromptQueue
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS


async def new_deck(paths):
    deck = Deck(paths, open_database(paths.database, MIGRATIONS), load_settings(paths))
    deck.start(ComposerDrafts, PromptQueue)
    await deck.store.flush()
    await asyncio.sleep(0)
    return deck


def test_the_composers_draft_and_history_are_there_for_the_next_server(paths):
    draft = "two\n\tlines, 漢字  "

    async def story():
        deck = await new_deck(paths)
        queue = deck.part(PromptQueue)
        queue.add("api", "still waiting")
        for number in range(HISTORY_LIMIT + 5):
            queue.remove(queue.add("api", f"prompt {number}").id)
        deck.part(ComposerDrafts).set_composer("api", draft)
        deck.part(ComposerDrafts).set_composer("web", "sent")
        deck.part(ComposerDrafts).set_composer("web", "")
        await deck.cleanup.aclose()
        await deck.store.close()

        deck = await new_deck(paths)
        assert [deck.part(ComposerDrafts).composer(name) for name in ("api", "web")] == [draft, ""]
        history = deck.part(PromptQueue).history()
        assert (history[0], history[-1]) == (f"prompt {HISTORY_LIMIT + 4}", "still waiting")
        assert "prompt 0" not in history
        await deck.store.close()

    asyncio.run(story())
