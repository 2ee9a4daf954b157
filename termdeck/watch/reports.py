"""What a program says of its own state: in OSC 7501, through its channel, or by asking."""

import time
from collections.abc import Collection

from termdeck.agents.channel import ChannelState, Offer
from termdeck.agents.verdict import leading_report
from termdeck.deck.session import Session
from termdeck.terminal.effects import ProgramReport

HELD = ProgramReport("blocked", kind="permission", id="held")
"""Stands in for the report of an agent that waits on its channel, and does not say so."""


class Reports:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.channel = ChannelState()
        self.releases = 0
        """How often it has reported that it waits no more. A request ends when this changes."""
        self.released_at = 0.0
        self._stale: ProgramReport | None = None
        self._offered_in_pane = self._offered_unseen = False
        self._counted = self.current

    @property
    def own(self) -> ProgramReport | None:
        report = self.channel.report or leading_report(self._session.reports)
        return None if report is self._stale else report

    @property
    def current(self) -> ProgramReport | None:
        own = self.own
        return HELD if self._offered_unseen and not (own and own.state == "blocked") else own

    @property
    def waits_on_offer(self) -> bool:
        """What it waits for has come through its channel, so the screen has nothing to add."""
        return self._offered_in_pane or self.current is HELD

    def note_channel(self, state: ChannelState) -> None:
        self.channel = state

    def note_offers(self, offers: Collection[Offer]) -> None:
        self._offered_in_pane = any(offer.in_pane for offer in offers)
        self._offered_unseen = any(not offer.in_pane for offer in offers)

    def discard(self) -> None:
        """The present report was left behind by a shell's job that has ended."""
        self._stale = leading_report(self._session.reports)

    def advance(self) -> tuple[ProgramReport | None, ProgramReport | None]:
        """The report at the last call, and the present one. A wait that has ended is counted."""
        before, now = self._counted, self.current
        self._counted = now
        same_wait = before and now and now.state == "blocked" and now.id == before.id
        if before and before.state == "blocked" and not same_wait:
            self.releases += 1
            self.released_at = time.monotonic()
        return before, now
