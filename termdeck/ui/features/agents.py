"""Prompting, forking and restarting the focused agent."""

from functools import partial

from termdeck.core.errors import TermdeckError
from termdeck.deck.foreground import why_busy
from termdeck.deck.session import Session
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature
from termdeck.ui.session_actions import focused, hand_over, put_to_sleep, tell_to_go_on
from termdeck.ui.typed_ahead import open_pane
from termdeck.ui.views.dialog import Confirm


def _agent(client: Client) -> Session:
    """The focused agent, or else the one used last."""
    deck = client.deck
    sessions = deck.sessions.open if client.context.link else deck.sessions.everywhere
    agents = [session.id for session in sessions.values() if session.is_agent]
    if found := deck.tabs.latest(client.viewpoint, agents):
        return sessions[found]
    raise TermdeckError("no agent is open; start one first")


def _compose(client: Client) -> None:
    from termdeck.ui.views.composer import Composer

    client.context.check_writable("prompt")
    client.open(Composer(client, _agent(client)))


def _queue(client: Client) -> None:
    from termdeck.ui.views.queue import QueueView

    client.open(QueueView(client, _agent(client)))


async def _resume_queue(client: Client) -> None:
    client.say(await client.call("queue resume", session=_agent(client).id))


async def _restart(client: Client) -> None:
    session = focused(client)
    restart = partial(client.run, "resume", session=session.id)
    if busy := await why_busy(client.deck, session):
        question = f"{busy}. Cut that short, and restart it?"
        client.open(Confirm(client, "Restart", question, restart))
    else:
        restart()


def _explain(client: Client) -> None:
    from termdeck.ui.views.result import show_result

    client.spawn(show_result(client, client.registry["explain"], {"session": focused(client).id}))


FEATURE = Feature(
    {"handoff": lambda client: hand_over(client, focused(client).record)},
    local_actions={
        "fork": lambda client: open_pane(client, client.call("fork", session=focused(client).id)),
        "restart": lambda client: client.spawn(_restart(client)),
        "sleep": lambda client: client.spawn(put_to_sleep(client, [focused(client)])),
        "explain": _explain,
        "go-on": lambda client: tell_to_go_on(client, None),
        "cancel-go-on": lambda client: tell_to_go_on(client, _agent(client), cancel=True),
        "compose": _compose,
        "queue": _queue,
        "resume-queue": lambda client: client.spawn(_resume_queue(client)),
    },
)
