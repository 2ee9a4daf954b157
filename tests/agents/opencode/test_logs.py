import pytest

from termdeck.agents.logs.formats import log_format
from tests.agents.logs.homes import outline

OPENCODE = log_format("opencode")


def test_reading_on_sees_a_reply_grow_and_skips_what_is_settled(home):
    id = home.install("opencode")
    *_, batch = OPENCODE.read(OPENCODE.locate(id, home.env))
    home.opencode("""UPDATE part SET data = replace(data, '"Goodbye."', '"Goodbye. For now."')""")
    [batch] = OPENCODE.read(OPENCODE.locate(id, home.env), batch.cursor)
    assert outline(batch.entries) == ["assistant: Goodbye. For now."]


def test_a_running_call_is_pending(home):
    id = home.install("opencode")
    home.opencode("""
        DELETE FROM message WHERE time_created > 1798168056000;
        UPDATE part SET data = replace(data, '"completed"', '"running"')""")
    [call] = OPENCODE.summary(id, home.env).pending.values()
    assert call.subject == "echo hello | tee notes.txt"


def test_an_unanswered_prompt_has_no_reply_however_often_it_is_read(home):
    id = home.install("opencode")
    home.opencode("""
        DELETE FROM message WHERE time_created = (SELECT max(time_created) FROM message)""")
    first = OPENCODE.summary(id, home.env)
    for summary in (first, OPENCODE.summary(id, home.env, first)):
        assert (summary.last_prompt, summary.last_reply) == ("SAY: Goodbye.", "")


def test_a_corrupt_row_loses_nothing_else(home):
    id = home.install("opencode")
    before, _ = home.read("opencode", id)
    home.opencode("UPDATE part SET data = x'ff00' WHERE data LIKE '%\"Goodbye.\"%'")
    assert home.read("opencode", id)[0] == before[:-1]


def test_subagents_are_not_listed(home):
    home.install("opencode")
    home.opencode("UPDATE session SET parent_id = 'ses_other'")
    assert OPENCODE.logs(home.env) == []


def test_a_missing_or_broken_database_is_left_alone(home):
    home.opencode_database.parent.mkdir(parents=True)
    assert OPENCODE.logs(home.env) == []
    assert not home.opencode_database.exists()
    home.opencode_database.write_text("not a database" * 100)
    assert OPENCODE.logs(home.env) == []
    assert home.opencode_database.read_text() == "not a database" * 100


@pytest.mark.parametrize(
    ("name", "variable"),
    [("opencode-local.db", ""), ("mine.db", "mine.db"), ("../../far.db", "{home}/.local/far.db")],
)
def test_another_database(home, name, variable):
    id = home.install("opencode")
    home.opencode_database.rename(home.opencode_database.parent / name)
    env = home.env | {"OPENCODE_DB": variable.format(home=home.folder)}
    assert OPENCODE.summary(id, env).last_reply == "Goodbye."


def test_a_fork_does_not_count_the_messages_that_it_copied(home):
    id = home.install("opencode")
    whole = OPENCODE.summary(id, home.env)
    first, *later = whole.charges.values()
    home.opencode(f"UPDATE session SET time_created = {round(first.time * 1000)}")
    fork = OPENCODE.summary(id, home.env)
    assert list(fork.charges.values()) == later
    assert fork.usage.tokens == whole.usage.tokens - first.usage.tokens > 0
