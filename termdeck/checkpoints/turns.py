"""Checkpoints around each turn of an agent."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from termdeck.checkpoints.attribution import attribute
from termdeck.checkpoints.changes import Change, compare_all
from termdeck.checkpoints.credits import Credit, dump_credits, own_changes
from termdeck.checkpoints.errors import AgentWorking, CheckpointError, WorkspaceSkipped
from termdeck.checkpoints.history import CheckpointHistory, with_counts
from termdeck.checkpoints.ignored_files import is_by_product
from termdeck.checkpoints.rewind import rewound
from termdeck.checkpoints.snapshot import Snapshot
from termdeck.checkpoints.trail import marked
from termdeck.core.checkpoint import (
    CallLog,
    Checkpoint,
    CheckpointedTurn,
    CheckpointKind,
    Position,
    Span,
    Stint,
    Trail,
)
from termdeck.core.dataclass import dataclass
from termdeck.core.secrets import masked
from termdeck.core.text import one_line
from termdeck.store.checkpoints import stored_turns
from termdeck.workspace.root import FolderMissing

SKIP_SECONDS = 300
"""How long a skipped workspace is left unscanned, unless the limits change."""
_PROMPT_CHARACTERS = 4000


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
            turn = self.history.records.turn(session)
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
        since: float | None = None,
        log: CallLog | None = None,
    ) -> None:
        """Open a turn, from the state that was last prepared. An open turn only gains a label.

        Pass `refresh` if the agent cannot have started yet, to begin from the files as they are.
        Pass the agent's `pid` if nobody else would end the turn when that process dies.
        `since` is when the agent got its prompt, if that was a while ago.
        """
        records = self.history.records
        with self.history.locked() as lock:
            turn = self.history.records.turn(session)
            if turn.started_at is None:
                if refresh or not turn.snapshot:
                    turn = self._idle(session, self._snapshot(lock))
                now = time.time()
                stint = Stint(session, since or now, log=log)
                trail = Trail(stint, min(stint.began, turn.snapshot_at))
                turn = replace(turn, started_at=now, position=position, pid=pid, trail=trail)
            others = [
                other
                for other in records.turns()
                if other.started_at is not None and other.session != session
            ]
            shared = turn.shared or not all(map(_abandoned, others))
            with records.transaction():
                records.save_turn(replace(turn, label=turn.label or _label(prompt), shared=shared))
                for other in others:
                    if not (other.shared or _abandoned(other)):
                        records.save_turn(replace(other, shared=True))

    def relabel(self, session: str, prompt: str, ended: Checkpoint | None = None) -> None:
        """Give the open turn, or the one that `ended`, a prompt that became known late."""
        records = self.history.records
        with self.history.locked():
            if ended:
                records.relabel({ended.number, ended.base or 0}, _label(prompt))
            elif (turn := self.history.records.turn(session)).started_at is not None:
                records.save_turn(replace(turn, label=_label(prompt)))

    def note(
        self,
        session: str,
        *,
        log: CallLog | None = None,
        waits_from: float | None = None,
        waits_until: float | None = None,
    ) -> None:
        """Tell the open turn where its agent logs, or that a wait for the user began or ended."""
        with self.history.locked():
            turn = self.history.records.turn(session)
            if not turn.trail:
                return
            own = turn.trail.own
            waits = own.waits
            if (until := waits_until or waits_from) is not None:
                waits = _ended_by(waits, until)
            if waits_from is not None:
                waits = (*waits, (waits_from, math.inf))
            own = replace(own, waits=waits, log=log or own.log)
            self.history.records.save_turn(replace(turn, trail=replace(turn.trail, own=own)))

    def look(self) -> None:
        """Scan, so that the open turns can tell what has changed so far from what comes later."""
        with self.history.locked() as lock:
            self._snapshot(lock)

    def end(
        self,
        session: str,
        *,
        position: Position | None = None,
        at: float | None = None,
        followed: Callable[[], bool] = lambda: False,
        log: CallLog | None = None,
    ) -> Checkpoint | None:
        """Close the open turn, and prepare the next. Returns its checkpoint, if files changed.

        What has changed since `at` is left out. `followed` tells whether the next prompt is in.
        """
        with self.history.locked() as lock:
            turn = self.history.records.turn(session)
            if turn.started_at is None:
                return None
            turn = self._stopped(turn, at or time.time(), log)
            try:
                after = self._snapshot(lock, ending=session)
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

    def check_idle(self, session: str = "") -> None:
        """Raises AgentWorking if any session but `session` has a turn open."""
        if busy := [turn.session for turn in self.working() if turn.session != session]:
            raise AgentWorking(
                f"an agent is working here (session {one_line(', '.join(busy))}); "
                "wait for its turn to end, or stop it"
            )

    def refresh_idle(self, snapshot: Snapshot) -> None:
        """Start each idle session's next turn from `snapshot`, so others' changes are not in it."""
        for turn in self.history.records.turns():
            if turn.started_at is None:
                self.history.records.save_turn(self._idle(turn.session, snapshot))

    def _stopped(self, turn: CheckpointedTurn, at: float, log: CallLog | None) -> CheckpointedTurn:
        """Close its trail. It and the other open turns each learn when the other was at work."""
        trail = _trail(turn)
        waits = _ended_by(trail.own.waits, at)
        own = replace(trail.own, ended=at, waits=waits, log=log or trail.own.log)
        records = self.history.records
        with records.transaction():
            others = [each for each in stored_turns(records.database) if _overlap(turn, each)]
            for other in (each for each in others if each.snapshot):  # The rest get no checkpoint.
                theirs = replace(_trail(other), peers=(*_trail(other).peers, own))
                replace(records, root=other.root).save_turn(replace(other, trail=theirs))
        peers = (*trail.peers, *(_trail(other).own for other in others))
        return replace(turn, trail=replace(trail, own=own, peers=peers))

    def _as_it_ended(
        self, turn: CheckpointedTurn, fresh: Snapshot, at: float, followed: bool
    ) -> Snapshot:
        objects, before = self.history.objects, self.history.load(turn.snapshot)
        after = rewound(objects, before, fresh, at)
        # The turn may also have changed the files that were rewound. Unless another checkpoint
        # will hold their earlier state, count them as this turn's, so that they can be undone.
        kept = after is fresh or followed or _matters(compare_all(objects, before, after))
        return after if kept else fresh

    def _idle(self, session: str, snapshot: Snapshot | None) -> CheckpointedTurn:
        return CheckpointedTurn(
            self.history.root, session, snapshot.id if snapshot else "", time.time()
        )

    def _snapshot(self, lock: int, ending: str = "") -> Snapshot | None:
        skip = self.history.records.skip()
        same_limits = skip and skip.limits == repr(self.history.limits)
        if skip and same_limits and 0 <= time.time() - skip.at < SKIP_SECONDS:
            return None
        history, at = self.history, time.time()
        try:
            snapshot = history.snapshot(lock)
        except WorkspaceSkipped:
            return None
        for turn in history.records.turns():
            if turn.trail and turn.snapshot and turn.session != ending:
                with suppress(CheckpointError):  # That turn's lost copies must not stop this one.
                    trail = marked(history.objects, turn.trail, turn.snapshot, snapshot, at)
                    history.records.save_turn(replace(turn, trail=trail))
        return snapshot

    def _record(
        self, turn: CheckpointedTurn, after: Snapshot | None, position: Position | None
    ) -> Checkpoint | None:
        history, records = self.history, self.history.records
        idle = self._idle(turn.session, after)
        if not turn.snapshot:
            records.save_turn(idle)
            return None
        before = after if after and after.id == turn.snapshot else history.load(turn.snapshot)
        whole = compare_all(history.objects, before, after) if after else []
        credits: dict[str, Credit] = {}
        if after and (_matters(whole) or _trail(turn).marks or before.manifest.unwatched):
            credits = attribute(history.objects, _trail(turn), before, after, whole)
        changes = own_changes(history.objects, whole, credits, before)
        if after and not _matters([*whole, *changes]):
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
            return records.add(end, (change.path for change in changes), dump_credits(credits))


def _label(prompt: str) -> str:
    """The prompt is masked before it is cut, since the start of a key may not look like one."""
    return one_line(masked(prompt[:_PROMPT_CHARACTERS]))


def _matters(changes: list[Change]) -> bool:
    """A turn that has only added to a log, or the like, is not worth a checkpoint."""
    return any(not (each.ignored and each.new and is_by_product(each.path)) for each in changes)


def _overlap(turn: CheckpointedTurn, other: CheckpointedTurn) -> bool:
    """Whether `other` is open in the same files, as it also is in a plain folder within another."""
    outer, inner = sorted((turn.root, other.root))
    shares = inner == outer or (inner.is_relative_to(outer) and not (inner / ".git").exists())
    return shares and other.started_at is not None and other.session != turn.session


def _trail(turn: CheckpointedTurn) -> Trail:
    """The turn's trail. One that version 0.1.0 opened has none, and gets an empty one."""
    return turn.trail or Trail(Stint(turn.session, turn.started_at or 0), turn.snapshot_at)


def _ended_by(waits: tuple[Span, ...], at: float) -> tuple[Span, ...]:
    return tuple((start, min(end, at)) for start, end in waits if start < at)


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
