import asyncio
from contextlib import closing
from types import SimpleNamespace

import pytest

from termdeck.config.settings import load_settings
from termdeck.core.session import SessionRecord
from termdeck.deck.deck import Deck
from termdeck.deck.lifecycle import open_record
from termdeck.deck.session_events import Printed
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from termdeck.transcripts.index import Transcripts
from termdeck.turns.transcripts import schedule
from termdeck.turns.transcripts.library import Library
from tests.agents.logs.homes import Home, user
from tests.harness.agents import install_fake, start_agent, submit
from tests.harness.waiting import until

MB = 1 << 20


@pytest.fixture
def in_deck(paths, monkeypatch):
    """Runs a story on a deck with no keeper, whose schedule waits for nothing."""
    for name in ("_LIST_SECONDS", "_CALM_SECONDS"):
        monkeypatch.setattr(schedule, name, 0)

    async def run(story):
        with closing(open_database(paths.database, MIGRATIONS)) as database:
            deck = Deck(paths, database, load_settings(paths))
            deck.start(Library, schedule.Schedule)
            await story(deck, deck.part(schedule.Schedule))
            await deck.cleanup.aclose()

    return lambda story: asyncio.run(run(story))


def test_no_process_starts_unless_a_log_has_changed(in_deck, paths, tmp_path, mocker):
    home, starts = Home(tmp_path), mocker.spy(asyncio, "create_subprocess_exec")

    async def story(deck, schedule):
        await schedule.greet(home.env)
        assert (starts.call_count, paths.transcript_database.exists()) == (0, False)
        home.say("c", user("hello"))
        await schedule.greet(home.env)
        await schedule.greet(home.env)
        assert starts.call_count == 1
        assert await deck.part(Library).read(lambda index: index.conversation("c"))

    in_deck(story)


def test_output_waits_for_the_end_of_a_flood(in_deck, mocker):
    async def story(deck, _):
        asked = asyncio.Event()
        mocker.patch.object(deck.part(Library), "refresh", side_effect=lambda _: asked.set())
        session = open_record(deck, SessionRecord("s", "s", "shell", "/", 0, 80, 24))
        for _ in range(200):
            session.offset += MB
            deck.events.emit(Printed(session))
            await asyncio.sleep(0)
        assert not asked.is_set()
        await asyncio.wait_for(asked.wait(), 40)

    in_deck(story)


def test_a_plans_session_is_tidied_when_it_closes_not_after_each_program(in_deck, mocker):
    async def story(deck, schedule):
        queued = mocker.patch.object(schedule, "_queue")
        session = SimpleNamespace(is_agent=False, record=SimpleNamespace(worker="lane"))
        schedule._ended(SimpleNamespace(session=session))
        assert not queued.called
        schedule._closed(SimpleNamespace(session=session))
        queued.assert_called_once_with(session)

    in_deck(story)


def test_another_flood_holds_up_only_a_log_with_room(in_deck):
    async def story(deck, schedule):
        other = SimpleNamespace(id="other", offset=0)
        assert schedule._must_wait(SimpleNamespace(id="s", offset=5 * MB), [other])
        assert not schedule._must_wait(SimpleNamespace(id="s", offset=40 * MB), [other])

    in_deck(story)


def test_the_server_indexes_turns_endings_and_full_segments(termdeck, paths):
    install_fake(termdeck, "[terminal]\nlog_megabytes = 1")
    agent = start_agent(termdeck, "fake")
    submit(termdeck, agent, "SAY: a turn")
    termdeck.python("print('an ending')")
    chatty = termdeck.python("print(('x' * 70 + '\\n') * 9000); input()")
    with closing(Transcripts(paths)) as index:
        for words in ("a turn", "an ending", "xxx"):
            until(lambda words=words: index.search(words), lambda words=words: words)
    until(lambda: list(paths.session_folder(chatty).glob("*.gz")))
