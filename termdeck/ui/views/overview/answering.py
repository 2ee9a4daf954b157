"""Let a key answer only the request that the user has been reading."""

from functools import partial

from termdeck.core.signal import Signal, SignalKind, Takes
from termdeck.deck.session import Session
from termdeck.inbox.signals import Signals
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint, key_of, spelled
from termdeck.ui.screen_part import Handler
from termdeck.ui.settle_guard import SettleGuard
from termdeck.ui.signal_actions import SignalAnswers
from termdeck.ui.signal_spans import choice_hints, deny_word


class ShownRequest:
    def __init__(self, client: Client) -> None:
        self._client = client
        self.answers, self.guard = SignalAnswers(client), SettleGuard(client)
        self._session: Session | None = None
        self._signal: Signal | None = None
        self._signals, self._arrival = client.deck.part(Signals), 0.0
        self._seen_text = self._seen_details = self._is_elsewhere = False

    def selection_lost(self) -> None:
        """Hold keys back from now, and again from the first frame that shows the new selection."""
        self.guard.note_change()
        self._is_elsewhere = True

    def drawn(
        self, session: Session | None, signal: Signal | None, text: bool, details: bool
    ) -> None:
        """Call for each frame, with whether the ends of its text and details are on the screen."""
        if self._is_elsewhere:
            self._is_elsewhere = False
            self.guard.note_change()
        arrival = self._signals.arrival(signal) if signal else 0.0
        if signal is not self._signal or arrival != self._arrival:
            self._seen_text = self._seen_details = False
            if signal and session is self._session:
                self.guard.note_change()
        self._session, self._signal, self._arrival = session, signal, arrival
        self._seen_text |= text
        self._seen_details |= details

    def handler(self, signal: Signal, action: str) -> Handler | None:
        act = self.answers.actions(signal).get(action) if action != "open" else None
        if act is None or self._signals.refusal(signal):
            return act
        if signal is not self._signal:
            return partial(self._refuse, "that request has not been on the screen")
        if action in ("approve", "always") and signal.kind is SignalKind.APPROVAL:
            if not self._seen_text:
                key = key_of(self._client.keymap, "preview", "preview-down")
                return partial(self._refuse, "you have not seen all of it", f"; {key} shows more")
            if not self._seen_details:
                act = partial(self.answers.confirm_unseen, signal, act)
        return partial(self.guard.run_if_settled, act)

    def hints(self, signal: Signal) -> list[Hint]:
        if self._signals.refusal(signal):
            return []
        ticks, possible = Takes.SEVERAL in signal.takes, self.answers.actions(signal)
        words = {"deny": deny_word(signal), "approve": "send" if ticks else "once"}
        words |= {"approve": "approve", "reason": "send back"} if signal.plan else {}
        hints = [
            (spelled(one.keys[0]), words.get(one.action, one.hint))
            for one in self._client.keymap.modes["signals"].bindings
            if one.hint and one.keys and one.action in possible and one.action != "open"
        ]
        return [*choice_hints(signal), *hints]

    def _refuse(self, why: str, cure: str = "") -> None:
        self._client.say(f"{why}, so nothing was done{cure}", error=True)
