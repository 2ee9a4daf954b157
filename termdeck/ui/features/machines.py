"""How the link to each machine is: in the sidebar, and in the status line when it is bad."""

from __future__ import annotations

from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from termdeck.core.text import listed
from termdeck.machines.machines import Machines
from termdeck.ui.badges import OFFLINE
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature, StatusFigure
from termdeck.ui.panel import Item, Panel, Rank
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.spans import Line, clip, spread, wrap
from termdeck.ui.typed_ahead import open_pane

if TYPE_CHECKING:
    from termdeck.machines.link import Link

_LOOKS = {
    "up": ("ok", "⇄"),
    "connecting": ("muted", "◌"),
    "slow": ("warning", OFFLINE.shape),
    "down": ("error", OFFLINE.shape),
}
_PROBLEM_LINES = 3
_NAME_CELLS = 16


def _links(client: Client) -> list[Link]:
    return [one.link for one in client.deck.part(Machines).replicas.values()]


class MachinesPanel(Panel):
    title = "Machines"
    mode = "machines"

    def remark(self) -> Line:
        states = dict.fromkeys(link.state for link in _links(self.client))
        return [_LOOKS[state] for state in states]

    def items(self, width: int) -> list[Item]:
        if links := _links(self.client):
            self.client.tick_ages()  # A new round trip is not worth a frame of its own.
        return [self._item(link, width) for link in links]

    def _item(self, link: Link, width: int) -> Item:
        client, name, (role, shape) = self.client, link.machine.name, _LOOKS[link.state]
        right: Line = [(role, link.state)]
        if link.round_trip is not None and not link.refusal:
            right = [("muted", f"{max(1, round(link.round_trip * 1000))} ms")]
        why = wrap([("muted", link.problem)], max(1, width - 2)) if link.problem else ()
        lines = [
            spread([(role, shape), ("text", f" {name}")], right, width),
            *([("text", "  "), *line] for line in islice(why, _PROBLEM_LINES)),
        ]
        actions: dict[str, Handler] = {
            "open": partial(_new_session, client, name),
            "shell": partial(_open_shell, client, name),
        }
        if link.refusal:
            actions["reconnect"] = partial(_reconnect, client, [link])
        # Sessions get their rows first. The status line tells of a bad link anyway.
        return Item(name, lines, actions, rank=Rank.HISTORY)


def _new_session(client: Client, machine: str) -> None:
    from termdeck.ui.views.new_session import open_new_session

    client.back_to_panes()
    client.spawn_opening(open_new_session(client, machine=machine))


def _open_shell(client: Client, machine: str) -> None:
    client.back_to_panes()
    open_pane(client, client.call("new", on=machine, tab=True), machine)


def _reconnect(client: Client, links: list[Link]) -> None:
    client.context.check_writable("reconnect")
    bad = [link for link in links if link.refusal]
    for link in bad:
        link.reconnect()
    names = listed([link.machine.name for link in bad]) if bad else ""
    client.say(f"reconnecting to {names}" if bad else "no link is down")


def _bad_links(client: Client) -> list[StatusFigure]:
    """One figure for each state, however many machines are in it."""
    links, figures = _links(client), []
    for state in dict.fromkeys(link.state for link in links if link.refusal):
        role, shape = _LOOKS[state]
        first, *others = (link.machine.name for link in links if link.state is state)
        name = clip([(role, f"{len(others) + 1} links" if others else first)], _NAME_CELLS)
        short: Line = [(role, f"{shape}{len(others) + 1}")]
        figures.append(StatusFigure([*name, (role, f" {state}")], short, vital=True))
    return figures


FEATURE = Feature(
    local_actions={"reconnect": lambda client: _reconnect(client, _links(client))},
    panels=(MachinesPanel,),
    segments={"links": _bad_links},
)
