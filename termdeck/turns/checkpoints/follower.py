"""Take the checkpoints of one running agent."""

from __future__ import annotations

import asyncio
import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from termdeck.core.checkpoint import CallLog, Checkpoint, CheckpointedTurn
from termdeck.core.dataclass import dataclass
from termdeck.core.session import State
from termdeck.core.timers import Alarm
from termdeck.deck.deck import Deck
from termdeck.deck.foreground import foreground_job
from termdeck.deck.session import Session
from termdeck.deck.summaries import Summaries
from termdeck.prompts.keyboard import box_text
from termdeck.turns.checkpoints.first_scan import FirstScan, submits
from termdeck.turns.checkpoints.jobs import CheckpointJobs

if TYPE_CHECKING:
    from termdeck.checkpoints.turns import Turns

_TYPING_SECONDS = 2.0
"""The least time between two scans while a prompt is typed."""
_START_SECONDS = 15.0
"""How long after Enter, or after a launch, a turn may be seen to start."""
_NOTICE_SECONDS = 2.0
"""How long a turn that nobody typed may have run before it was seen."""
_STILL_WAITING_SECONDS = 2.0
"""A key or an answer may end a wait. It did not, if the agent is still blocked after this."""
_FILE_CLOCK_SECONDS = 0.01
"""Files are dated by a clock that lags by a tick, and a REPL can write one within that."""
_LOG_PAUSES = (0, 0.1, 0.2, 0.5, 1, 2, 4, 8)
_LOG_SLACK_SECONDS = 0.05


@dataclass
class _Turn:
    """The next turn, and then the open one. Queued jobs hold the one that they belong to."""

    since: float | None = None
    """What changes after this time is the agent's work, if a turn comes of it."""
    expires: float = 0
    entered: bool = False
    open: bool = False
    label: str = ""
    checkpoint: Checkpoint | None = None
    waiting_since: float | None = None

    def submitted(self) -> float | None:
        return self.since if self.entered or self.open else None


