"""Give a program a large screen for a moment, to read or answer a dialog that its pane cuts."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from termdeck.agents.verdict import Verdict
from termdeck.core.session import State
from termdeck.deck.session import Printed
from termdeck.watch.program import Subject

_READING_LINES = 200
_ROOMY = (100, 30)
_REDRAW_SECONDS = 3.0
_SETTLED_SECONDS = 0.08


def needs_room(subject: Subject, verdict: Verdict) -> bool:
    screen = subject.session.terminal.screen
    if not subject.session.profile.reading_columns:
        return False
    if verdict.dialog:
        return verdict.dialog.cramped
    small = screen.columns < _ROOMY[0] or screen.lines < _ROOMY[1]
    # An event stream tells of no menu, and a small screen can lose the input box.
    unsaid = subject.report is None or (subject.streamed and verdict.state is State.UNKNOWN)
    silent = bool(unsaid) and verdict.draft is None
    # Behind an empty input box, a dialog that is reported has yet to be drawn.
    return (verdict.state is State.BLOCKED and verdict.draft != "") or (small and silent)


@asynccontextmanager
async def room_to_read(subject: Subject) -> AsyncIterator[None]:
    """Enlarges the pty only if that is needed. Clients go on showing the last frame."""
    if not needs_room(subject, subject.judge()):
        yield
        return
    session = subject.session
    session.size_held = True
    try:
        await _resize(subject, session.profile.reading_columns, _READING_LINES)
        await subject.until(lambda: _is_whole(subject), 1.0)
        yield
    finally:
        try:
            await _resize(subject, session.record.columns, session.record.lines)
        finally:
            session.size_held = False
            if subject.running:
                # A client may have changed the pane's size meanwhile.
                size = session.record.columns, session.record.lines
                subject.deck.keeper.resize(subject.program.handle, *size)
            subject.deck.events.emit(Printed(session))


def _is_whole(subject: Subject) -> bool:
    verdict = subject.judge()
    if verdict.dialog:
        return not verdict.dialog.cramped or verdict.dialog.rule.peek
    return verdict.draft is not None and verdict.state is not State.BLOCKED


async def _resize(subject: Subject, columns: int, lines: int) -> None:
    session = subject.session

    def arrived() -> bool:
        return (session.terminal.screen.columns, session.terminal.screen.lines) == (columns, lines)

    if not subject.running or arrived():
        return
    asked = time.monotonic()
    subject.deck.keeper.resize(subject.program.handle, columns, lines)
    await subject.until(lambda: arrived() and session.last_output > asked, _REDRAW_SECONDS)
    await subject.until(lambda: subject.quiet_for() > _SETTLED_SECONDS, 0.4)
