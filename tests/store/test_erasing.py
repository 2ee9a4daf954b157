import asyncio
import time

from termdeck.config.settings import load_settings
from termdeck.core.erasure import Erasure
from termdeck.core.signal import SignalKind
from termdeck.deck.deck import Deck
from termdeck.inbox.signals import Signals, new_signal
from termdeck.prompts.drafts import ComposerDrafts
from termdeck.prompts.queue import PromptQueue, PromptStatus
from termdeck.store.database import open_database
from termdeck.store.erasing import erase_words
from termdeck.store.migrations import MIGRATIONS
from termdeck.turns.event_log import EventLog


async def new_deck(paths):
    database = open_database(paths.database, MIGRATIONS)
    database.close()  # The store's thread opens a connection of its own.
    deck = Deck(paths, database, load_settings(paths))
    deck.start(EventLog, Signals, ComposerDrafts, PromptQueue)
    await deck.part(Signals).loaded
    await asyncio.sleep(0)
    return deck


def say(deck, session, word):
    deck.part(Signals).add(new_signal(session, SignalKind.FAILED, word))
    prompt = deck.part(PromptQueue).add(session, word)
    prompt.reply = word
    deck.part(PromptQueue).mark(prompt, PromptStatus.FINISHED)


def words(deck):
    prompts = deck.part(PromptQueue).having("api", *PromptStatus)
    held = [deck.part(Signals).recent(), deck.part(EventLog).recent, prompts]
    known = f"{held} {deck.part(PromptQueue).history()} {deck.part(ComposerDrafts).composer('api')}"
    return [word for word in ("earlier", "private", "elsewhere", "unsent") if word in known]


def test_an_erasure_takes_the_words_of_one_session_and_time_from_memory_and_disk(paths):
    async def story():
        deck = await new_deck(paths)
        say(deck, "api", "earlier")
        erasure = Erasure("api", since=time.time())
        say(deck, "api", "private")
        say(deck, "web", "elsewhere")
        deck.part(PromptQueue).add("api", "unsent")
        deck.part(ComposerDrafts).set_composer("api", "private")
        deck.events.emit(erasure)
        await deck.store.run(erase_words, erasure)
        assert words(deck) == ["earlier", "elsewhere", "unsent"]
        await deck.cleanup.aclose()
        await deck.store.close()

        deck = await new_deck(paths)
        assert words(deck) == ["earlier", "elsewhere", "unsent"]
        await deck.store.close()

    asyncio.run(story())
