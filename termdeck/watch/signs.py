"""Collect the `Signs` from which `guess` tells the state of an agent that has only a `program`."""

import asyncio
import re
import time

from termdeck.agents.markers import plain_text
from termdeck.agents.prompt_line import before_cursor, typed_at_prompt, waits_at_prompt
from termdeck.agents.verdict import shows_menu
from termdeck.agents.view import ScreenView, squashed, view_of
from termdeck.config.sections.prompts import PromptSettings
from termdeck.core.dataclass import dataclass
from termdeck.core.session import State
from termdeck.deck.session_events import Prompted
from termdeck.terminal.effects import Bell, Effect, Notice, ProgressBar, PromptMark
from termdeck.watch import timing
from termdeck.watch.guess import Signs
from termdeck.watch.memory import WatchMemory
from termdeck.watch.program import WatchedProgram
from termdeck.watch.turn import TurnTracker

_LONGEST_PROMPT = 40
_LONGEST_LINE = 16_384
_ECHOED_LETTERS = 40
_TEXT = re.compile(rb"\x1b\[200~|[^\x00-\x1f\x7f]")


@dataclass
class _SignsMemory:
    knows_prompt: bool = False
    """It has been seen to rest at a prompt."""
    prompt: str = ""
    """What it showed where a line was begun. If that comes back, it is its prompt."""


@dataclass(frozen=True)
class _EnteredLine:
    at: float
    outline: object
    typed: str
    shown: str
    is_prompt: bool
    """Otherwise it is one of the agent's own commands, which need not begin a turn."""


