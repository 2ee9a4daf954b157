"""How a signal reads, and what its keys do, in the sidebar and the inbox alike."""

import time
from functools import partial

from termdeck.core.signal import Signal, SignalKind
from termdeck.core.text import age
from termdeck.deck.signals import Signals
from termdeck.ui.client import Client
from termdeck.ui.settling import Settling
from termdeck.ui.text.spans import Line, cells
from termdeck.ui.view import Handler

_NEWS = {
    SignalKind.APPROVAL: ("warning", "▲", "asks"),
    SignalKind.QUESTION: ("warning", "▲", "asks"),
    SignalKind.COMPLETED: ("ok", "✓", "finished"),
    SignalKind.FAILED: ("error", "✗", "failed"),
    SignalKind.PLAN_READY: ("accent", "◆", "has a plan"),
    SignalKind.REVIEW_DONE: ("ok", "✓", "has reviewed"),
    SignalKind.STALLED: ("error", "!", "stalled"),
    SignalKind.EXITED: ("muted", "■", "exited"),
}


def sender(client: Client, signal: Signal) -> str:
    record = client.deck.sessions.records.get(signal.session)
    return record.name if record else signal.session


def headline(client: Client, signal: Signal, room: int = 80) -> Line:
    role, shape, verb = _NEWS[signal.kind]
    if signal.kind is SignalKind.APPROVAL and (signal.command or signal.tool):
        edits = signal.diff or (signal.paths and signal.tool.lower() != "read")
        verb = (
            "wants to run"
            if signal.command
            else "wants to edit"
            if edits
            else f"wants {signal.tool}"
        )
        verb = verb if cells(sender(client, signal) + verb) + 3 <= room else "asks"
    if signal.id in client.deck.part(Signals).deciding:
        shape, verb = "◌", "is being told"
    elif signal.decision:
        role, shape, verb = "muted", "·", signal.decision.replace("-", " ")
    name = "strong" if signal.pending else "text"
    return [(role, f"{shape} "), (name, sender(client, signal)), ("muted", f" {verb}")]


def waited(client: Client, signal: Signal) -> str:
    seconds = time.time() - signal.created_at
    client.tick(1 if seconds < 60 else 20)
    return age(seconds)


def signal_actions(client: Client, signal: Signal) -> dict[str, Handler]:
    """Each answer names the signal's id, so it can reach no other request."""
    actions: dict[str, Handler] = {}
    if signal.session in client.deck.sessions.open:
        actions["open"] = partial(client.show_session, signal.session)
    if not signal.pending or signal.id in client.deck.part(Signals).deciding:
        return actions
    run = partial(_decide, client, signal)
    actions["deny"] = partial(run, "deny")
    if signal.kind is SignalKind.APPROVAL:
        actions["approve"] = partial(run, "approve")
        if signal.always:
            actions["always"] = partial(run, "approve", always=True)
    else:
        actions["answer"] = partial(_ask, client, signal)
        for number, choice in enumerate(signal.choices[:9], 1):
            actions[f"choice-{number}"] = partial(run, "answer", text=choice)
    return actions


def _decide(client: Client, signal: Signal, command: str, **arguments: object) -> None:
    # The signal's own age counts too: the key may have been on its way before it arrived.
    raised = time.monotonic() - (time.time() - signal.created_at)
    Settling(client).unless_unsettled(
        partial(client.run, command, request=signal.id, **arguments), raised
    )


def _ask(client: Client, signal: Signal) -> None:
    from termdeck.ui.views.dialog import Ask

    def answer(text: str) -> None:
        client.run("answer", request=signal.id, text=text)

    client.open(Ask(client, f"Answer {sender(client, signal)}", answer))
