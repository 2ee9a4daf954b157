import sqlite3
from contextlib import closing

from tests.harness.agents import install_fake, start_agent
from tests.harness.waiting import until


def traces_of(termdeck, session):
    with closing(sqlite3.connect(termdeck.paths.database)) as database:
        tables = ("session", "session_note", "document")
        rows = [row for table in tables for row in database.execute(f"SELECT * FROM {table}")]
    # The ids of its conversations stay, so that forgetting one can still find what quotes it.
    found = [row for row in rows if session in str(row) and row[0] != f"conversations:{session}"]
    return found + list(termdeck.paths.sessions.glob(session))


def test_only_the_latest_closed_sessions_are_kept(termdeck):
    install_fake(termdeck, "[restore]\nclosed_sessions = 2")
    oldest = start_agent(termdeck, "fake")
    termdeck.call("send", session=oldest, text="half a thought")
    termdeck.call("prompt", session=oldest, text="never sent")
    ended, *kept = (termdeck.new("true") for _ in range(3))
    termdeck.await_state(ended, "exited")
    for session in (oldest, kept[0]):
        termdeck.call("close", session=session)
    termdeck.call("resume", session=kept[0])
    termdeck.call("close", session=kept[0])
    assert traces_of(termdeck, oldest)

    termdeck.call("close", session=kept[1])

    until(lambda: not traces_of(termdeck, oldest), lambda: traces_of(termdeck, oldest))
    assert [one["id"] for one in termdeck.call("ls", all=True)] == [ended, *kept]
    assert termdeck.call("queue list") == []
