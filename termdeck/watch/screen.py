"""Read a program's screen, and enlarge it for a moment when its pane cuts a dialog short."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from termdeck.agents.menus import find_menu
from termdeck.agents.verdict import Verdict, judge
from termdeck.agents.view import ScreenView, view_of
from termdeck.core.session import State
from termdeck.watch import timing
from termdeck.watch.decide import needs_room
from termdeck.watch.guess import guess
from termdeck.watch.program import WatchedProgram
from termdeck.watch.reports import HELD, Reports
from termdeck.watch.signs import SignCollector

_READING_LINES = 200
_RECENT_LINES = 500


class ScreenReader:
    def __init__(
        self, program: WatchedProgram, reports: Reports, signs: SignCollector, title: str
    ) -> None:
        self._program, self._session, self._reports = program, program.session, reports
        self._signs = signs
        self.title = title
        """As the program set it. The session's own is tidied for display."""
        self._judged: tuple[tuple[object, ...], Verdict] | None = None

    def note_title(self, title: str) -> None:
        self.title = title

    @property
    def size(self) -> tuple[int, int]:
        screen = self._session.terminal.screen
        return screen.columns, screen.lines

    def view(self) -> ScreenView:
        return view_of(self._session.terminal, self.title)

    def recent_text(self) -> str:
        """The screen, and the end of the scrollback."""
        terminal = self._session.terminal
        first = max(terminal.first_line, terminal.top_line - _RECENT_LINES)
        numbers = range(first, terminal.top_line + terminal.screen.lines)
        return "\n".join(terminal.line(number).text for number in numbers)

    def judge(self, view: ScreenView | None = None) -> Verdict:
        """What the screen and the report say at this moment, which may be in mid-redraw."""
        profile, view, report = self._session.profile, view or self.view(), self._reports.current
        # A doubt is waited out with many looks, and the screen seldom changes between them.
        evidence = (self._session.offset, profile, report, view)
        if not self._judged or self._judged[0] != evidence:
            self._judged = evidence, judge(profile, view, report)
        verdict = self._judged[1]
        if self._signs.applies and report is None:
            verdict = guess(verdict, self._signs.read(view))
        unknown = verdict.dialog is None and verdict.draft is None
        if unknown and verdict.state is State.BLOCKED and report is not HELD:
            return replace(verdict, dialog=find_menu(profile, view))
        return verdict

    @asynccontextmanager
    async def enlarged(self) -> AsyncIterator[None]:
        """Enlarges the pty only if that is needed. Clients go on showing the last frame."""
        program, session, reports = self._program, self._session, self._reports
        if not needs_room(
            session.profile, self.size, self.judge(), reports.current, reports.channel
        ):
            yield
            return
        session.size_held = True
        try:
            await self._resize(session.profile.reading_columns, _READING_LINES)
            await program.until(self._is_whole, timing.REDRAW)
            yield
        finally:
            try:
                await self._resize(session.record.columns, session.record.lines)
            finally:
                session.size_held = False
                if program.running:
                    # A client may have changed the pane's size meanwhile.
                    size = session.record.columns, session.record.lines
                    program.deck.keeper.resize(program.kept.handle, *size)
                program.deck.sessions.screen_changed(session)

    def _is_whole(self) -> bool:
        verdict = self.judge()
        if verdict.dialog:
            return not verdict.dialog.cramped or verdict.dialog.rule.peek
        return verdict.draft is not None and verdict.state is not State.BLOCKED

    async def _resize(self, columns: int, lines: int) -> None:
        program, size, asked_at = self._program, (columns, lines), time.monotonic()
        if not program.running or self.size == size:
            return
        program.deck.keeper.resize(program.kept.handle, columns, lines)
        await program.until(
            lambda: self.size == size and self._session.last_output > asked_at, timing.RESIZE
        )
        await program.until(lambda: program.quiet_for() > timing.REDRAWN, timing.REDRAWN_AT_MOST)
