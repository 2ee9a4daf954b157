"""The other machines that this one has links to."""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from termdeck.core.errors import TermdeckError
from termdeck.core.machine import Machine, load_machine, machine_names
from termdeck.core.text import one_line, suggestion
from termdeck.core.timers import move_on_after
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed, ClientAttached, StopAsked
from termdeck.machines.colours import encode_colours
from termdeck.store.documents import delete_document, load_document
from termdeck.store.session_names import machine_document
from termdeck.terminal.colours import OuterColours

if TYPE_CHECKING:
    from termdeck.machines.messages import Hello
    from termdeck.machines.replica import Replica

_CONNECTING_SECONDS = 20


class Machines:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self.replicas: dict[str, Replica] = {}
        self.identity = secrets.token_hex(16)
        """What tells this server from any other."""
        self.receive: Callable[..., Awaitable[None]]
        """Serves a visit from another machine. `ui/visits/guests.py` sets it."""
        self._colours: str | None = None
        self._ends_logins = False
        deck.events.listen(ClientAttached, self._attached)
        deck.events.listen(StopAsked, self._stopping)
        deck.before_panes.append(self._load)
        deck.cleanup.push_async_callback(self._hang_up)

    def __getitem__(self, name: str) -> Replica:
        if name not in self.replicas:
            cure = f"{suggestion(name, self.replicas)}`termdeck machine list` lists them"
            raise TermdeckError(f"no machine `{one_line(name)}`; {cure}")
        return self.replicas[name]

    async def reach(self, name: str, wake: bool = False) -> Replica:
        """Once its link is up. With `wake`, one that is down is tried again first."""
        from termdeck.machines.link import LinkState

        replica = self[name]
        link = replica.link
        if wake:
            link.reconnect()

        def is_settled() -> bool:
            if link.state is LinkState.UP:
                return replica.is_current
            return link.state is not LinkState.CONNECTING

        async with move_on_after(_CONNECTING_SECONDS):
            await self._deck.events.until(is_settled, Changed)
        link.check_up()
        return replica

    def link(self, machine: Machine, remembered: dict[str, Any] | None = None) -> Replica:
        from termdeck.machines.replica import Replica

        replica = Replica(self._deck, machine, remembered or {}, self.replicas)
        self.replicas[machine.name] = replica
        replica.link.greeted = partial(self._greeted, replica)
        return replica

    async def unlink(self, name: str) -> None:
        replica = self.replicas.pop(name)
        await replica.link.close()
        replica.forget()
        self._deck.store.later(delete_document, machine_document(name))

    def tell_colours(self, colours: OuterColours) -> None:
        if (encoded := encode_colours(colours)) != self._colours:
            self._colours = encoded
            for replica in self.replicas.values():
                self._send_colours(replica)

    def _send_colours(self, replica: Replica) -> None:
        from termdeck.machines.messages import Call, Caller

        if self._colours:
            with suppress(TermdeckError):  # It is down, or its version has no use for them.
                replica.link.open(Call("machine colours", {"colours": self._colours}, Caller()))

    def _greeted(self, replica: Replica, hello: Hello) -> None:
        if hello.identity == self.identity:
            raise TermdeckError("that is this machine's own server")
        for other in self.replicas.values():
            said = other.link.hello
            if other is not replica and said and said.identity == hello.identity:
                replica.link.hello = None
                raise TermdeckError(f"that is the same server as `{other.name}`")
        replica.follow(hello)
        self._send_colours(replica)

    async def _load(self) -> None:
        deck = self._deck
        for name in machine_names(deck.paths):
            remembered = await deck.store.run(load_document, machine_document(name))
            try:
                self.link(load_machine(deck.paths, name), remembered)
            except TermdeckError as error:
                deck.events.report(error)

    def _attached(self, _event: ClientAttached) -> None:
        """The client may have brought an ssh agent with the key that a login lacked."""
        for replica in self.replicas.values():
            if replica.link.transport.refusal:
                replica.link.reconnect()

    def _stopping(self, stop: StopAsked) -> None:
        self._ends_logins = stop.with_keeper

    async def _hang_up(self) -> None:
        links = [one.link for one in self.replicas.values()]
        await asyncio.gather(*(link.close() for link in links))
        if self._ends_logins:
            await asyncio.gather(*(link.transport.log_out() for link in links))
