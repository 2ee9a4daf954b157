"""Every approval and question, longest wait first, each in full."""

from functools import partial
from itertools import islice

from termdeck.core.session import State
from termdeck.core.signal import Signal, SignalKind, Takes
from termdeck.core.text import one_line
from termdeck.inbox.signals import Signals
from termdeck.terminal.events import Key, Mouse
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint, key_of
from termdeck.ui.request_lines import outcome, particular_lines, request_lines
from termdeck.ui.screen_part import Handler
from termdeck.ui.settling import Settling
from termdeck.ui.signal_actions import CHOICE_KEYS, Answering, headline, refusal, run_of, waited
from termdeck.ui.text.spans import Line, fit, layered, plain, spread, wrap
from termdeck.ui.view import View, list_step
from termdeck.ui.views.dialog import Confirm
from termdeck.ui.views.page import WHEEL_LINES, title_bar
from termdeck.ui.views.picker import Picker, PickerItem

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
            self.client.say(f"that request is over: {outcome(selected)}")
        session = self.client.deck.sessions.open.get(selected.session) if selected else None
        own = [one for one in pending if session and one.session == session.id]
        if answered and not own and session and session.state is State.BLOCKED:
            return  # Its next question is still being read.
        if pending:
            # Questions that were asked together, or a write that has changed, go on in place.
            following = [one for one in own if selected and _follows(one, selected)]
            self._select([*following, *pending][0])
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
        ticked = self._answering.ticked(self._selected)
        asked = request_lines(self.client, self._selected, ticked, width - 4)
        detail = list(islice(asked, bottom + 1))
        self._seen_whole |= len(detail) <= bottom
        detail += islice(particular_lines(self._selected, width - 4), bottom + 1 - len(detail))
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
        if signal.subagent:
            left.append(("muted", f"  ↳ {one_line(signal.subagent)}"))
        row = spread(left, [("muted", f" {waited(self.client, signal)} ")], width)
        return layered(row, "selected") if chosen else row

    # --- Input ---

    def hints(self) -> list[Hint]:
        signal, choosing = self._selected, []
        moving = [("↑↓", "request")] if len(self._listed()) > 1 else []
        words = {"review": "more"}
        if signal:
            words |= {
                "no": refusal(signal),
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
        super().press(key)

    def handler(self, action: str) -> Handler | None:
        signal = self._selected
        if signal and (act := self._answering.actions(signal).get(action)):
            approves = action in ("approve", "always") and signal.kind is SignalKind.APPROVAL
            if approves and not self._seen_whole:
                return self._point_below
            if approves and not self._seen_particulars:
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
        what = "its diff" if signal.diff else "the plan" if signal.plan else "its details"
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

    def on_back(self) -> None:
        self.close()


def _follows(signal: Signal, earlier: Signal) -> bool:
    questions = signal.kind is earlier.kind is SignalKind.QUESTION
    return questions or (bool(signal.paths) and signal.paths == earlier.paths)
