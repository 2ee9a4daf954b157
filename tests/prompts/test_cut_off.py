import signal

import pytest

from termdeck.prompts.cut_off import GO_ON
from tests.deck.restore.rebooting import reboot
from tests.harness.agents import install_fake, start_agent
from tests.harness.waiting import until
from tests.prompts.conversing import QUICK, ask, prompts_of


def attention(termdeck, *sessions):
    return [termdeck.session(session)["attention"] for session in sessions]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "number"), [("server", signal.SIGKILL), ("programs", signal.SIGTERM)]
)
def test_one_key_tells_those_that_a_reboot_cut_off_to_go_on(termdeck, first, number):
    install_fake(termdeck, QUICK)
    agents = one, other, prompted, done = [start_agent(termdeck, "fake") for _ in range(4)]
    ask(termdeck, done, "SAY: COMPLETED")
    until(lambda: any(one["kind"] == "completed" for one in termdeck.call("signals")))
    for agent in (one, other, prompted):
        termdeck.call("prompt", session=agent, text="HOLD: never")
        termdeck.await_state(agent, "working")
        until(lambda: termdeck.session(agent)["conversation"] and prompts_of(termdeck, agent))  # noqa: B023
    termdeck.call("rename", session=done, name="done")  # Its answer waits for all earlier writes.

    reboot(termdeck, first, number)

    for agent in agents:
        termdeck.await_state(agent, "idle")
    termdeck.run("server", "restart")
    for agent in agents:
        termdeck.await_state(agent, "idle")
    assert attention(termdeck, *agents) == ["interrupted"] * 3 + [None]
    ask(termdeck, prompted, "SAY: something else")
    console = termdeck.attach()
    console.see("2 interrupted", "A go on")
    console.prefix("A")
    for agent in (one, other):
        until(lambda: prompts_of(termdeck, agent) == ["HOLD: never", GO_ON])  # noqa: B023
    console.lose("interrupted ^")
    assert termdeck.run("go-on").stdout == "no agent is interrupted or limited\n"
    assert [one["kind"] for one in termdeck.call("signals")].count("completed") == 1
