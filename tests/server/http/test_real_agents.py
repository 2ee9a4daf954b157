import pytest

from tests.harness.agents import REAL_AGENTS, prepare_real
from tests.server.http.driving import drive_through_the_api

pytestmark = pytest.mark.agents


@pytest.mark.parametrize("agent", REAL_AGENTS)
def test_an_agent_is_driven_through_the_api_alone(termdeck, connect, agent):
    prepare_real(termdeck)
    termdeck.configure("[restore]\nlogin_seconds = 0")  # A login shell would drop the rig's PATH.
    entries = drive_through_the_api(connect(), agent, termdeck.folder)
    assert [one["tool"]["status"] for one in entries if one["tool"]][-1] == "ok"
