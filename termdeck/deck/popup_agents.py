"""Turn a popup that holds an agent into a session as soon as it is out of sight.

Nothing watches a popup, so a hidden agent would wait there with no word in the inbox.
"""

import asyncio
from dataclasses import replace

from termdeck.core.errors import TermdeckError
from termdeck.core.session import SessionRecord
from termdeck.deck import lifecycle
from termdeck.deck.deck import Deck
from termdeck.deck.environment import Environments
from termdeck.deck.events import Message
from termdeck.deck.foreground import foreground_job
from termdeck.deck.placement import Placement, place
from termdeck.deck.popups import Popup, PopupHidden, Popups
from termdeck.deck.programs import Programs
from termdeck.deck.session_events import PopupEffected, Started
from termdeck.keeper.link import Kept
from termdeck.terminal.effects import ProgramReport, Title


class PopupAgents:
    def __init__(self, deck: Deck) -> None:
        self._deck, self._popups = deck, deck.part(Popups)
        self._searching: set[Popup] = set()
        deck.events.listen(PopupHidden, lambda hidden: self._consider(hidden.popup))
        deck.events.listen(PopupEffected, self._effected)

    def _effected(self, event: PopupEffected) -> None:
        """An agent may start after its popup was put away. It then sets a title, or reports."""
        popup = self._popups.get(event.session.id)
        if popup and not event.replayed and isinstance(event.effect, Title | ProgramReport):
            self._consider(popup)

    def _consider(self, popup: Popup) -> None:
        if self._is_hidden(popup) and popup not in self._searching:
            self._searching.add(popup)
            search = self._deck.events.spawn(self._search(popup))
            search.add_done_callback(lambda _: self._searching.remove(popup))

    def _is_hidden(self, popup: Popup) -> bool:
        """A background command has no terminal to ask at, so it is left alone."""
        return popup.purpose.kind != "background" and popup not in self._popups.shown.values()

    async def _search(self, popup: Popup) -> None:
        from termdeck.agents.recognise import agent_in_job
        from termdeck.deck.processes import arguments_of

        deck = self._deck
        await popup.restored.wait()
        if (program := popup.program) is None:
            return
        job = await foreground_job(deck, popup) or program.pid
        if not (found := await asyncio.to_thread(agent_in_job, job, deck.profiles.programs)):
            return
        is_shell = popup.purpose.kind == "scratch"
        command = [] if is_shell else await asyncio.to_thread(arguments_of, program.pid)
        try:
            env = await deck.keeper.environment(program.handle)
        except TermdeckError:
            return  # It has ended meanwhile.
        if self._is_hidden(popup) and deck.part(Programs).is_running(program):
            name = deck.sessions.free_name(popup.purpose.name or found[0])
            record = replace(popup.record, name=name, command=command)
            deck.part(Environments).keep(record, env)
            self._open(popup, record, program)
            told = f"the popup holds an agent, so it is now the session {name}, in a new tab"
            deck.events.emit(Message(told))

    def _open(self, popup: Popup, record: SessionRecord, program: Kept) -> None:
        deck = self._deck
        self._popups.forget(popup)
        session = lifecycle.take_over(deck, popup, record, program)
        deck.part(Programs).reroute(program, session)
        place(deck, session, deck.tabs.viewpoint, Placement(tab=True, focus=False))
        deck.events.emit(Started(session, kept=True))
