"""Keep the mirrors of one machine's sessions and signals as its feed says."""

import time
from collections.abc import Sized
from typing import Any

from termdeck.core.machine import Machine, qualified
from termdeck.core.project import Project
from termdeck.core.wire import WireError
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.lifecycle import SESSION_LIMIT
from termdeck.deck.placement import Placement, place
from termdeck.deck.projects import Projects
from termdeck.deck.session_events import RemoteClosed
from termdeck.deck.tabs import Viewpoint
from termdeck.machines.link import Link, LinkState
from termdeck.machines.messages import Call, Caller, Hello, News, Reply, checked
from termdeck.machines.meters import Meter
from termdeck.machines.mirror import Mirror
from termdeck.machines.remote_notices import RemoteNotices
from termdeck.machines.remote_signals import RemoteSignals
from termdeck.store.documents import save_document
from termdeck.store.session_names import machine_document
from termdeck.turns.usage import UsageMeter

_REMEMBERED = ("name", "named", "agent", "is_agent", "cwd", "project_id", "project_name")
"""What the next server needs to keep a pane in its place. It quotes no prompt."""


class Replica:
    def __init__(
        self, deck: Deck, machine: Machine, remembered: dict[str, Any], links: Sized
    ) -> None:
        self._deck, self.name = deck, machine.name
        self.link = Link(deck, machine, self._link_changed, links)
        self.mirrors: dict[str, Mirror] = {}
        """By their ids there."""
        self.is_current = False
        """The feed of the present connection has begun."""
        self.wished: dict[str, tuple[Viewpoint, Placement]] = {}
        """Where to put the panes of sessions that a call has opened, once they arrive."""
        self.meter = Meter()
        self._signals = RemoteSignals(deck, self.link)
        self._notices = RemoteNotices(deck, self.link)
        self._remembered = remembered
        # Until the machine answers, a session's age is counted from now, and not from 1970.
        times = dict.fromkeys(("created_at", "state_since"), time.time())
        for id, fields in remembered.items():
            self._mirror(id).take(fields | times)
        self._publish()

    def follow(self, _hello: Hello) -> None:
        self.is_current = False
        self.link.open(Call("machine watch", {}, Caller())).on_reply = self._heard
        self._notices.follow()
        for mirror in self.mirrors.values():
            mirror.relay.renew()

    def forget(self) -> None:
        """The machine has been removed."""
        self._signals.take({}, whole=True)
        self._notices.forget()
        for id in list(self.mirrors):
            self._drop(id)
        self._publish()

    def _link_changed(self) -> None:
        if self.link.state is LinkState.DOWN:
            self.is_current = False
        self._deck.events.emit(Changed())

    def _heard(self, reply: Reply) -> None:
        news = checked(reply.item, News)
        gone = {id for id, fields in news.sessions.items() if fields is None}
        gone |= self.mirrors.keys() - news.sessions.keys() if news.whole else set()
        if len((self.mirrors.keys() | news.sessions.keys()) - gone) > SESSION_LIMIT:
            raise WireError(f"it has over {SESSION_LIMIT} sessions")
        for id in gone & self.mirrors.keys():
            self._drop(id)
        new = [id for id in news.sessions if id not in self.mirrors and id not in gone]
        for id, fields in news.sessions.items():
            if fields is not None:
                self._mirror(id).take(fields)
        self.meter, self.is_current = self.meter.taking(news.meter), True
        self._publish()
        for id in new:
            unasked = self._deck.tabs.viewpoint, Placement(focus=False)
            place(self._deck, self.mirrors[id], *self.wished.pop(id, unasked))
        self._signals.take(news.signals, news.whole)

    def _mirror(self, id: str) -> Mirror:
        if id not in self.mirrors:
            self.mirrors[id] = mirror = Mirror(self._deck, self.link, id)
            self._deck.sessions.remote[mirror.id] = mirror
        return self.mirrors[id]

    def _drop(self, id: str) -> None:
        deck, mirror = self._deck, self.mirrors.pop(id)
        mirror.relay.close()
        deck.tabs.remove(mirror.id)
        del deck.sessions.remote[mirror.id]
        deck.part(UsageMeter).remote.pop(mirror.id, None)
        deck.events.emit(RemoteClosed(mirror))

    def _publish(self) -> None:
        """Give the rest of the deck what it draws of them."""
        deck, mirrors = self._deck, self.mirrors.values()
        deck.part(UsageMeter).remote.update({one.id: one.figures for one in mirrors})
        projects = deck.part(Projects).remote
        for id in [id for id in projects if id.startswith(qualified(self.name, ""))]:
            del projects[id]
        for one in mirrors:
            name = one.facts.project if one.likeness.project_id else self.name
            projects[one.record.project] = Project(one.record.project, name, "", 0)
        remembered = {
            one.id_there: {name: getattr(one.likeness, name) for name in _REMEMBERED}
            for one in mirrors
        }
        if remembered != self._remembered:
            self._remembered = remembered
            deck.store.later(save_document, machine_document(self.name), remembered)
        deck.events.emit(Changed())
