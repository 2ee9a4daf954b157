import sqlite3
from contextlib import closing

import pytest

from tests.harness.agents import await_request, install_fake, start_agent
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
    termdeck.call("prompt", session=oldest, text="SAY: hello", wait=True)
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


@pytest.mark.slow
def test_a_closed_session_with_unsent_text_is_kept_past_the_limit(termdeck):
    install_fake(termdeck, "[restore]\nclosed_sessions = 1")
    drafted, queued = start_agent(termdeck, "fake"), start_agent(termdeck, "fake")
    termdeck.call("send", session=drafted, text="half a thought")
    termdeck.see(drafted, "half a thought")
    termdeck.call("prompt", session=queued, text="RUN: touch proof")
    await_request(termdeck, queued)
    termdeck.call("prompt", session=queued, text="never sent")
    plain, latest = termdeck.new(), termdeck.new()
    for session in (drafted, queued, plain, latest):
        termdeck.call("close", session=session)

    until(lambda: not traces_of(termdeck, plain))
    assert [one["id"] for one in termdeck.call("ls", all=True)] == [drafted, queued, latest]
    assert [one["text"] for one in termdeck.call("queue list")] == ["never sent"]
    termdeck.call("resume", session=drafted)
    termdeck.see(drafted, "half a thought")
