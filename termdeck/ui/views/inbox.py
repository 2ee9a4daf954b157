"""Every approval and question, longest wait first, each in full."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from termdeck.core.session import State
from termdeck.core.signal import Signal, SignalKind, Takes
from termdeck.core.text import one_line
from termdeck.inbox.signals import Signals
from termdeck.terminal.events import Key
from termdeck.ui import session_spans as who
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint, key_of, spelled
from termdeck.ui.request_lines import detail_lines, exchange_lines, outcome, request_lines
from termdeck.ui.screen_part import Handler
from termdeck.ui.settle_guard import SettleGuard, spend_key
from termdeck.ui.signal_actions import SignalAnswers
from termdeck.ui.signal_spans import (
    choice_hints,
    deny_word,
    dimmed_if_cut_off,
    headline,
    remote_run_id,
    run_of,
    sender,
)
from termdeck.ui.text.spans import Line, layered, plain
from termdeck.ui.toolkit import urwid
from termdeck.ui.views.inbox_rows import JumpKeys, RequestRows
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.picker import Picker, PickerItem
from termdeck.ui.views.rows import message_lines
from termdeck.ui.widgets.list_view import ListView
from termdeck.ui.widgets.loader import Reading
from termdeck.ui.widgets.preview import ItemPreview, Previewed
from termdeck.ui.widgets.steps import WHEEL_LINES, list_step

_PAST_SHOWN = 30
_SEARCHED_CHARACTERS = 500
_ONE_LINE_FROM = 60
_LINES_FOR_A_REQUEST = 10
"""What the list leaves to the selected request, when that is below it."""
_MOST_QUOTED_LINES = 5


class Inbox(ListView):
    modes = ("signals", "inbox", "preview", "list")

    def __init__(self, client: Client, start: Signal | None = None) -> None:
        """`start` is the request that was selected in the sidebar, if it opens from there."""
        super().__init__(client)
        spend_key(client)
        self._signals = signals = client.deck.part(Signals)
        alone = client.context.alone  # A visit from another machine sees only this one's requests.
        self._pending = signals.pending if alone else signals.pending_everywhere
        self._recent = signals.recent if alone else signals.recent_everywhere
        self._from_sidebar = start is not None
        self._selected = start or next(iter(self._listed()), None)
        self._was_pending = bool(self._selected and self._selected.pending)
        self._arrival = self._signals.arrival(self._selected) if self._selected else 0.0
        self._answers = SignalAnswers(client)
        self._seen_request = False
        """The end of the selected request's text has been on the screen."""
        self._seen_details = False
        """The end of its diff or its details has been on the screen."""
        self._settle_guard = SettleGuard(client)
        self._shown: list[Signal] = []
        """The list as of the last frame or key."""
        self._rows, self._is_narrow = RequestRows(client, (), 0), False
        self._jump_keys = JumpKeys(filter(self._is_free, client.keymap.keys("inbox", "jump")))
        self._request_length = sys.maxsize
        """In lines, once the preview has read to the end of the request's text."""
        self.preview = self._details = ItemPreview(self, self._previewed)

    def _is_free(self, key: str) -> bool:
        """The user may have given one of the letters to something else."""
        others = (mode for mode in (*self.modes, "view") if mode != "inbox")
        return not any(self.client.keymap.action(mode, key) for mode in others)

    def _listed(self) -> list[Signal]:
        past = (signal for signal in self._recent() if not signal.pending)
        return self._pending() or list(islice(past, _PAST_SHOWN))

    def _follow(self) -> None:
        """Move on when the selected request is over, or when the first one arrives."""
        pending, selected = self._pending(), self._selected
        if selected and selected.pending:
            if self._signals.arrival(selected) != self._arrival:  # Its words have changed.
                self._select(selected)
            return
        answered = selected is not None and self._answers.ended(selected.id)
        refused = self.client.message and self.client.message.error  # Do not replace that error.
        if selected and self._was_pending and not answered and not refused:
            self.client.say(f"that request is over: {outcome(selected)}")
        session = self.client.deck.sessions.everywhere.get(selected.session) if selected else None
        own = [one for one in pending if session and one.session == session.id]
        if answered and not own and session and session.state is State.BLOCKED:
            return  # Its next question is still being read.
        if pending:
            # The next of several questions, or a write's new diff, comes before other requests.
            following = [one for one in own if selected and _follows(one, selected)]
            self._select([*following, *pending][0])
            self._settle_guard.note_change()
        elif self._was_pending and answered:
            self.close()
            if self._from_sidebar:
                self.client.in_sidebar = False  # Back to where the user was typing.
        elif self._was_pending or selected is None:
            # It ended elsewhere. Stay open, or a key meant for it would reach a pane.
            self._select(selected or next(iter(self._listed()), None))

    def _select(self, signal: Signal | None) -> None:
        self._selected, self._details.top = signal, 0
        self._seen_request = self._seen_details = False
        self._was_pending = bool(signal and signal.pending)
        self._arrival = self._signals.arrival(signal) if signal else 0.0

    # --- Drawing ---

    def compose(self, width: int, height: int) -> urwid.Widget:
        self._follow()
        shown = self._shown = self._listed()
        self._jump_keys.deal(shown)
        self.listbox.selected = self._place()
        is_beside = width >= self.side_by_side_from
        columns = self.list_width(width) if is_beside else width
        has_room = 2 * len(shown) < height - (0 if is_beside else _LINES_FOR_A_REQUEST)
        self._is_narrow = columns < _ONE_LINE_FROM
        self.listbox.item_height = 2 if (self._is_narrow or is_beside) and has_room else 1
        self._rows, self._request_length = RequestRows(self.client, shown, columns), sys.maxsize
        widget, details = super().compose(width, height), self._details
        if self._selected and self._request_length <= details.top + details.height:
            self._seen_request = True
            self._seen_details |= details.shows_end
        return widget

    def _place(self) -> int:
        return next((at for at, one in enumerate(self._shown) if one is self._selected), 0)

    def heading(self, width: int) -> list[Line]:
        waiting = len(self._pending())
        remark = (
            ("warning", f"{waiting} waiting") if waiting else ("muted", "nothing waits for you")
        )
        return [title_bar([("heading", "Inbox")], [remark], width)]

    def notice(self, width: int) -> list[Line]:
        note = "Approvals and questions from every session arrive here."
        return [] if self._selected else message_lines(note, "muted", width)

    def list_width(self, width: int) -> int:
        return min(max(_ONE_LINE_FROM, width * 9 // 20), 96)

    def list_height(self, height: int) -> int:
        most = max(height // 3, min(height - _LINES_FOR_A_REQUEST, height * 3 // 5))
        return max(1, min(len(self._shown) * self.listbox.item_height, most))

    def more_below(self) -> Line:
        return [("warning", f" more below: {key_of(self.client.keymap, 'list', 'page-down')} ")]

    def _previewed(self) -> Previewed | None:
        if (signal := self._selected) is None:
            return None
        session = self.client.deck.sessions.everywhere.get(signal.session)
        title: Line = [("strong", sender(self.client, signal))]
        details = (signal.detail, signal.plan, signal.diff)
        return Previewed(
            (signal.id, *details),
            partial(who.heading, session) if session and not signal.caption else title,
            partial(self._request_lines, signal),
            Reading(partial(detail_lines, replace(signal))) if any(details) else None,
            session,
        )

    def _request_lines(self, signal: Signal, width: int) -> Iterator[Line]:
        request = request_lines(self.client, signal, self._answers.ticked(signal), width)
        start = list(islice(request, self._details.height))
        context = self._context(signal, width, self._details.height - len(start))
        yield from (*context, *start)
        length = len(context) + len(start)
        for line in request:
            length += 1
            yield line
        self._request_length = length

    def _context(self, signal: Signal, width: int, room: int) -> list[Line]:
        """What led to the request. It shrinks, so that the request itself stays on the screen."""
        session = self.client.deck.sessions.everywhere.get(signal.session)
        if not (session and signal.pending):
            return []
        share = 6 if signal.diff or signal.plan else 2
        most = max(1, min((room - 1) // share, _MOST_QUOTED_LINES))
        lines = list(exchange_lines(session, width, most))
        if room in (1, 2):
            return lines[:room]
        return [*lines, []] if lines else []

    def item_count(self) -> int:
        return len(self._shown)

    def item_lines(self, index: int, width: int) -> list[Line]:
        signal, rows = self._shown[index], self._rows
        chosen = signal is self._selected
        lines = rows.two_lines(signal) if self.listbox.item_height > 1 else [rows.one_line(signal)]
        key = self._jump_keys.by_signal.get(signal.id, "") if len(self._shown) > 1 else ""
        marked = [
            [("accent", "▌" if chosen else " "), ("key", f"{lead[:1]:<2}"), *line]
            for lead, line in zip((spelled(key), ""), lines, strict=False)
        ]
        marked = [dimmed_if_cut_off(self.client, signal, line) for line in marked]
        return [layered(line, "selected") if chosen else line for line in marked]

    # --- Input ---

    def hints(self) -> list[Hint]:
        signal = self._selected
        choosing = choice_hints(signal) if signal else []
        moving = [("↑↓", "request")] if len(self._listed()) > 1 else []
        if signal and self._signals.refusal(signal):
            return [*moving, *super().hints()[-1:]]
        words = {"review": "more"}
        if signal:
            words |= {
                "no": deny_word(signal),
                "pane": "run" if run_of(self.client, signal) or remote_run_id(signal) else "pane",
            }
            if signal.plan:
                words |= {"once": "approve", "reason": "send back"}
            elif Takes.SEVERAL in signal.takes:
                words["once"] = "send"
        hints = [(key, words.get(word, word)) for key, word in super().hints()]
        if self._is_narrow:  # Few hints fit, and the request itself names the key for always.
            always = key_of(self.client.keymap, "signals", "always")
            hints = [hint for hint in hints if hint[0] != always]
        return [*choosing, *hints[:-1], *moving, *hints[-1:]]

    def help_hint(self) -> Hint | None:
        return None if self._is_narrow else super().help_hint()

    def press(self, key: Key) -> None:
        self._follow()
        self._shown, keys = self._listed(), self._jump_keys.by_signal
        if meant := next((one for one in self._shown if keys.get(one.id) == key.name), None):
            self._go_to(meant)
        else:
            super().press(key)

    def handler(self, action: str) -> Handler | None:
        signal = self._selected
        if signal and (act := self._answers.actions(signal).get(action)):
            approves = action in ("approve", "always") and signal.kind is SignalKind.APPROVAL
            approves = approves and not self._signals.refusal(signal)
            if approves and not self._seen_request:
                return self._point_below
            if approves and not self._seen_details:
                act = partial(self._answers.confirm_unseen, signal, act)
            return act if action == "open" else partial(self._settle_guard.run_if_settled, act)
        details = self._details
        if action in ("page-up", "page-down"):
            return partial(details.scroll, list_step(action, details.height, 0))
        if action == "details":
            all_shown = self._seen_details and not details.top
            return None if all_shown else partial(details.scroll, details.height)
        return super().handler(action)

    def _point_below(self) -> None:
        key = key_of(self.client.keymap, "list", "page-down")
        self.client.say(f"you have not seen all of it, so nothing was done; {key} shows more", True)

    def move(self, step: int) -> None:
        if self._shown:
            self._go_to(self._shown[min(max(0, self._place() + step), len(self._shown) - 1)])

    def _go_to(self, signal: Signal) -> None:
        if signal is not self._selected:
            self._select(signal)

    def clicked(self, index: int) -> None:
        self._go_to(self._shown[index])

    def wheel(self, step: int) -> None:
        self._details.scroll(step * WHEEL_LINES)

    def on_find(self) -> None:
        entries = [
            PickerItem(
                plain(headline(self.client, signal)).strip(),
                partial(self._pick, signal, signal.pending),
                one_line(signal.text, _SEARCHED_CHARACTERS),
                words=self._place_of(signal),
            )
            for signal in self._listed()
        ]
        self.client.open(Picker(self.client, "Find a request", entries))

    def _place_of(self, signal: Signal) -> str:
        session = self.client.deck.sessions.everywhere.get(signal.session)
        return f"{session.facts.project} {session.facts.branch}" if session else ""

    def _pick(self, signal: Signal, was_pending: bool) -> None:
        self._select(signal)
        self._was_pending = was_pending  # If it has gone meanwhile, `_follow` says so.


def _follows(signal: Signal, earlier: Signal) -> bool:
    questions = signal.kind is earlier.kind is SignalKind.QUESTION
    return questions or (bool(signal.paths) and signal.paths == earlier.paths)
