"""What the keys do to a signal, in the sidebar and the inbox alike."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial

from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.signal import Signal, Takes
from termdeck.core.text import one_line
from termdeck.deck.events import Changed
from termdeck.inbox.answers import may_be_password
from termdeck.inbox.signals import Signals
from termdeck.ui import session_spans as who
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.settle_guard import SettleGuard, spend_key
from termdeck.ui.signal_spans import CHOICE_KEYS, denied_with, remote_run_id, run_of, sender
from termdeck.ui.text.spans import plain
from termdeck.ui.views.dialog import Ask, Confirm


class AlwaysConfirm(Confirm):
    widest = 68

    def __init__(self, client: Client, signal: Signal, grant: Handler) -> None:
        session = client.deck.sessions.open.get(signal.session)
        asker = plain(who.heading(session)) if session else sender(client, signal)
        question = f"For {asker}, this covers: {one_line(signal.always, 2000)}"
        super().__init__(client, "Approve always?", question, grant)
        self._settle_guard = SettleGuard(client)
        self._settle_guard.note_change()

    def on_yes(self) -> None:
        """A `y` that comes as this opens was typed for the request, and meant only "once"."""
        self._settle_guard.run_if_settled(super().on_yes)


class SignalAnswers:
    """The answers given from one view. Each carries its signal's id, so it cannot hit another."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._signals = client.deck.part(Signals)
        self._given: set[str] = set()
        self._ticks: dict[str, frozenset[int]] = {}

    def ended(self, signal_id: str) -> bool:
        """Whether an answer given here is what ended that request."""
        signal = self._signals.get(signal_id)
        return signal_id in self._given and signal is not None and signal.decided_by == "user"

    def actions(self, signal: Signal) -> dict[str, Handler]:
        client = self._client
        actions: dict[str, Handler] = {}
        if signal.session in client.deck.sessions.everywhere:
            actions["open"] = partial(client.show_session, signal.session)
        elif its_run := run_of(client, signal):
            from termdeck.ui.views.plans.runs import open_run

            actions["open"] = partial(open_run, client, its_run, report=not its_run.active)
        elif run_id := remote_run_id(signal):
            from termdeck.ui.visits.visit import visit

            about = {"id": run_id, "action": "open"}
            actions["open"] = partial(visit, client, signal.machine, "act-on-run", **about)
        if not signal.pending or signal.id in self._signals.deciding:
            return actions
        run = partial(self._decide, signal, self._signals.arrival(signal))
        if Takes.DENIAL in signal.takes:
            actions["deny"] = partial(self._show_others_first, signal, partial(run, "deny"))
        if Takes.REASON in signal.takes or Takes.FOLLOW_UP in signal.takes:
            what = "What should change in the plan?" if signal.plan else "No. What to do instead?"
            ask = partial(self._ask, signal, what, "deny", "reason")
            actions["reason"] = partial(self._show_others_first, signal, ask)
        if Takes.APPROVAL in signal.takes:
            actions["approve"] = partial(run, "approve")
        if signal.always:
            actions["always"] = partial(self._ask_always, signal)
        if Takes.WORDS in signal.takes or len(signal.choices) > CHOICE_KEYS:
            title = f"Answer {sender(client, signal)}: {one_line(signal.text)}"
            actions["answer"] = partial(self._ask, signal, title, "answer", "text")
        ticked = self.ticked(signal)
        for place, choice in enumerate(signal.choices[:CHOICE_KEYS]):
            actions[f"choice-{place + 1}"] = (
                partial(self._ticks.update, {signal.id: ticked ^ {place}})
                if Takes.SEVERAL in signal.takes
                else partial(run, "answer", text=choice)
            )
        if ticked:
            labels = "\n".join(signal.choices[place] for place in sorted(ticked))
            actions["approve"] = partial(run, "answer", text=labels)
        if refusal := self._signals.refusal(signal):
            refuse = partial(client.say, f"{refusal}; nothing was sent", True)
            return {name: act if name == "open" else refuse for name, act in actions.items()}
        return actions

    def confirm_unseen(self, signal: Signal, approve: Handler) -> None:
        what = "its diff" if signal.diff else "the plan" if signal.plan else "its details"
        question = f"The end of {what} has not been on the screen. Approve it all the same?"
        self._client.open(Confirm(self._client, "Part of it is unseen", question, approve))

    def ticked(self, signal: Signal) -> frozenset[int]:
        return self._ticks.get(signal.id, frozenset())

    def _ask_always(self, signal: Signal) -> None:
        """The key for "always" also opens the inbox, so that key alone must never approve."""
        spend_key(self._client)
        grant = partial(self._decide, signal, self._signals.arrival(signal), "approve", always=True)
        self._client.open(AlwaysConfirm(self._client, signal, grant))

    def _show_others_first(self, signal: Signal, deny: Handler) -> None:
        if others := denied_with(self._client, signal):
            listed = "; ".join(one_line(other.text) for other in others)
            question = f"{sender(self._client, signal)} will also reject: {listed}"
            self._client.open(Confirm(self._client, "Deny them all?", question, deny))
        else:
            deny()

    def _decide(self, signal: Signal, arrival: float, command: str, **arguments: object) -> None:
        """`arrival` tells which wording of a remote request the user saw."""
        spend_key(self._client)
        # The signal's own age counts too: the key may have been on its way before it arrived.
        raised = time.monotonic() - (time.time() - signal.created_at)
        SettleGuard(self._client).run_if_settled(
            lambda: self._client.spawn(self._give(signal, arrival, command, **arguments)),
            arrival or raised,
        )

    async def _give(
        self, signal: Signal, arrival: float, command: str, **arguments: object
    ) -> None:
        with self._on_its_way(signal, arrival) if signal.machine else nullcontext():
            self._given.add(signal.id)
            try:
                await self._client.call(command, request=signal.id, **arguments)
            except TermdeckError:
                self._given.discard(signal.id)
                raise

    @contextmanager
    def _on_its_way(self, signal: Signal, arrival: float) -> Iterator[None]:
        """Mark a remote request as being answered, and refuse a second answer meanwhile.

        The other machine would refuse that too, but only a round trip later.
        """
        deciding, events = self._signals.deciding, self._client.deck.events
        if refusal := self._signals.refusal(signal):
            raise TermdeckError(f"{refusal}; nothing was sent")
        if signal.pending and arrival != self._signals.arrival(signal):
            raise TermdeckError("that request has changed, so nothing was sent; look again")
        if signal.id in deciding:
            raise TermdeckError(f"{signal.id} is being answered already; nothing more was sent")
        deciding.add(signal.id)
        events.emit(Changed())
        try:
            yield
        finally:
            deciding.discard(signal.id)
            events.emit(Changed())

    def _ask(self, signal: Signal, title: str, command: str, argument: str) -> None:
        from termdeck.prompts.drafts import ComposerDrafts

        client, arrival = self._client, self._signals.arrival(signal)

        async def give(text: str) -> None:
            try:
                await self._give(signal, arrival, command, **{argument: text})
            except UsageError as error:
                # The request still waits, and only the text needs mending.
                client.open(Ask(client, title, accept, text))
                client.say(str(error), True)
            except TermdeckError as error:
                session = client.deck.sessions.everywhere.get(signal.session)
                if not text.strip() or may_be_password(session, signal):
                    raise
                client.deck.part(ComposerDrafts).rescue(signal.session, text)
                raise TermdeckError(f"{error}. Your text is in its composer") from error

        def accept(text: str) -> None:
            client.spawn(give(text))

        client.open(Ask(client, title, accept))
