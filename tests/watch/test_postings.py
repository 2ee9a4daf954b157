from dataclasses import fields, replace

import pytest

from termdeck.agents.tool_requests import tool_request
from termdeck.core.signal import Particulars
from termdeck.inbox.signals import new_signal
from termdeck.watch.postings import is_same_logged_command

ASKED = tool_request("Bash", {"command": "make test"}, "log", "/")
STORED = replace(
    new_signal("one", ASKED.kind, ASKED.text),
    **{one.name: getattr(ASKED, one.name) for one in fields(Particulars)},
)


def test_the_next_server_knows_a_logged_command_whatever_its_dialog_looked_like():
    assert is_same_logged_command(ASKED, STORED)


@pytest.mark.parametrize(
    "change",
    [{"command": "make clean"}, {"subagent": "tester"}, {"complete": False}, {"source": "screen"}],
)
def test_and_takes_no_other_for_it(change):
    assert not is_same_logged_command(replace(ASKED, **change), STORED)