class TurnFollower:
    def __init__(
        self,
        deck: Deck,
        jobs: CheckpointJobs,
        session: Session,
        left: CheckpointedTurn | None,
        prompted: bool,
    ) -> None:
        """`left` is what an earlier server had noted of the same program.

        `prompted` says that it was launched with a prompt, just after its files were scanned.
        """
        self._deck, self._jobs, self._session = deck, jobs, session
        self.root: Path | None = left.root if left else None
        self._pid = session.program.pid if session.program else None
        self._labelled_at = self._refreshed_at = self._ended_at = 0.0
        self._refresh_queued: _Turn | None = None
        self._pause = Alarm(self._refresh_for_typing)
        self._waiting_again = Alarm(self.blocked)
        self._looking: asyncio.Task[None] | None = None
        self._followed_at = now = time.time()
        self._turn = _Turn(left.snapshot_at if left else now, now + _START_SECONDS)
        self.first_scan: FirstScan | None = None
        if left is None:
            jobs.add(session.id, self._find_workspace)
            self._turn.entered = prompted
            if not prompted:
                self._refresh()
                self.first_scan = FirstScan(deck, session, jobs.latest(session.id))
        elif left.started_at is not None:
            self._turn.open, self._turn.label = True, left.label
            waits = left.trail.own.waits if left.trail else ()
            self._turn.waiting_since = next((start for start, end in waits if end > now), None)
            if not left.label:
                deck.events.spawn(self._find_label(self._turn, left.started_at - _START_SECONDS))

    def typed(self, data: bytes) -> None:
        turn = self._turn
        if turn.open:
            self.answered(time.time() - (time.monotonic() - self._session.last_input))
            return
        if submits(data):
            # From when the key was sent: the agent may have written before this is heard of.
            turn.since = time.time() - (time.monotonic() - self._session.last_input)
            turn.since -= 0 if self._session.profile.box else _FILE_CLOCK_SECONDS
            turn.entered = True
            turn.expires = turn.since + _START_SECONDS
            self._labelled_at = max(self._labelled_at, self._ended_at)
            turn.label = box_text(self._session) or turn.label
            self._refresh()
        elif not self._pause.is_set:
            self._pause.at(self._refreshed_at + _TYPING_SECONDS)

    def begin(self) -> None:
        turn, now = self._turn, time.time()
        if turn.open:
            return
        self._pause.cancel()
        turn.open = True
        if turn.since is None or now > turn.expires:
            turn.since, turn.label = now - _NOTICE_SECONDS, ""
            self._refresh()
        self._jobs.add(self._session.id, partial(self._begin, turn))
        self._deck.events.spawn(self._find_label(turn, turn.since))

    def label(self, prompt: str) -> None:
        """With no log and no input box to read, the prompt is known only once its turn is open."""
        if self._turn.open and not self._turn.label:
            self._turn.label = prompt
            self._jobs.add(self._session.id, partial(self._relabel, self._turn))

    def blocked(self) -> None:
        turn = self._turn
        if turn.open and turn.waiting_since is None and self._session.state is State.BLOCKED:
            turn.waiting_since = time.time()
            self._note(waits_from=turn.waiting_since)
            self.look()

    def working(self) -> None:
        """If it was waiting, it has been answered in some way that was not seen."""
        self.begin()
        self._stop_waiting(time.time() - _NOTICE_SECONDS)

    def answered(self, at: float) -> None:
        if self._turn.waiting_since is not None:
            self.look()
            self._stop_waiting(at)
        self._waiting_again.cancel()
        if self._session.state is State.BLOCKED:
            self._waiting_again.after(_STILL_WAITING_SECONDS)

    def look(self) -> asyncio.Task[None] | None:
        """Scan during a wait, to part what others have changed from what the agent does next."""
        if self._turn.waiting_since is not None and self._looking is None:
            self._looking = self._jobs.add(self._session.id, self._look)
        return self._looking

    def _stop_waiting(self, at: float) -> None:
        if self._turn.waiting_since is not None:
            self._turn.waiting_since = None
            self._note(waits_until=at)

    def _note(self, waits_from: float | None = None, waits_until: float | None = None) -> None:
        async def job() -> None:
            if self.root:
                await self._jobs.run(self.root, partial(note, log=self._log))

        def note(turns: Turns, log: CallLog | None) -> None:
            turns.note(self._session.id, log=log, waits_from=waits_from, waits_until=waits_until)

        self._jobs.add(self._session.id, job)

    async def _look(self) -> None:
        self._looking = None
        if self.root:
            await self._jobs.run(self.root, lambda turns: turns.look())

    @property
    def _log(self) -> CallLog | None:
        name, record = self._session.profile.log_format, self._session.record
        if name and record.conversation:
            return CallLog(name, record.conversation, record.log_home)
        return None

    def end(self) -> None:
        if self._turn.open:
            turn, self._turn = self._turn, _Turn()
            if not turn.label:
                # A slow agent's turn may be seen long after its prompt, or its log found late.
                since = self._ended_at or self._followed_at
                self._deck.events.spawn(self._find_label(turn, since))
            self._ended_at, self._refreshed_at = time.time(), 0.0
            self._jobs.add(self._session.id, partial(self._end, turn, self._ended_at, self._turn))

    def close(self) -> None:
        self._pause.cancel()
        self.end()
        self._jobs.add(self._session.id, self._close)

    def _refresh_for_typing(self) -> None:
        turn = self._turn
        if turn.entered and time.time() <= turn.expires:
            # That Enter may yet prove to have started a turn, so the scan must not pass it.
            self._pause.cancel()
            return
        turn.since, turn.entered, turn.label = None, False, ""
        self._refresh()

    def _refresh(self) -> None:
        self._pause.cancel()
        self._refreshed_at = time.monotonic()
        if self._refresh_queued is not self._turn:
            self._refresh_queued = self._turn
            self._jobs.add(self._session.id, partial(self._prepare, self._turn))

    async def _find_workspace(self) -> None:
        from termdeck.workspace.root import workspace_root

        session, folder = self._session, None
        typed_in = session.profile.name != session.record.agent
        if typed_in and (job := await foreground_job(self._deck, session)):
            from termdeck.deck.processes import folder_of

            folder = await asyncio.to_thread(folder_of, job)
        self.root = await asyncio.to_thread(workspace_root, Path(folder or session.record.cwd))

    async def _prepare(self, turn: _Turn) -> None:
        if self._refresh_queued is turn:
            self._refresh_queued = None
        if self.root:
            await self._jobs.run(self.root, lambda t: t.prepare(self._session.id, turn.submitted))

    async def _begin(self, turn: _Turn) -> None:
        if self.root:
            id, pid, log = self._session.id, self._pid, self._log
            await self._jobs.run(
                self.root,
                lambda turns: turns.begin(id, turn.label, pid=pid, since=turn.since, log=log),
            )

    async def _end(self, turn: _Turn, at: float, following: _Turn) -> None:
        def end(turns: Turns) -> Checkpoint | None:
            id = self._session.id
            return turns.end(id, at=at, followed=lambda: bool(following.submitted()), log=log)

        log = self._log
        if self.root:
            turn.checkpoint = await self._jobs.run(self.root, end)
            if turn.checkpoint and turn.checkpoint.label != turn.label:
                await self._relabel(turn)
            self._jobs.keep_small(self.root, added=bool(turn.checkpoint))

    async def _close(self) -> None:
        if self.root:
            await self._jobs.run(self.root, lambda turns: turns.close(self._session.id))

    async def _find_label(self, turn: _Turn, since: float) -> None:
        """The log may lag. Until it has the prompt, the label is what the input box held."""
        for pause in _LOG_PAUSES if self._session.profile.log_format else ():
            await asyncio.sleep(pause)
            if turn is not self._turn and self._turn.since is not None:
                return  # The log's last prompt may be the next turn's by now.
            summary = await self._deck.part(Summaries).of(self._session, within=pause / 2)
            earliest = max(since - _LOG_SLACK_SECONDS, self._labelled_at)
            if summary and summary.last_prompt and summary.last_prompt_at > earliest:
                self._labelled_at, turn.label = summary.last_prompt_at, summary.last_prompt
                self._jobs.add(self._session.id, partial(self._relabel, turn))
                self._note()  # Other sessions' turns need its log, which may have just been found.
                return

    async def _relabel(self, turn: _Turn) -> None:
        if self.root and (turn.checkpoint or turn is self._turn):
            id = self._session.id
            await self._jobs.run(
                self.root,
                lambda turns: turns.relabel(id, turn.label, turn.checkpoint),
                revises=bool(turn.checkpoint),
            )
