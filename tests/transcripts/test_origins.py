from datetime import datetime

import pytest

from termdeck.agents.catalogue import load_profiles
from termdeck.config.sections.transcripts import TranscriptSettings
from termdeck.config.settings import load_settings
from termdeck.core.errors import UsageError
from termdeck.core.session import SessionRecord
from termdeck.transcripts.dates import parse_date
from termdeck.transcripts.origins import Origins
from tests.agents.logs.homes import user


def test_a_shell_shows_a_conversation_only_while_an_agent_runs_in_it(paths, home, transcripts):
    shell = SessionRecord("s", "s", "shell", "/", 0, 80, 24, env=home.env, conversation="guest")
    profiles, settings = load_profiles(load_settings(paths)), TranscriptSettings(outside=False)
    during, after = (Origins([shell], profiles, settings, {}, now) for now in ({"s": "claude"}, {}))
    assert (during.ids(shell), during.holders("guest")) == (["guest"], [shell])
    assert (after.ids(shell), after.holders("guest")) == (["s"], [])
    for id in ("guest", "stranger"):
        home.say(id, user("hello"))
    transcripts.scan(after.scope())
    assert [one.id for one in transcripts.conversations()] == ["guest"]


def test_a_day_ends_where_the_next_begins():
    assert parse_date("2026-03-01", end_of_day=True) == datetime(2026, 3, 2).timestamp()
    assert parse_date(" 2026-03-01 14:00", end_of_day=True) == datetime(2026, 3, 1, 14).timestamp()
    assert parse_date("Yesterday", end_of_day=True) == parse_date("today")
    assert parse_date("1w") == pytest.approx(parse_date("7d"), abs=60)


@pytest.mark.parametrize("text", ["", "soon", "2026-13-01", "-3d", "9999-12-31", "25:00"])
def test_what_is_no_date_is_refused(text):
    with pytest.raises(UsageError):
        parse_date(text, end_of_day=True)
