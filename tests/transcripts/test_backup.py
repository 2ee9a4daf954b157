"""What only the transcript database has comes back from its backup."""

import time
from contextlib import closing

import pytest

from termdeck.core.errors import TermdeckError
from termdeck.store.transcript_backup import back_up_transcripts, transcript_backup
from termdeck.transcripts.index import Transcripts
from termdeck.transcripts.sources import AgentLog, Scope
from tests.agents.logs.homes import assistant, call, outline, stored, user
from tests.deck.offline import run_here
from tests.transcripts.files import on_disk

SECRET = "xylophonequartz"


@pytest.fixture
def expired(home, paths):
    """The entries of a conversation whose log is gone. Another is forgotten after the backup."""
    home.say(
        "expired", user("apricot"), assistant("a long_reply() " * 200), call("t", command="ls")
    )
    home.say("secret", user(SECRET))
    home.say("living", user("banana"))
    with closing(Transcripts(paths, home.env)) as transcripts:
        transcripts.scan(Scope())
        back_up_transcripts(paths.transcript_database)
        home.claude_log("expired").unlink()
        transcripts.forget("secret")
        return stored(transcripts, "expired")


def remove_database(paths):
    for file in paths.data.glob("transcripts.db*"):
        file.unlink()


def damage(database):
    database.write_bytes(database.read_bytes()[:4096] + b"\xa5" * 40000)


def test_a_new_database_gets_back_expired_conversations_but_no_forgotten_one(home, paths, expired):
    home.say("living", user("cherry"))
    remove_database(paths)
    back_up_transcripts(paths.transcript_database)  # An empty database takes nothing from it.
    with closing(Transcripts(paths, home.env)) as transcripts:
        home.claude_log("secret").touch()
        transcripts.refresh([AgentLog("claude", "secret")])
        transcripts.scan(Scope())
        assert stored(transcripts, "expired") == expired
        assert [hit.conversation.id for hit in transcripts.search("long_reply()")] == ["expired"]
        assert outline(stored(transcripts, "living")) == ["user: banana", "user: cherry"]
        assert transcripts.conversation("secret") is None
    files = [file for file in paths.data.rglob("*") if file.is_file()]
    assert [file for file in files if SECRET[3:].encode() in file.read_bytes()] == []
    assert SECRET[3:].encode() not in on_disk(paths)


def test_the_backup_follows_a_conversation_as_it_grows(home, paths, expired):
    home.say("living", user("cherry"))
    home.say("secret", user("said later", at=time.time() + 1))
    with closing(Transcripts(paths, home.env)) as transcripts:
        transcripts.scan(Scope())
    back_up_transcripts(paths.transcript_database)
    remove_database(paths)
    with closing(Transcripts(paths, home.env)) as transcripts:
        transcripts.scan(Scope(homes=()))
        assert outline(stored(transcripts, "living")) == ["user: banana", "user: cherry"]
        assert outline(stored(transcripts, "secret")) == ["user: said later"]


def test_the_cure_that_doctor_gives_for_damage_works(termdeck, paths, expired):
    damage(paths.transcript_database)
    with pytest.raises(TermdeckError, match="damaged"):
        back_up_transcripts(paths.transcript_database)
    [failed] = [one for one in run_here(termdeck, "doctor") if one["status"] == "fail"]
    assert failed["cure"].startswith("`termdeck backup restore transcripts.db`")
    said = termdeck.run("backup", "restore", "transcripts.db").stdout
    assert said.startswith("Restored 2 conversations")
    assert {one["id"] for one in termdeck.json("transcript", "list")} == {"expired", "living"}


def test_a_damaged_backup_is_made_anew_and_stops_no_forgetting(home, paths, expired):
    damage(transcript_backup(paths.transcript_database))
    with closing(Transcripts(paths, home.env)) as transcripts:
        transcripts.forget("living")
    remove_database(paths)
    with closing(Transcripts(paths, home.env)) as transcripts:
        transcripts.scan(Scope())
        assert [one.id for one in transcripts.conversations()] == ["expired"]


def test_a_damaged_backup_is_kept_and_reported_once_when_it_was_needed(home, paths, expired):
    damage(transcript_backup(paths.transcript_database))
    remove_database(paths)
    with closing(Transcripts(paths, home.env)) as transcripts:
        with pytest.raises(
            TermdeckError, match=r"backup of the transcripts is damaged.*is kept as"
        ):
            transcripts.scan(Scope())
        transcripts.scan(Scope())
        assert transcripts.conversation("living")
