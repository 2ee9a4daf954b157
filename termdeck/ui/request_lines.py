"""One signal in full, as the inbox shows it."""

import time
from collections.abc import Container, Iterator
from itertools import islice

from termdeck.core.signal import Signal, Takes
from termdeck.core.text import one_line, visible
from termdeck.deck.session import Session
from termdeck.inbox.signals import Signals
from termdeck.ui.client import Client
from termdeck.ui.keynames import key_of
from termdeck.ui.signal_spans import CHOICE_KEYS, denied_with
from termdeck.ui.text.blocks import indented
from termdeck.ui.text.diff import diff_lines
from termdeck.ui.text.paths import abbreviated
from termdeck.ui.text.spans import Line, clip, plain, wrap

_LEAD_COLUMNS = 11
_HANGING_FROM = 60


def exchange_lines(session: Session, width: int, most: int) -> Iterator[Line]:
    """The user's latest prompt and the agent's last words, in at most `most` lines each."""
    for lead, text in (("You asked", session.facts.task), ("It said", session.facts.last_words)):
        if not text:
            continue
        hangs = width >= _HANGING_FROM
        columns = width - _LEAD_COLUMNS if hangs else width
        start: Line = [] if hangs else [("muted", f"{lead}  ")]
        lines = list(islice(wrap([*start, ("text", text)], columns), most + 1))
        if len(lines) > most:
            gap = "" if plain(lines[-2]).endswith(" ") else " "
            lines[most - 1 :] = [clip([*lines[-2], ("text", gap), *lines[-1]], columns)]
        yield from indented(lines, ("muted", lead.ljust(_LEAD_COLUMNS))) if hangs else lines


def request_lines(
    client: Client, signal: Signal, ticked: Container[int], width: int
) -> Iterator[Line]:
    """What is asked for, and where. It cannot be approved until all of this has been seen."""
    if not signal.plan:
        yield from _text("strong", signal.text, width, "$ " if signal.command else "")
    for place, choice in enumerate(signal.choices):
        number = place + 1
        key = (
            key_of(client.keymap, "signals", f"choice-{number}") if place < CHOICE_KEYS else number
        )
        box = "[x] " if place in ticked else "[ ] "
        ticks = signal.pending and Takes.SEVERAL in signal.takes
        yield from _text("text", choice, width, f"{key}  {box if ticks else ''}")
    if signal.answer:
        lead = "reason: " if signal.decision == "denied" else "answer: "
        yield from _text("strong", signal.answer, width, lead)
    if circumstances := _circumstances(client, signal):
        yield from wrap([("muted", circumstances)], width)
    for caution in _cautions(client, signal) if signal.pending else ():
        yield from wrap(caution, width)


def _circumstances(client: Client, signal: Signal) -> str:
    record = client.deck.sessions.records.get(signal.session)
    folder = record and one_line(abbreviated(record.with_typed_agent().cwd, client.context.env))
    if mirror := client.deck.sessions.remote.get(signal.session):
        folder = mirror.path_there(mirror.record.cwd)
    facts = [
        f"on {signal.machine}" if signal.machine else "",
        f"in {folder}" if folder else "",
        f"subagent {one_line(signal.subagent)}" if signal.subagent else "",
        "" if signal.tool == signal.text else one_line(signal.tool),
        outcome(signal) if signal.decision else "",
    ]
    return " · ".join(filter(None, facts))


def _cautions(client: Client, signal: Signal) -> Iterator[Line]:
    if refusal := client.deck.part(Signals).refusal(signal):
        yield [("warning", f"! It cannot be answered now, and may be over: {refusal}.")]
    elif not (signal.takes or signal.choices):
        yield [("warning", "! No rule knows this dialog, so it has to be answered in its pane.")]
    elif signal.changed:
        yield [
            ("warning", f"! {one_line(', '.join(signal.changed), 2000)} changed while it waited.")
        ]
    elif not signal.complete:
        yield [("warning", "! This text may not be whole or exact; check the pane if in doubt.")]
    if signal.always:
        key = key_of(client.keymap, "signals", "always")
        yield [("key", key), ("muted", " always covers: "), ("text", one_line(signal.always, 2000))]
    for other in denied_with(client, signal):
        key = key_of(client.keymap, "signals", "deny")
        yield [("key", key), ("muted", " also denies: "), ("text", one_line(other.text))]


def detail_lines(signal: Signal, width: int) -> Iterator[Line]:
    """Colouring is slow, so read these off the loop."""
    if signal.detail:
        yield []
        yield from _text("muted", signal.detail, width, "")
    if signal.plan:
        from termdeck.ui.text.markdown import markdown_lines

        yield []
        yield from markdown_lines(signal.plan, width)
    if signal.diff:
        yield []
        yield from diff_lines(signal.diff, width, names=len(signal.paths) > 1)


def outcome(signal: Signal) -> str:
    when = time.strftime("%H:%M", time.localtime(signal.decided_at))
    by = signal.decided_by
    whose = f"{signal.machine}'s " if signal.machine and by != "user" else ""
    who = {"": "", "pane": " in its pane"}.get(by, f" by {whose}{by}")
    return f"{signal.decision.replace('-', ' ')}{who} at {when}"


def _text(role: str, text: str, width: int, lead: str) -> Iterator[Line]:
    for paragraph in visible(text).split("\n"):
        for line in wrap([(role, paragraph.expandtabs(4))], width - len(lead)):
            yield [("key", lead), *line]
            lead = " " * len(lead)
