"""The requests that an agent's own channel brings. Each is in the inbox at once, as it was given.

The screen never decides whether such a request is believed. It only tells when the user has
answered one in the pane, since Claude Code then leaves its hook running and says nothing.
"""

import time
from collections.abc import Callable, Sequence
from functools import partial

from termdeck.agents.view import squashed
from termdeck.core.answer import Answer
from termdeck.deck.events import Changed
from termdeck.watch.dialog_keys import CONFIRM_SECONDS, RequestChanged, unconfirmed
from termdeck.watch.postings import Posting, Postings
from termdeck.watch.program import Offer, Subject

_DIALOG_SECONDS = 2.0
"""How long after its hook has begun an agent may take to say that it waits."""
_REPORT_SECONDS = 0.3
_NAMED_BY = 40
"""A report names a request by this many characters of its text, at least."""


class Offers:
    def __init__(self, subject: Subject, postings: Postings, changed: Callable[[], None]) -> None:
        self._subject, self._postings, self._changed = subject, postings, changed
        self._posted: dict[Offer, Posting] = {}
        self._arrivals: dict[Offer, tuple[float, int]] = {}
        """When each came, and how often the program had been released by then."""
        self._wait: object = None
        """Tells one dialog from the next; None while there is none."""
        self._asking: Offer | None = None
        """The offer that the present dialog is about."""

    def add(self, offer: Offer) -> None:
        subject = self._subject
        # One that the last server knew may have been answered while no server saw it.
        known = self._postings.is_inherited(f"{offer.id}/0")
        self._arrivals[offer] = time.monotonic(), -1 if known else subject.releases
        subject.offers.append(offer)
        self._post(offer, [])
        self._changed()

    def withdraw(self, is_over: Callable[[Offer], bool], denied: bool = False) -> None:
        if over := [offer for offer in self._subject.offers if is_over(offer)]:
            for offer in over:
                self._subject.offers.remove(offer)
                self._posted.pop(offer).withdraw(denied)
                del self._arrivals[offer]
                offer.settled.set()
            self._link_denials()
            self._changed()

    def follow(self) -> None:
        """Pair each dialog with one offer, and withdraw that offer when its dialog ends."""
        subject = self._subject
        if not (self._asking or any(offer.in_pane for offer in subject.offers)):
            return
        wait, said = self._present_wait()
        if wait != self._wait:
            answered, self._wait, self._asking = self._asking, wait, None
            self.withdraw(lambda offer: offer is answered)
        shown = [offer for offer in subject.offers if offer.in_pane]
        if wait is None:
            self.withdraw(self._was_answered_unseen)
        elif shown and not self._asking:
            self._asking = next((one for one in shown if _is_named(one, said)), shown[0])

    def _present_wait(self) -> tuple[object, str]:
        """Its report tells, and the screen only for an agent that makes none."""
        subject = self._subject
        if report := subject.own_report:
            waits = report.state == "blocked"
            return (subject.releases, report) if waits else None, report.message
        dialog = subject.judge().dialog
        return (dialog.fingerprint, dialog.shown) if dialog else (None, "")

    def _was_answered_unseen(self, offer: Offer) -> bool:
        """Some dialog has ended since it came, and none has followed that could be its own."""
        came_at, releases = self._arrivals[offer]
        if not offer.in_pane or releases == self._subject.releases:
            return False
        self._subject.poke(_DIALOG_SECONDS / 2)
        return time.monotonic() - came_at > _DIALOG_SECONDS

    def _post(self, offer: Offer, earlier: Sequence[Answer]) -> None:
        request, key = offer.requests[len(earlier)], f"{offer.id}/{len(earlier)}"
        deliver = partial(self._deliver, offer, earlier)
        self._posted[offer] = self._postings.post(request, key, deliver)
        self._posted[offer].renewed = self._link_denials
        self._link_denials()

    def _link_denials(self) -> None:
        for offer, posting in self._posted.items():
            others = (self._posted[other].signal.id for other in self._denied_with(offer))
            posting.signal.also_denies = tuple(others)
        self._subject.deck.events.emit(Changed())

    def _denied_with(self, offer: Offer) -> list[Offer]:
        group = [other for other in self._posted if other.denied_together == offer.denied_together]
        return [other for other in group if other is not offer] if offer.denied_together else []

    async def _deliver(self, offer: Offer, earlier: Sequence[Answer], answer: Answer) -> None:
        subject = self._subject
        if offer not in self._posted or not subject.running:
            raise RequestChanged(subject)
        answers = [*earlier, answer]
        offer.check(answers)
        if answer.decision == "answer" and len(answers) < len(offer.requests):
            self._post(offer, answers)
            return
        if offer.in_pane and subject.own_report:
            # A rule may answer before the agent has said that it waits. Without its dialog, the
            # offer would leave that to be paired with the next one.
            await subject.until(lambda: self._asking, _REPORT_SECONDS)
        if offer not in self._posted:
            raise RequestChanged(subject)
        await offer.send(answers)
        try:
            if offer is self._asking and not await self._taken(offer):
                raise unconfirmed(subject)
        finally:
            # If the agent ignored the answer, its dialog is now read from the screen.
            self.withdraw(lambda other: other is offer)
        self._postings.unblock()

    async def _taken(self, offer: Offer) -> bool:
        """The same request asked twice in a row looks like one dialog, but calls the hook again."""
        subject, before = self._subject, set(self._subject.offers)

        def has_gone_on() -> bool:
            asks_again = any(one.in_pane and one not in before for one in subject.offers)
            return asks_again or offer not in self._posted or not subject.running

        return await subject.until(has_gone_on, CONFIRM_SECONDS)


def _is_named(offer: Offer, said: str) -> bool:
    return squashed(offer.requests[0].text)[:_NAMED_BY] in squashed(said)
