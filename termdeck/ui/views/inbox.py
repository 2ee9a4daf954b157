"""Every approval and question, longest wait first, each in full."""

import time
from collections.abc import Iterator
from functools import partial
from itertools import islice

from termdeck.core.signal import Signal
from termdeck.core.text import one_line, visible
from termdeck.deck.restore.guests import Guests
from termdeck.deck.signals import Signals
from termdeck.terminal.events import Key, Mouse
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint, key_of
from termdeck.ui.settling import Settling
from termdeck.ui.signal_actions import Answering, headline, refusal, run_of, waited
from termdeck.ui.text.diff import diff_lines
from termdeck.ui.text.paths import abbreviated
from termdeck.ui.text.spans import Line, fit, layered, plain, spread, wrap
from termdeck.ui.view import Handler, View, list_step
from termdeck.ui.views.dialog import Confirm
from termdeck.ui.views.page import WHEEL_LINES, title_bar
from termdeck.ui.views.picker import Entry, Picker

_PAST_SHOWN = 30
_SEARCHED_CHARACTERS = 500


class Inbox(View):
    modes = ("signals", "inbox", "list")

    def __init__(self, client: Client, start: Signal | None = None) -> None:
        super().__init__(client)
        self._signals = client.deck.part(Signals)
        self._selected = start or next(iter(self._listed()), None)
        self._was_pending = bool(self._selected and self._selected.pending)
        self._answering = Answering(client)
        self._seen_whole = False
        """The end of the selected request's text has been on the screen."""
        self._seen_particulars = False
        """So has the end of its diff or its details."""
        self._settling = Settling(client)
        self._first = self._top = 0
        self._list_height = self._page = 1

    def _listed(self) -> list[Signal]:
        past = (signal for signal in self._signals.recent() if not signal.pending)
        return self._signals.pending() or list(islice(past, _PAST_SHOWN))

    def _follow(self) -> None:
        """Move on when the selected request is over, or when the first one arrives."""
        pending, selected = self._signals.pending(), self._selected
        if selected and selected.pending:
            return
        answered = selected is not None and self._answering.ended(selected.id)
        refused = self.client.message and self.client.message.error  # That says more.
        if selected and self._was_pending and not answered and not refused:
            self.client.say(f"that request is over: {_outcome(selected)}")
        if pending:
            self._select(pending[0])
            self._settling.unsettle()
        elif self._was_pending and answered:
            self.close()
            self.client.in_sidebar = False  # Back to where the user was typing.
        elif self._was_pending or selected is None:
            # It went by itself, so stay: a key meant for it must not fall through to a pane.
            self._select(selected or next(iter(self._listed()), None))

    def _select(self, signal: Signal | None) -> None:
        self._selected, self._top = signal, 0
        self._seen_whole = self._seen_particulars = False
        self._was_pending = bool(signal and signal.pending)

    # --- Drawing ---

    def lines(self, width: int, height: int) -> list[Line]:
        self._follow()
        listed, waiting = self._listed(), len(self._signals.pending())
        remark = (
            [("warning", f"{waiting} waiting")] if waiting else [("muted", "nothing waits for you")]
        )
        lines = [title_bar([("heading", "Inbox")], remark, width)]
        if self._selected is None:
            note = "Approvals and questions from every session arrive here."
            return [
                *lines,
                [],
                *([("text", "  "), *line] for line in wrap([("muted", note)], width - 4)),
            ]
        room = self._list_height = max(1, min(len(listed), (height - 2) // 3))
        index = listed.index(self._selected) if self._selected in listed else 0
        self._first = max(0, min(max(self._first, index - room + 1), index, len(listed) - room))
        lines += [self._row(signal, width) for signal in listed[self._first : self._first + room]]
        self._page = max(1, height - room - 2)
        bottom = self._top + self._page
        detail = list(islice(self._request(self._selected, width - 4), bottom + 1))
        self._seen_whole |= len(detail) <= bottom
        detail += islice(_particulars(self._selected, width - 4), bottom + 1 - len(detail))
        self._top = max(0, min(self._top, len(detail) - self._page))
        more = len(detail) > self._top + self._page
        self._seen_particulars |= not more
        below = f" more below: {key_of(self.client.keymap, 'list', 'page-down')} " if more else ""
        lines.append([*fit([], width - len(below), ("border", "─")), ("warning", below)])
        return lines + [[("text", "  "), *line] for line in detail[self._top :]]

    def _row(self, signal: Signal, width: int) -> Line:
        chosen = signal is self._selected
        left = [("accent", "▌" if chosen else " "), *headline(self.client, signal)]
        run = run_of(self.client, signal)
        text = signal.text.removeprefix(f"{run.title}: ") if run else signal.text
        left.append(("text", f"  {one_line(text, width)}"))
        row = spread(left, [("muted", f" {waited(self.client, signal)} ")], width)
        return layered(row, "selected") if chosen else row

    def _request(self, signal: Signal, width: int) -> Iterator[Line]:
        client, keymap = self.client, self.client.keymap
        record = client.deck.sessions.records.get(signal.session)
        record = record and client.deck.part(Guests).as_record(record)
        where = [record.agent, abbreviated(record.cwd, client.context.env)] if record else []
        facts = [*where, signal.tool, _outcome(signal) if signal.decision else ""]
        yield from wrap([("muted", " · ".join(filter(None, facts)))], width)
        if signal.pending and not signal.complete:
            cut = "This text may not be whole or exact; check the pane if in doubt."
            yield from wrap([("warning", f"! {cut}")], width)
        if signal.always and signal.pending:
            key = key_of(keymap, "signals", "always")
            yield from wrap(
                [
                    ("key", key),
                    ("muted", " always covers: "),
                    ("text", one_line(signal.always, 2000)),
                ],
                width,
            )
        yield []
        yield from _text("strong", signal.text, width, "$ " if signal.command else "")
        if signal.choices:
            yield []
        for number, choice in enumerate(signal.choices, 1):
            key = key_of(keymap, "signals", f"choice-{number}") if number < 10 else str(number)
            yield from _text("text", choice, width, f"{key}  ")
        if signal.answer:
            yield []
            yield from _text("strong", signal.answer, width, "answer: ")

    # --- Input ---

    def hints(self) -> list[Hint]:
        count = (
            min(9, len(self._selected.choices)) if self._selected and self._selected.pending else 0
        )
        moving = [("↑↓", "request")] if len(self._listed()) > 1 else []
        words = {"review": "more"}
        if signal := self._selected:
            words |= {
                "no": refusal(signal),
                "pane": "run" if run_of(self.client, signal) else "pane",
            }
        hints = [(key, words.get(word, word)) for key, word in super().hints()]
        return [(f"1-{count}", "choose")] * bool(count) + [*hints[:-1], *moving, *hints[-1:]]

    def press(self, key: Key) -> None:
        self._follow()
        super().press(key)

    def handler(self, action: str) -> Handler | None:
        signal = self._selected
        if signal and (act := self._answering.actions(signal).get(action)):
            if action in ("approve", "always") and not self._seen_whole:
                return self._point_below
            if action in ("approve", "always") and not self._seen_particulars:
                act = partial(self._confirm_unseen, signal, act)
            return act if action == "open" else partial(self._settling.unless_unsettled, act)
        if action in ("page-up", "page-down"):
            return partial(self._scroll, list_step(action, self._page, 0))
        if action == "details":
            return None if self._seen_particulars and not self._top else self._page_on
        if step := list_step(action, 0, max(1, len(self._listed()))):
            return partial(self._move, step)
        return super().handler(action)

    def _page_on(self) -> None:
        self._scroll(self._page)

    def _confirm_unseen(self, signal: Signal, approve: Handler) -> None:
        what = "its diff" if signal.diff else "its details"
        question = f"The end of {what} has not been on the screen. Approve it all the same?"
        self.client.open(Confirm(self.client, "Part of it is unseen", question, approve))

    def _point_below(self) -> None:
        key = key_of(self.client.keymap, "list", "page-down")
        self.client.say(f"you have not seen all of it, so nothing was done; {key} shows more", True)

    def _move(self, step: int) -> None:
        if self._selected in (listed := self._listed()):
            to = listed[min(max(0, listed.index(self._selected) + step), len(listed) - 1)]
            if to is not self._selected:
                self._select(to)

    def _scroll(self, lines: int) -> None:
        self._top = max(0, self._top + lines)

    def mouse(self, event: Mouse) -> None:
        if event.action == "scroll" and event.button in (4, 5):
            self._scroll(WHEEL_LINES if event.button == 5 else -WHEEL_LINES)
        elif event.action == "press" and 0 < event.y <= self._list_height:
            self._select(next(iter(self._listed()[self._first + event.y - 1 :]), self._selected))

    def on_find(self) -> None:
        entries = [
            Entry(
                plain(headline(self.client, signal)).strip(),
                partial(self._pick, signal, signal.pending),
                one_line(signal.text, _SEARCHED_CHARACTERS),
            )
            for signal in self._listed()
        ]
        self.client.open(Picker(self.client, "Find a request", entries))

    def _pick(self, signal: Signal, was_pending: bool) -> None:
        self._select(signal)
        self._was_pending = was_pending  # If it has gone meanwhile, `_follow` says so.

    def on_back(self) -> None:
        self.close()


def _particulars(signal: Signal, width: int) -> Iterator[Line]:
    if signal.detail:
        yield []
        yield from _text("muted", signal.detail, width, "")
    if signal.diff:
        yield []
        yield from diff_lines(signal.diff, width, names=False)


def _outcome(signal: Signal) -> str:
    when = time.strftime("%H:%M", time.localtime(signal.decided_at))
    who = {"": "", "pane": " in its pane"}.get(signal.decided_by, f" by {signal.decided_by}")
    return f"{signal.decision.replace('-', ' ')}{who} at {when}"


def _text(role: str, text: str, width: int, lead: str) -> Iterator[Line]:
    for paragraph in visible(text).split("\n"):
        for line in wrap([(role, paragraph.expandtabs(4))], width - len(lead)):
            yield [("key", lead), *line]
            lead = " " * len(lead)
