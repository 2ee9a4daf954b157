from pathlib import Path
from types import SimpleNamespace

from termdeck.core.session import State
from termdeck.deck.events import Events
from termdeck.deck.onlookers import Onlookers
from termdeck.deck.session_events import Started, StateChanged


class Agent:
    relay, is_agent, state = None, True, State.WORKING

    def __init__(self):
        self.program = SimpleNamespace(handle=1)


def test_the_keeper_is_told_each_change_of_the_pace_that_a_program_needs():
    told, events, agent = [], Events(Path("server.log")), Agent()
    keeper = SimpleNamespace(pace=lambda handle, seconds: told.append((handle, round(seconds, 2))))
    onlookers = Onlookers(SimpleNamespace(keeper=keeper, events=events))

    def news():
        return [told.pop() for _ in range(len(told))]

    events.emit(Started(agent, kept=False))
    assert news() == [(1, 0.25)]
    onlookers.show("desk", aside=[agent])
    assert news() == [(1, 0.07)]
    onlookers.show("phone", agent)
    onlookers.show("desk")
    assert news() == [(1, 0)]
    onlookers.show("phone")
    assert news() == [(1, 0.25)]

    agent.program = SimpleNamespace(handle=2)
    events.emit(Started(agent, kept=False))
    assert news() == [(2, 0.25)]
    agent.state = State.BLOCKED
    events.emit(StateChanged(agent, State.WORKING))
    assert news() == [(2, 0)]

    agent.relay = object()  # Its handle is another machine's.
    agent.state = State.WORKING
    onlookers.show("desk", aside=[agent])
    assert news() == []
