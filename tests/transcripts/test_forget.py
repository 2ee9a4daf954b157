import random
import time

import pytest

from termdeck.config.sections.transcripts import TranscriptSettings
from termdeck.store.transcript_entries import StoredEntries
from termdeck.transcripts.archive import Archive
from termdeck.transcripts.origins import Origins
from termdeck.transcripts.sources import AgentLog, Scope
from tests.agents.logs.homes import assistant, call, outline, stored, user
from tests.harness.fuzzing import seeded_cases
from tests.transcripts.files import on_disk

SECRET = "xylophonequartz"


@pytest.fixture
def secret(home, paths, transcripts):
    """A conversation that has the secret in a title, messages and a pending call."""
    home.say("kept", user("an ordinary word"))
    home.say("secret", {"type": "ai-title", "aiTitle": SECRET})
    for number in range(20):
        home.say("secret", user(f"{SECRET} word {number}"), assistant(f"{SECRET} " * 500))
        transcripts.scan(Scope())
    home.say("secret", call("t", command=SECRET))
    transcripts.scan(Scope())
    assert SECRET.encode() in on_disk(paths)


def test_the_text_is_gone_from_the_files_and_stays_gone(home, paths, transcripts, secret):
    transcripts.forget("secret")
    home.claude_log("secret").touch()
    for refresh in (lambda: None, lambda: transcripts.scan(Scope())):
        refresh()
        assert SECRET[3:].encode() not in on_disk(paths)
        assert [hit.conversation.id for hit in transcripts.search("word")] == ["kept"]
        assert transcripts.conversation("secret") is None


def test_what_is_said_afterwards_is_indexed(home, paths, transcripts, secret):
    transcripts.forget("secret")
    home.say("secret", user("## something new", at=time.time() + 1))
    transcripts.refresh([AgentLog("claude", "secret")])
    conversation = transcripts.resolve("secret")
    assert outline(stored(transcripts, conversation.id)) == ["user: ## something new"]
    assert conversation.details.title == "something new"
    assert SECRET[3:].encode() not in on_disk(paths)


def test_the_next_refresh_finishes_an_interrupted_forget(paths, transcripts, secret, mocker):
    mocker.patch.object(StoredEntries, "remove", side_effect=KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        transcripts.forget("secret")
    assert transcripts.search(SECRET) == []
    mocker.stopall()
    transcripts.scan(Scope())
    assert SECRET[3:].encode() not in on_disk(paths)


@seeded_cases(4)
def test_no_word_stays_however_the_index_was_merged(home, paths, transcripts, seed):
    chance = random.Random(seed)
    for id in "abc":
        for _ in range(chance.choice([1, 5, 20])):
            who, word = chance.choice([("kept", "ordinary"), (id, SECRET), (id, SECRET)])
            count = chance.choice([1, 1, 2000])
            home.say(who, assistant(" ".join(f"{chance.random():.6f}{word}" for _ in range(count))))
            transcripts.scan(Scope())
            if chance.random() < 0.3:
                transcripts.tidy(1 << 40)
        transcripts.forget(id)
        assert SECRET[3:].encode() not in on_disk(paths)


def test_forgetting_by_age_goes_by_the_latest_activity(home, paths, transcripts):
    long_ago = time.time() - 40 * 86400
    home.say("resumed", user("then", at=long_ago))
    transcripts.scan(Scope())
    home.say("resumed", user("now"))
    home.say("never-indexed", user("then", at=long_ago))
    origins = Origins([], {}, TranscriptSettings(), home.env, {})
    archive = Archive(
        transcripts, origins, paths, transcripts.scan, transcripts.forget, lambda _: False
    )
    assert archive.forget_older_than(30).transcripts == ["never-indexed"]
    transcripts.scan(Scope())
    assert [found.id for found in transcripts.conversations()] == ["resumed"]
