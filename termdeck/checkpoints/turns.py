"""Checkpoints around each turn of an agent."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from termdeck.checkpoints.changes import compare
from termdeck.checkpoints.errors import AgentWorking, WorkspaceSkipped
from termdeck.checkpoints.history import CheckpointHistory, with_counts
from termdeck.checkpoints.rewind import rewound
from termdeck.checkpoints.snapshot import Snapshot
from termdeck.core.checkpoint import Checkpoint, CheckpointedTurn, CheckpointKind, Position
from termdeck.core.text import one_line
from termdeck.workspace.root import FolderMissing

SKIP_SECONDS = 300
"""How long a skipped workspace is left unscanned, unless the limits change."""


@dataclass(frozen=True)
class Turns:
    """In a skipped workspace these calls still track who is working, and take no checkpoint."""

    history: CheckpointHistory

    def prepare(self, session: str, submitted: Callable[[], float | None] = lambda: None) -> None:
        """Note the files as they are before the session's next turn. Call it as often as liked.

        It does nothing while the session's turn is open. `submitted` is asked after the scan for
        the time at which the agent got its prompt; what has changed since is left to the turn.
        """
        history = self.history
        with history.locked() as lock:
            turn = self._turn(session)
            if turn.started_at is not None:
                return
            snapshot = self._snapshot(lock)
            if snapshot and snapshot.id != turn.snapshot and (moment := submitted()) is not None:
                earlier = history.load(turn.snapshot) if turn.snapshot else None
                snapshot = rewound(history.objects, earlier, snapshot, moment)
            history.records.save_turn(self._idle(session, snapshot))

    def begin(
        self,
        session: str,
        prompt: str = "",
        *,
        refresh: bool = False,
        position: Position | None = None,
        pid: int | None = None,
    ) -> None:
        """Open a turn, from the state that was last prepared. An open turn only gains a label.

        Pass `refresh` if the agent cannot have started yet, to begin from the files as they are.
        Pass the agent's `pid` if nobody else would end the turn when that process dies.
        """
        records = self.history.records
        with self.history.locked() as lock:
            turn = self._turn(session)
            if turn.started_at is None:
                if refresh or not turn.snapshot:
                    turn = self._idle(session, self._snapshot(lock))
                turn = replace(turn, started_at=time.time(), position=position, pid=pid)
            others = [other for other in self.working() if other.session != session]
            label = turn.label or one_line(prompt)
            with records.transaction():
                records.save_turn(replace(turn, label=label, shared=turn.shared or bool(others)))
                for other in others:
                    records.save_turn(replace(other, shared=True))

    def relabel(self, session: str, prompt: str, ended: Checkpoint | None = None) -> None:
        """Give the open turn, or the one that `ended`, a prompt that became known late."""
        records = self.history.records
        with self.history.locked():
            if ended:
                records.relabel({ended.number, ended.base or 0}, one_line(prompt))
            elif (turn := self._turn(session)).started_at is not None:
                records.save_turn(replace(turn, label=one_line(prompt)))

    def end(
        self,
        session: str,
        *,
        position: Position | None = None,
        at: float | None = None,
        followed: Callable[[], bool] = lambda: False,
    ) -> Checkpoint | None:
        """Close the open turn, and prepare the next. Returns its checkpoint, if files changed.

        What has changed since `at` is left out. `followed` tells whether the next prompt is in.
        """
        with self.history.locked() as lock:
            turn = self._turn(session)
            if turn.started_at is None:
                return None
            try:
                after = self._snapshot(lock)
                if at is not None and after and turn.snapshot not in ("", after.id):
                    after = self._as_it_ended(turn, after, at, followed())
                return self._record(turn, after, position)
            except Exception:
                # An agent that has stopped must not hold up reverts, and the state before its turn
                # matters most when it has wrecked the folder.
                self.history.records.delete_turn(session)
                self._record(turn, None, None)
                raise

    def close(self, session: str) -> Checkpoint | None:
        """Forget a session that has ended, keeping what its last turn changed."""
        try:
            return self.end(session)
        except FolderMissing:
            return None
        finally:
            self.history.records.delete_turn(session)

    def close_abandoned(self) -> None:
        """Close the turns that were begun with a pid, and whose process has gone."""
        for turn in self.history.records.turns():
            if _abandoned(turn):
                self.close(turn.session)

    def working(self) -> list[CheckpointedTurn]:
        """The open turns in the workspace, oldest first."""
        turns = self.history.records.turns()
        return [turn for turn in turns if turn.started_at is not None and not _abandoned(turn)]

    def wait_until_idle(self, seconds: float, session: str = "") -> None:
        """Wait until no session but `session` is working. Raises AgentWorking after `seconds`."""
        deadline = time.monotonic() + seconds
        while busy := [turn.session for turn in self.working() if turn.session != session]:
            if time.monotonic() >= deadline:
                raise AgentWorking(
                    f"an agent is working here (session {one_line(', '.join(busy))}); "
                    "wait for its turn to end, or stop it"
                )
            time.sleep(0.05)

    def refresh_idle(self, snapshot: Snapshot) -> None:
        """Start each idle session's next turn from `snapshot`, so others' changes are not in it."""
        for turn in self.history.records.turns():
            if turn.started_at is None:
                self.history.records.save_turn(self._idle(turn.session, snapshot))

    def _as_it_ended(
        self, turn: CheckpointedTurn, fresh: Snapshot, at: float, followed: bool
    ) -> Snapshot:
        objects, before = self.history.objects, self.history.load(turn.snapshot)
        after = rewound(objects, before, fresh, at)
        # The turn may also have changed the files that were rewound. Unless another checkpoint
        # will hold their earlier state, count them as this turn's, so that they can be undone.
        kept = after is fresh or followed or compare(objects, before, after)
        return after if kept else fresh

    def _turn(self, session: str) -> CheckpointedTurn:
        stored = (turn for turn in self.history.records.turns() if turn.session == session)
        return next(stored, CheckpointedTurn(self.history.root, session))

    def _idle(self, session: str, snapshot: Snapshot | None) -> CheckpointedTurn:
        return CheckpointedTurn(
            self.history.root, session, snapshot.id if snapshot else "", time.time()
        )

    def _snapshot(self, lock: int) -> Snapshot | None:
        skip = self.history.records.skip()
        same_limits = skip and skip.limits == repr(self.history.limits)
        if skip and same_limits and 0 <= time.time() - skip.at < SKIP_SECONDS:
            return None
        try:
            return self.history.snapshot(lock)
        except WorkspaceSkipped:
            return None

    def _record(
        self, turn: CheckpointedTurn, after: Snapshot | None, position: Position | None
    ) -> Checkpoint | None:
        history, records = self.history, self.history.records
        idle = self._idle(turn.session, after)
        if not turn.snapshot or (after and after.id == turn.snapshot):
            records.save_turn(idle)
            return None
        before = history.load(turn.snapshot)
        changes = compare(history.objects, before, after) if after else []
        if after and not changes:
            records.save_turn(idle)
            return None
        draft = Checkpoint(
            0,
            CheckpointKind.BEFORE_TURN,
            before.id,
            turn.snapshot_at,
            label=turn.label,
            session=turn.session,
            shared=turn.shared,
            position=turn.position,
        )
        start = history.after_latest(draft, before)
        with records.transaction():
            # Kept even when there is no end to record, as when the turn outgrew a limit.
            start = records.add(start)
            records.save_turn(idle)
            if after is None:
                return None
            self.refresh_idle(after)
            end = replace(
                draft, kind=CheckpointKind.AFTER_TURN, snapshot=after.id, created_at=time.time()
            )
            end = with_counts(replace(end, position=position, base=start.number), changes)
            return records.add(end, (change.path for change in changes))


def _abandoned(turn: CheckpointedTurn) -> bool:
    if turn.pid is None or turn.started_at is None:
        return False
    import psutil

    try:
        process = psutil.Process(turn.pid)
        # A process younger than the turn only has the same pid. Start times are a little rough.
        reused = process.create_time() > turn.started_at + 5
        return reused or process.status() == psutil.STATUS_ZOMBIE
    except psutil.Error:
        return True
