"""The requests that an agent's channel brings. Each goes into the inbox at once, as it was given.

The screen never decides whether such a request is believed. It only tells when the user has
answered one in the pane.
"""

import asyncio
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from termdeck.agents.channel import Offer, read_hook
from termdeck.agents.logs.fields import Json
from termdeck.core.answer import Answer
from termdeck.deck.events import StopAsked
from termdeck.watch import timing
from termdeck.watch.pairing import Pairing, pair_offers
from termdeck.watch.postings import Posting, Postings
from termdeck.watch.program import AnswerNotTaken, RequestChanged, WatchedProgram
from termdeck.watch.reports import Reports
from termdeck.watch.screen import ScreenReader
from termdeck.watch.screen_requests import ScreenRequests
from termdeck.watch.state import StateTracker


class Offers:
    def __init__(
        self,
        program: WatchedProgram,
        reports: Reports,
        screen: ScreenReader,
        state: StateTracker,
        postings: Postings,
        screen_requests: ScreenRequests,
    ) -> None:
        self._program, self._reports, self._screen = program, reports, screen
        self._state, self._postings, self._screen_requests = state, postings, screen_requests
        self._posted: dict[Offer, Posting] = {}
        self._arrivals: dict[Offer, tuple[float, int]] = {}
        self._hooks: dict[Offer, asyncio.Queue[Json | None]] = {}
        """Each hook that waits takes its output from here."""
        self._pairing = Pairing()

    async def hold_hook(self, payload: Json, id: str) -> Json | None:
        """What the hook should print; None once the request has been settled some other way."""
        tasks = {key: report.title for key, report in self._program.session.reports.items()}
        offer = await asyncio.to_thread(read_hook, payload, tasks)
        if offer is None or not self._program.running:
            return None
        offer, output = replace(offer, id=offer.id or id), None
        self._hooks[offer] = asyncio.Queue()
        stops: list[StopAsked] = []
        stop_listening = self._program.deck.events.listen(StopAsked, stops.append)
        try:
            self.add(offer)
            output = await self._hooks[offer].get()
        finally:
            del self._hooks[offer]
            stop_listening()
            # Perhaps the agent has ended its hook. If the server is stopping instead, the hook
            # asks the next one, and the request must keep its id.
            if output is None and not stops:
                self.withdraw([offer])
        return output

    def waiting(self) -> list[Offer]:
        return list(self._posted)

    def add(self, offer: Offer) -> None:
        # One that the last server knew may have been answered while no server saw it.
        known = self._postings.is_inherited(f"{offer.id}/0")
        self._arrivals[offer] = time.monotonic(), -1 if known else self._reports.releases
        self._post(offer, [])
        self.follow_report()

    def withdraw(self, offers: Iterable[Offer], denied: bool = False) -> None:
        if over := [offer for offer in offers if offer in self._posted]:
            for offer in over:
                del self._arrivals[offer]
                self._postings.withdraw(self._posted.pop(offer), denied)
                self._release_hook(offer, None)
            self.follow_report()

    def follow_report(self) -> None:
        """Act on a change in the program's report, or in its offers, which count as a report."""
        self._reports.note_offers(self._posted)
        if not self._program.running:
            return
        self._state.follow_report(*self._reports.advance(), has_offers=bool(self._posted))
        self.follow_dialog()
        if self._reports.waits_on_offer:
            self._screen_requests.withdraw()
        self._program.look.within(timing.LOOK_AFTER_REPORT)

    def follow_dialog(self) -> None:
        """Pair each dialog with one offer, and withdraw that offer when its dialog ends."""
        if not (self._pairing.offer or any(offer.in_pane for offer in self._posted)):
            return
        wait, said = self._present_wait()
        pairing = self._pairing = pair_offers(
            self._pairing, self._arrivals, wait, said, self._reports.releases, time.monotonic()
        )
        if pairing.look_again:
            self._program.look.within(pairing.look_again)
        self.withdraw(pairing.answered)

    def _present_wait(self) -> tuple[object, str]:
        """The report tells of a dialog. The screen is read only for an agent that makes none."""
        if report := self._reports.own:
            waits = report.state == "blocked"
            return (self._reports.releases, report) if waits else None, report.message
        dialog = self._screen.judge().dialog
        return (dialog.fingerprint, dialog.shown) if dialog else (None, "")

    def _post(self, offer: Offer, earlier: Sequence[Answer]) -> None:
        request, key = offer.requests[len(earlier)], f"{offer.id}/{len(earlier)}"
        send = partial(self._send, offer, earlier)
        self._posted[offer] = self._postings.post(request, key, send, offer.denied_together)

    async def _send(self, offer: Offer, earlier: Sequence[Answer], answer: Answer) -> None:
        program, answers = self._program, [*earlier, answer]
        if offer not in self._posted or not program.running:
            raise RequestChanged(program.session)
        output = offer.output(answers)
        if answer.decision == "answer" and len(answers) < len(offer.requests):
            self._post(offer, answers)
            return
        if offer.in_pane and self._reports.own:
            # If the offer left before its dialog came, that would be paired with the next offer.
            await program.until(lambda: self._pairing.offer, timing.REPORT_BEFORE_ANSWER)
        if offer not in self._posted:
            raise RequestChanged(program.session)
        self._release_hook(offer, output)
        await offer.send(answers)
        try:
            if offer is self._pairing.offer and not await self._is_taken(offer):
                raise AnswerNotTaken(program.session)
        finally:
            # If the agent ignored the answer, its dialog is now read from the screen.
            self.withdraw([offer])
        if not self._postings.any_unanswered():
            self._state.unblock()

    def _release_hook(self, offer: Offer, output: Json | None) -> None:
        if offer in self._hooks:
            self._hooks[offer].put_nowait(output)

    async def _is_taken(self, offer: Offer) -> bool:
        """The same request asked twice in a row looks like one dialog, but calls the hook again."""
        program, before = self._program, set(self._posted)

        def has_gone_on() -> bool:
            asks_again = any(one.in_pane and one not in before for one in self._posted)
            return asks_again or offer not in self._posted or not program.running

        return await program.until(has_gone_on, timing.CONFIRM)
