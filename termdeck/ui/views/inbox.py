"""Every approval and question, longest wait first, each in full."""

import sys
from collections.abc import Iterator
from functools import partial
from itertools import islice

import urwid

from termdeck.core.session import State
from termdeck.core.signal import Signal, SignalKind, Takes
from termdeck.core.text import one_line
from termdeck.inbox.signals import Signals
from termdeck.terminal.events import Key
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint, key_of
from termdeck.ui.request_lines import detail_lines, outcome, request_lines
from termdeck.ui.screen_part import Handler
from termdeck.ui.settle_guard import SettleGuard
from termdeck.ui.signal_actions import (
    CHOICE_KEYS,
    SignalAnswers,
    deny_word,
    headline,
    run_of,
    waited,
)
from termdeck.ui.text.spans import Line, fit, layered, plain, spread, wrap
from termdeck.ui.views.dialog import Confirm
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.picker import Picker, PickerItem
from termdeck.ui.widgets.list_view import ListView
from termdeck.ui.widgets.preview import ItemPreview, Previewed
from termdeck.ui.widgets.scrolling import WHEEL_LINES, list_step

_PAST_SHOWN = 30
_SEARCHED_CHARACTERS = 500


class Inbox(ListView):
    modes = ("signals", "inbox", "list")
    side_by_side_from = sys.maxsize

    def __init__(self, client: Client, start: Signal | None = None) -> None:
        super().__init__(client)
        self._signals = client.deck.part(Signals)
        self._selected = start or next(iter(self._listed()), None)
        self._was_pending = bool(self._selected and self._selected.pending)
        self._answers = SignalAnswers(client)
        self._seen_request = False
        """The end of the selected request's text has been on the screen."""
        self._seen_details = False
        """The end of its diff or its details has been on the screen."""
        self._settle_guard = SettleGuard(client)
        self._shown: list[Signal] = []
        """The list as of the last frame or key."""
        self._request_length = sys.maxsize
        """In lines, once the preview has read to the end of the request's text."""
        self.preview = self._details = ItemPreview(
            self, lambda: Previewed(None, [], self._preview_lines)
        )
        self._details.title = self._details_rule

    def _listed(self) -> list[Signal]:
        past = (signal for signal in self._signals.recent() if not signal.pending)
        return self._signals.pending() or list(islice(past, _PAST_SHOWN))

    def _follow(self) -> None:
        """Move on when the selected request is over, or when the first one arrives."""
        pending, selected = self._signals.pending(), self._selected
        if selected and selected.pending:
            return
        answered = selected is not None and self._answers.ended(selected.id)
        refused = self.client.message and self.client.message.error  # Do not replace that error.
        if selected and self._was_pending and not answered and not refused:
            self.client.say(f"that request is over: {outcome(selected)}")
        session = self.client.deck.sessions.open.get(selected.session) if selected else None
        own = [one for one in pending if session and one.session == session.id]
        if answered and not own and session and session.state is State.BLOCKED:
            return  # Its next question is still being read.
        if pending:
            # Questions that were asked together, or a write that has changed, go on in place.
            following = [one for one in own if selected and _follows(one, selected)]
            self._select([*following, *pending][0])
            self._settle_guard.note_change()
        elif self._was_pending and answered:
            self.close()
            self.client.in_sidebar = False  # Back to where the user was typing.
        elif self._was_pending or selected is None:
            # It ended elsewhere. Stay open, or a key meant for it would reach a pane.
            self._select(selected or next(iter(self._listed()), None))

    def _select(self, signal: Signal | None) -> None:
        self._selected, self._details.top = signal, 0
        self._seen_request = self._seen_details = False
        self._was_pending = bool(signal and signal.pending)

    # --- Drawing ---

    def compose(self, width: int, height: int) -> urwid.Widget:
        self._follow()
        shown = self._shown = self._listed()
        self.listbox.selected = shown.index(self._selected) if self._selected in shown else 0
        widget, details = super().compose(width, height), self._details
        if self._selected:
            self._seen_request |= self._request_length <= details.top + details.height
            self._seen_details |= not details.has_more
        return widget

    def heading(self, width: int) -> list[Line]:
        waiting = len(self._signals.pending())
        remark = (
            ("warning", f"{waiting} waiting") if waiting else ("muted", "nothing waits for you")
        )
        return [title_bar([("heading", "Inbox")], [remark], width)]

    def notice(self, width: int) -> list[Line]:
        if self._selected:
            return []
        note = "Approvals and questions from every session arrive here."
        return [[], *([("text", "  "), *line] for line in wrap([("muted", note)], width - 4))]

    def list_height(self, height: int) -> int:
        return max(1, min(len(self._shown), (height - 1) // 3))

    def _details_rule(self, width: int) -> Line:
        key = key_of(self.client.keymap, "list", "page-down")
        below = f" more below: {key} " if self._details.has_more else ""
        return [*fit([], width - len(below), ("border", "─")), ("warning", below)]

    def _preview_lines(self, width: int) -> Iterator[Line]:
        self._request_length, length = sys.maxsize, 0
        if signal := self._selected:
            for line in request_lines(self.client, signal, self._answers.ticked(signal), width):
                length += 1
                yield line
            self._request_length = length
            yield from detail_lines(signal, width)

    def item_count(self) -> int:
        return len(self._shown)

    def item_lines(self, index: int, width: int) -> list[Line]:
        signal = self._shown[index]
        chosen = signal is self._selected
        left = [("accent", "▌" if chosen else " "), *headline(self.client, signal)]
        run = run_of(self.client, signal)
        text = signal.text.removeprefix(f"{run.title}: ") if run else signal.text
        left.append(("text", f"  {one_line(text, width)}"))
        if signal.subagent:
            left.append(("muted", f"  ↳ {one_line(signal.subagent)}"))
        row = spread(left, [("muted", f" {waited(self.client, signal)} ")], width)
        return [layered(row, "selected") if chosen else row]

    # --- Input ---

    def hints(self) -> list[Hint]:
        signal, choosing = self._selected, []
        moving = [("↑↓", "request")] if len(self._listed()) > 1 else []
        words = {"review": "more"}
        if signal:
            words |= {
                "no": deny_word(signal),
                "pane": "run" if run_of(self.client, signal) else "pane",
            }
            if signal.plan:
                words |= {"once": "approve", "reason": "send back"}
            elif Takes.SEVERAL in signal.takes:
                words["once"] = "send"
            if signal.pending and (count := min(CHOICE_KEYS, len(signal.choices))):
                keys = f"1-{count}" if count > 1 else "1"
                choosing = [(keys, "tick" if Takes.SEVERAL in signal.takes else "choose")]
        hints = [(key, words.get(word, word)) for key, word in super().hints()]
        return [*choosing, *hints[:-1], *moving, *hints[-1:]]

    def press(self, key: Key) -> None:
        self._follow()
        self._shown = self._listed()
        super().press(key)

    def handler(self, action: str) -> Handler | None:
        signal = self._selected
        if signal and (act := self._answers.actions(signal).get(action)):
            approves = action in ("approve", "always") and signal.kind is SignalKind.APPROVAL
            if approves and not self._seen_request:
                return self._point_below
            if approves and not self._seen_details:
                act = partial(self._confirm_unseen, signal, act)
            return act if action == "open" else partial(self._settle_guard.run_if_settled, act)
        details = self._details
        if action in ("page-up", "page-down"):
            return partial(details.scroll, list_step(action, details.height, 0))
        if action == "details":
            all_shown = self._seen_details and not details.top
            return None if all_shown else partial(details.scroll, details.height)
        return super().handler(action)

    def _confirm_unseen(self, signal: Signal, approve: Handler) -> None:
        what = "its diff" if signal.diff else "the plan" if signal.plan else "its details"
        question = f"The end of {what} has not been on the screen. Approve it all the same?"
        self.client.open(Confirm(self.client, "Part of it is unseen", question, approve))

    def _point_below(self) -> None:
        key = key_of(self.client.keymap, "list", "page-down")
        self.client.say(f"you have not seen all of it, so nothing was done; {key} shows more", True)

    def move(self, step: int) -> None:
        if self._selected in (listed := self._listed()):
            to = listed[min(max(0, listed.index(self._selected) + step), len(listed) - 1)]
            if to is not self._selected:
                self._select(to)

    def clicked(self, index: int) -> None:
        self._select(self._shown[index])

    def wheel(self, step: int) -> None:
        self._details.scroll(step * WHEEL_LINES)

    def on_find(self) -> None:
        entries = [
            PickerItem(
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


def _follows(signal: Signal, earlier: Signal) -> bool:
    questions = signal.kind is earlier.kind is SignalKind.QUESTION
    return questions or (bool(signal.paths) and signal.paths == earlier.paths)
