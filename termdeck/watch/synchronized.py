"""Type into every pane of a tab at once, except where a key would answer something."""

import asyncio
from collections.abc import Container
from weakref import WeakSet

from termdeck.agents.verdict import Verdict
from termdeck.core.session import State
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.session import Session
from termdeck.deck.sizing import UNSEEN_AREA
from termdeck.deck.tabs import Tab, Viewpoint
from termdeck.terminal.events import Key, Paste
from termdeck.watch import timing
from termdeck.watch.watches import Watches

_LINE_ENDS = (Key("enter"), Key("ctrl+c"))


class SynchronizedInput:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self.tabs: WeakSet[Tab] = WeakSet()
        self._missed: WeakSet[Session] = WeakSet()
        """They have missed a part of this line. The rest alone could be another command."""
        self._waiting: dict[Session, list[Key | Paste]] = {}
        """Input for agents that may only be in the midst of a redraw."""

    def switch(self, tab: Tab, on: bool) -> None:
        if on:
            self.tabs.add(tab)
        else:
            self.tabs.discard(tab)
        self._missed -= {one for one in self._missed if one.id in tab.panes}
        self._deck.events.emit(Changed())

    def is_on(self, session: Session) -> bool:
        return any(session.id in tab.panes for tab in self.tabs)

    def leaves_out(self, session: Session) -> bool:
        """What is known without reading its screen, so drawing may ask."""
        waits = session.state is State.BLOCKED
        is_deaf = session.guarded or not session.is_alive or bool(session.offline)
        return waits or is_deaf or session in self._missed

    def pass_on(
        self, event: Key | Paste, source: Session, viewpoint: Viewpoint, covered: Container[str]
    ) -> None:
        """`source` has the event already. `covered` are the panes that show one of our views."""
        # An answer to a dialog means something else, or nothing, anywhere else.
        if not self.is_on(source) or self._asks(source, self._verdict(source)):
            return
        deck, missed = self._deck, set(self._missed)
        shown = deck.tabs.shown(viewpoint, viewpoint.area or UNSEEN_AREA)
        tab = deck.tabs.holding(source.id)
        others = [pane for pane in tab.panes if pane != source.id] if tab else []
        for session in (deck.sessions.everywhere[pane] for pane in others):
            if session.id in covered or session.id not in shown:
                self._missed.add(session)
                if event in _LINE_ENDS:
                    self._missed.discard(session)
            else:
                self.offer(session, event)
        if event in _LINE_ENDS:
            self._missed.discard(source)
        if missed != set(self._missed):
            deck.events.emit(Changed())

    def offer(self, session: Session, event: Key | Paste) -> None:
        """Type what was typed in another pane, unless it could answer something in this one."""
        if session in self._waiting:
            self._waiting[session].append(event)
            return
        if session.relay and not self.leaves_out(session):
            session.relay.enter([event], shared=True)  # Its own machine reads its screen afresh.
        elif not self._settle(session, [event]):
            self._waiting[session] = [event]
            self._deck.events.spawn(self._await_box(session))
        if event in _LINE_ENDS:
            self._missed.discard(session)

    def _settle(self, session: Session, events: list[Key | Paste], last_try: bool = False) -> bool:
        """Type the events or drop them. Returns False if its screen does not tell which yet."""
        verdict = self._verdict(session)
        refused = self.leaves_out(session) or self._asks(session, verdict)
        # An agent that shows no input box shows a menu, which Enter would pick from.
        no_box = session.profile.box is not None and (verdict is None or verdict.draft is None)
        if session.held_input is not None and session.state in (State.IDLE, State.STARTING):
            no_box = False  # It sleeps or wakes, and the keys wait for its box.
        if no_box and not (refused or last_try):
            return False
        for event in events:
            if not (refused or no_box):
                self._deck.sessions.enter(session, event)
            elif event in _LINE_ENDS:
                self._missed.discard(session)
            else:
                self._missed.add(session)
        return True

    async def _await_box(self, session: Session) -> None:
        for tries_left in reversed(range(round(timing.DOUBT / timing.POLL))):
            await asyncio.sleep(timing.POLL)
            if self._settle(session, self._waiting[session], last_try=not tries_left):
                break
        del self._waiting[session]
        self._deck.events.emit(Changed())

    def _verdict(self, session: Session) -> Verdict | None:
        """Read afresh, since the state follows the screen only after a moment."""
        watch = self._deck.part(Watches).of(session.id)
        return watch.judge() if watch else None

    def _asks(self, session: Session, verdict: Verdict | None) -> bool:
        if session.state is State.BLOCKED:
            return True
        if verdict is None:
            return False
        dialog = verdict.dialog is not None and verdict.draft is None
        return dialog or verdict.state is State.BLOCKED