class SignCollector:
    def __init__(self, program: WatchedProgram, turn: TurnTracker, memory: WatchMemory) -> None:
        self._program, self._session, self._turn = program, program.session, turn
        self._memory, self._stored = memory, memory.section(_SignsMemory)
        self._session.knows_prompt = self._stored.knows_prompt
        self._outline: object = None
        self._changed_at = self._read_at = self._rang_at = self._sampled_at = 0.0
        self._typed = b""
        self._entered: _EnteredLine | None = None
        self._typing = self._progress = self._busy = False
        self._fell_quiet_at: float | None = None
        self._mark = self._notice = ""

    @property
    def applies(self) -> bool:
        """Of one that reports its state, only the submitted lines are of use."""
        session = self._session
        return session.is_agent and not (session.profile.box or session.guarded)

    def on_effect(self, effect: Effect) -> None:
        if isinstance(effect, ProgressBar):
            self._progress = effect.running
        elif isinstance(effect, PromptMark):
            self._mark = effect.kind
        elif isinstance(effect, Bell | Notice) and (self._turn.is_open or self._entered):
            self._rang_at = time.monotonic()
            self._notice = effect.text if isinstance(effect, Notice) else self._notice

    def on_input(self, data: bytes) -> bool:
        """Whether it submits a line that may begin a turn."""
        session, stored = self._session, self._stored
        self._rang_at, self._notice, self._fell_quiet_at = 0, "", None
        at_rest = session.state in (State.IDLE, State.UNKNOWN, State.STARTING, State.ERROR)
        was_typing, self._typing = self._typing, bool(_TEXT.match(data))
        if not self._typed and at_rest and not stored.knows_prompt:
            shown = before_cursor(view_of(session.terminal))
            stored.prompt = shown if len(shown) <= _LONGEST_PROMPT and shown[-1:] != "?" else ""
        self._typed = (self._typed + data)[-_LONGEST_LINE:]
        if not data.endswith((b"\r", b"\n")):
            return False
        view = view_of(session.terminal)
        typed, shown = plain_text(self._typed).strip(), typed_at_prompt(view) or ""
        self._typed, self._typing = b"", False
        line = shown or typed or (self._entered.typed if self._entered else "")
        # A draft may itself look like a menu.
        is_draft = session.state is State.IDLE and (was_typing or self._entered)
        if not (at_rest and line and (is_draft or not shows_menu(session.profile, view))):
            return False
        outline, is_prompt = _outline_of(view), not line.startswith("/")
        self._entered = _EnteredLine(time.monotonic(), outline, typed or line, shown, is_prompt)
        return is_prompt

    def read(self, view: ScreenView) -> Signs:
        session, stored, now = self._session, self._stored, time.monotonic()
        if (outline := _outline_of(view)) != self._outline:
            self._outline, self._changed_at = outline, now
        if self._entered and not self._entered.is_prompt and self._entered.outline != outline:
            self._entered = None
        entered, line, in_turn = self._entered, before_cursor(view), self._turn.is_open
        still_for, self._read_at = now - self._changed_at, now
        back = bool(stored.prompt) and line == stored.prompt and not self._typed
        marked = self._mark in ("A", "B") and not self._typed
        drafting = self._typing or bool(entered) or (self._typed and typed_at_prompt(view))
        went_on = self._fell_quiet_at is not None and self._changed_at > self._fell_quiet_at
        took_line = not in_turn and (went_on or bool(entered and entered.outline != outline))
        return Signs(
            state=session.state,
            in_turn=in_turn,
            took_line=took_line,
            at_prompt=back or marked or waits_at_prompt(view),
            drafting=session.state is State.IDLE and bool(drafting) and not took_line,
            asks=view.cursor_shown and bool(re.search(r"\?[ :>]*$", line)),
            left_prompt=bool(stored.knows_prompt or stored.prompt) and _on_fresh_row(view),
            knows_prompt=stored.knows_prompt,
            still=still_for >= self._still_seconds,
            frozen=still_for >= timing.FROZEN,
            announced="OSC 9;4" if self._progress else "OSC 133;C" if self._mark == "C" else "",
            rang=self._rang_at > self._changed_at - timing.BUSY_LOOK - timing.LOOK,
            notice=self._notice,
            busy_process=self._busy,
        )

    async def sample_processes(self, pid: int) -> None:
        """Only while the screen says nothing, since listing processes takes time."""
        from termdeck.deck.processes import is_busy

        now = time.monotonic()
        if not self._turn.is_open or now - self._changed_at < self._still_seconds / 2:
            self._busy = False
        elif now - self._sampled_at >= timing.SLOW_RECHECK:
            self._sampled_at = now
            self._busy = await asyncio.to_thread(is_busy, pid, self._turn.began_at - timing.CLOCK)

    def follow_state(self, view: ScreenView) -> bool:
        """Call it once the state is set. Whether the open turn has to end although it is unknown.

        With no prompt to come back to, only quiet can end a turn. New output then begins another.
        """
        session, stored, now = self._session, self._stored, time.monotonic()
        if (entered := self._entered) and entered.is_prompt and self._turn.is_open:
            # A password is typed like any line, but never shown.
            echoed = squashed(entered.typed)[-_ECHOED_LETTERS:] in squashed(view.text)
            if prompt := entered.typed if echoed else entered.shown:
                self._program.deck.events.emit(Prompted(session, prompt))
        if entered and (self._turn.is_open or now - entered.at > timing.UNREPORTED_TURN):
            self._entered = None
        if session.reports:
            return False
        if session.state is State.IDLE and not stored.knows_prompt:
            session.knows_prompt = stored.knows_prompt = True
            stored.prompt = stored.prompt if stored.prompt == before_cursor(view) else ""
            self._memory.save()
        # A limit that has passed since the screen was read still needs its look.
        limits = (self._changed_at + one for one in (self._still_seconds, timing.FROZEN))
        ahead = [max(0, one - now) for one in limits if one > self._read_at >= self._changed_at]
        if self._busy:
            self._program.look.within(timing.STALL_SAMPLE)
        elif session.state is not State.IDLE and ahead:
            self._program.look.within(min(ahead))
        ends = self._turn.is_open and session.state is State.UNKNOWN and not stored.knows_prompt
        if self._turn.is_open:
            self._fell_quiet_at = now if ends else None
        return ends

    def forget(self) -> None:
        """The agent has left the shell that it was typed into."""
        self._session.knows_prompt = self._stored.knows_prompt = False
        self._stored.prompt = self._mark = ""
        self._entered, self._typed, self._progress, self._fell_quiet_at = None, b"", False, None

    @property
    def _still_seconds(self) -> float:
        return self._program.deck.settings[PromptSettings].still_seconds


def _outline_of(view: ScreenView) -> object:
    """What changes when the program does something. A clock and a new empty row do not."""
    return re.sub(r"[\d\s│┃]+", "", view.text), view.top_line(), _on_fresh_row(view)


def _on_fresh_row(view: ScreenView) -> bool:
    x, y = view.cursor
    return x == 0 and not view.alternate and not "".join(row.text for row in view.rows[y:]).strip()
