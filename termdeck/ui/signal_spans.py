"""Who raised a signal and what it says, so that it reads alike in the sidebar and the inbox."""

import time

from termdeck.core.machine import qualified
from termdeck.core.run import Run
from termdeck.core.signal import Signal, SignalKind, Takes
from termdeck.core.text import age, one_line
from termdeck.inbox.signals import Signals
from termdeck.plans.runs import Runs
from termdeck.ui.client import Client
from termdeck.ui.text.spans import Line, cells

CHOICE_KEYS = 9

_LONGEST_TITLE = 24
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


def run_of(client: Client, signal: Signal) -> Run | None:
    """The run that raised the signal, as at a gate. None for a session's, even a worker's."""
    run = client.deck.part(Runs).get(signal.session.removeprefix("run-"))
    return run if run and run.name == signal.session else None


def remote_run_id(signal: Signal) -> str:
    name = signal.session.removeprefix(marked(signal, ""))
    return name.removeprefix("run-") if signal.machine and name.startswith("run-") else ""


def choice_hints(signal: Signal) -> list[tuple[str, str]]:
    count = min(CHOICE_KEYS, len(signal.choices)) if signal.pending else 0
    word = "tick" if Takes.SEVERAL in signal.takes else "choose"
    return [(f"1-{count}" if count > 1 else "1", word)] if count else []


def deny_word(signal: Signal) -> str:
    """A question is "dismissed", since "no" may be one of its own choices."""
    return "dismiss" if signal.kind is SignalKind.QUESTION else "no"


def marked(signal: Signal, name: str) -> str:
    """`name` with the signal's machine in front, where it can be neither cut off nor faked."""
    return qualified(signal.machine, name) if signal.machine else name


def sender(client: Client, signal: Signal) -> str:
    return marked(signal, _sender_name(client, signal))


def _sender_name(client: Client, signal: Signal) -> str:
    if signal.caption:
        step, dot, agent = signal.caption.rpartition(" · ")
        return f"{one_line(step, _LONGEST_TITLE)}{dot}{one_line(agent, _LONGEST_TITLE)}"
    if run := run_of(client, signal):
        return one_line(run.title, _LONGEST_TITLE)
    return client.deck.sessions.label(signal.session).removeprefix(marked(signal, ""))


def dimmed_if_cut_off(client: Client, signal: Signal, line: Line) -> Line:
    is_cut_off = client.deck.part(Signals).refusal(signal)
    return [("muted", text) for _, text in line] if is_cut_off else line


def _request_verb(signal: Signal) -> str:
    if signal.plan:
        return "has a plan"
    if signal.command:
        return "wants to run"
    if signal.mcp_tool:
        return "wants to call"
    edits = signal.diff or (signal.paths and signal.tool.lower() != "read")
    return "wants to edit" if edits else f"wants {signal.tool}"


def denied_with(client: Client, signal: Signal) -> list[Signal]:
    others = map(client.deck.part(Signals).get, signal.also_denies)
    return [one for one in others if one and one.pending]


def headline(client: Client, signal: Signal, room: int = 80) -> Line:
    role, shape, verb = _NEWS[signal.kind]
    if signal.kind is SignalKind.APPROVAL and (signal.command or signal.tool):
        verb = _request_verb(signal)
        verb = verb if cells(sender(client, signal) + verb) + 3 <= room else "asks"
    if signal.id in client.deck.part(Signals).deciding:
        shape, verb = "◌", "is being told"
    elif client.deck.part(Signals).refusal(signal):
        role, shape = "muted", "⊘"
    elif signal.decision:
        role, shape, verb = "muted", "·", signal.decision.replace("-", " ")
    elif role == "warning" and not signal.pending:
        role, shape, verb = "muted", "·", "asked"
    name = "strong" if signal.pending else "text"
    asker = one_line(sender(client, signal), max(8, room - cells(verb) - 3))
    return [(role, f"{shape} "), (name, asker), ("muted", f" {verb}")]


def waited(client: Client, signal: Signal) -> str:
    seconds = time.time() - signal.created_at
    if seconds < 60:
        client.tick(1)
    client.tick_ages()
    return age(seconds)
