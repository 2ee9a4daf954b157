"""Tick the agents that a prompt goes to, one by one, or a tab or a project at once."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from termdeck.core.text import plural
from termdeck.deck.session import Session
from termdeck.deck.tab_names import TabNames
from termdeck.terminal.events import Mouse
from termdeck.ui import session_spans as who
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint, key_of
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, layered, spread
from termdeck.ui.views.picker import Picker, PickerItem

_ROOM_FOR_DETAIL = 50


class _Choice(NamedTuple):
    agents: list[Session]
    is_group: bool


class Recipients(Picker):
    widest = 96
    placeholder = "type to filter · Space ticks"

    def __init__(
        self, client: Client, chosen: Sequence[Session], done: Callable[[list[Session]], object]
    ) -> None:
        self._chosen, self._done = list(chosen), done
        self._has_ticked = self._clicking = False
        self._choices = {
            PickerItem(label, partial(self._tick, choice), words=words): choice
            for label, words, choice in _choices(client, chosen[0])
        }
        super().__init__(client, "", list(self._choices))

    def body(self, width: int, height: int) -> list[Line]:
        self.title = f"Send to {plural(len(self._chosen), 'agent')}"
        return super().body(width, height)

    def _item_lines(self, index: int, width: int) -> list[Line]:
        item = self._matches[index]
        agents, is_group = self._choices[item]
        ticked = sum(one in self._chosen for one in agents)
        box = ("ok", "[x] ") if ticked == len(agents) else ("muted", "[-] " if ticked else "[ ] ")
        if is_group:
            left: Line = [box, ("strong", item.label)]
            right: Line = [("muted", plural(len(agents), "agent"))]
        else:
            (agent,) = agents
            where = who.place if self.field.text else who.branch
            detailed = width >= _ROOM_FOR_DETAIL
            right = who.joined(where(agent, width // 3), who.agent(agent)) if detailed else []
            left = [("text", "  "), box, *who.titled(agent, width - spans.width(right) - 8)]
        line = spread(left, [("text", " "), *right], width)
        return [layered(line, "selected") if index == self._listbox.selected else line]

    def hints(self) -> list[Hint]:
        key = partial(key_of, self.client.keymap, "dialog")
        accept = (key("accept"), "done" if self._has_ticked else "pick")
        return [("Space", "tick"), accept, (key("cancel"), "cancel")]

    def _tick(self, choice: _Choice) -> None:
        others = [one for one in self._chosen if one not in choice.agents]
        whole = len(others) + len(choice.agents) == len(self._chosen)
        self._chosen, self._has_ticked = others if whole else [*others, *choice.agents], True

    def on_complete(self) -> None:
        if self._matches:
            self._matches[self._listbox.selected].pick()

    def typed(self, text: str) -> None:
        if text == " ":
            self.on_complete()
        else:
            super().typed(text)

    def mouse(self, event: Mouse) -> None:
        """A click ticks, and leaves the list open."""
        self._clicking = True
        super().mouse(event)
        self._clicking = False

    def on_accept(self) -> None:
        """With nothing ticked, a selected agent is added, and a selected group replaces all."""
        if self._clicking:
            self.on_complete()
            return
        chosen = self._chosen
        if self._matches and not self._has_ticked:
            agents, is_group = self._choices[self._matches[self._listbox.selected]]
            chosen = agents if is_group else [*dict.fromkeys([*chosen, *agents])]
        if chosen:
            self.close()
            self._done(chosen)
        else:
            self.client.say("tick an agent first", error=True)


def _choices(client: Client, first: Session) -> Iterator[tuple[str, str, _Choice]]:
    """Each with its label, and the other words that find it. What is near `first` comes first."""
    deck = client.deck
    sessions = deck.sessions.open if client.context.link else deck.sessions.everywhere
    agents = [one for one in sessions.values() if one.is_agent and one.is_alive and not one.guarded]
    own_tab = deck.tabs.holding(first.id)

    def tabs(own: bool) -> Iterator[tuple[str, str, _Choice]]:
        for number, tab in enumerate(deck.tabs, 1):
            shown = deck.tabs.panes_shown(client.viewpoint, tab)
            if (tab is own_tab) == own and (inside := [one for one in agents if one.id in shown]):
                name = deck.part(TabNames).of(tab).text
                yield f"{'This tab' if own else f'Tab {number}'}: {name}", "", _Choice(inside, True)

    yield from tabs(own=True)
    if agents:
        yield "Every agent", "all", _Choice(agents, True)
    for project in dict.fromkeys(one.record.project for one in [first, *agents]):
        if inside := [one for one in agents if one.record.project == project]:
            name = inside[0].facts.project
            yield f"Project {name}", name.lower(), _Choice(inside, True)
            for one in inside:
                words = f"{one.name} {one.profile.name} {name} {one.facts.branch}"
                yield one.label, words, _Choice([one], False)
    yield from tabs(own=False)
