"""What a channel says of the conversation, against what the screen and the logs suggest."""

import asyncio
import os
import time

import pytest

from termdeck.agents.catalogue import load_profiles
from termdeck.agents.recognise import Identity, Process
from termdeck.config.settings import load_settings
from termdeck.core.session import SessionRecord, State
from termdeck.deck.session import Session
from termdeck.watch.identity import AgentTracker
from termdeck.watch.keys import RecentInput
from termdeck.watch.reports import Reports


@pytest.mark.parametrize(("key_since", "expected"), [(False, "named"), (True, "fitting")])
def test_only_a_key_lets_the_screen_overrule_the_channel(paths, mocker, key_since, expected):
    """A half-drawn screen may fit only an older conversation that had the same prompt."""
    profile = load_profiles(load_settings(paths))["opencode"]
    session = Session(SessionRecord("id", "name", "opencode", "/", 0, 80, 24), profile, 10)
    session.state = State.IDLE
    program = mocker.MagicMock(session=session, is_agent=True, running=True)
    screen = mocker.Mock(title="OC | Same prompt")
    screen.view().text = "Same prompt"
    fitting = Identity("fitting", "the screen", exact=False)
    mocker.patch("termdeck.agents.recognise.inferred_identity", return_value=fitting)
    turn, memory = mocker.Mock(is_open=False), mocker.Mock()
    tracker = AgentTracker(program, Reports(session), screen, RecentInput(), turn, memory)
    tracker.process = Process(os.getpid(), 0, "/", ("opencode",), {})

    tracker.take_from_channel(Identity("named", "its channel"))
    if key_since:
        session.last_input = time.monotonic()
    asyncio.run(tracker.follow_conversation(has_draft=False))

    assert session.record.conversation == expected
