"""ralph's checkpoints, each with its place in the conversation."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.turns import Turns
from termdeck.checkpoints.upkeep import keep_small, prune_if_idle
from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.core.checkpoint import CallLog, Checkpoint, CheckpointKind, Position
from termdeck.core.errors import TermdeckError
from termdeck.core.secrets import masked
from termdeck.core.text import one_line
from termdeck.ralph.conversation import RalphConversation
from termdeck.ralph.workplace import Workplace

_PRUNE_SECONDS = 6 * 3600


class Checkpointer:
    """A checkpoint that the user asked for must succeed. Others fail with one warning."""

    def __init__(
        self,
        place: Workplace,
        history: CheckpointHistory,
        settings: CheckpointSettings,
        conversation: RalphConversation,
        session: str,
    ) -> None:
        self._history, self._settings, self._conversation = history, settings, conversation
        self._session = session or conversation.id[:8]
        self._options, self._say = place.options, place.output.say
        self._covered: set[Path] = set()
        self._started = self._warned = False

    def name(self, name: str) -> None:
        if not self._options.dry_run:
            position = self._conversation.position
            self._announce(self._history.take(name, session=self._session, position=position))
            self._started = True

    @contextmanager
    def turn(self, prompt: str, start: Position) -> Iterator[None]:
        """Take checkpoints around the work on one prompt. Reverts wait until it has ended."""
        if not (self._started or self._options.dry_run):
            with self._warning_on_failure():
                self._take("ralph starts", start)
            self._started = True
        if self._options.dry_run or not self._settings.automatic:
            yield
            return
        turns, since = Turns(self._history), time.time()
        try:
            with self._warning_on_failure():
                turns.close_abandoned()
                home = {"XDG_DATA_HOME": str(self._history.paths.data.parent)}
                log = CallLog("ralph", self._conversation.id, home)
                turns.begin(
                    self._session,
                    prompt,
                    refresh=True,
                    position=start,
                    pid=os.getpid(),
                    since=since,
                    log=log,
                )
            yield
        finally:
            with self._warning_on_failure():
                self._announce(turns.end(self._session, position=self._conversation.position))
                turns.close(self._session)
            with suppress(TermdeckError):
                keep_small(self._history)

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """What changes while ralph waits for the user is no part of its turn."""
        turns = Turns(self._history)
        if self._options.dry_run or not self._settings.automatic:
            yield
            return
        with self._warning_on_failure():
            turns.note(self._session, waits_from=time.time())
            turns.look()
        yield
        with self._warning_on_failure():
            turns.look()
            turns.note(self._session, waits_until=time.time())

    def before(self, action: str, files: Iterable[Path], destructive: bool, asked: bool) -> None:
        """Call it before a change. From now on checkpoints hold `files`, even ignored ones."""
        if new := {one for one in files if one.is_relative_to(self._history.root)} - self._covered:
            with self._warning_on_failure():
                self._history.cover(new)
                self._covered |= new
        automatic = destructive and self._settings.auto_checkpoint_before_destructive
        if asked:
            self._take(action, self._conversation.position)
        elif automatic or self._options.auto_checkpoint:
            with self._warning_on_failure():
                always = self._options.auto_checkpoint
                self._take(action, self._conversation.position, only_if_changed=not always)

    def prune(self) -> None:
        """Prune old checkpoints now and then, since there may be no server to do it."""
        stamp = self._history.objects.folder / "pruned"
        with suppress(TermdeckError, OSError, KeyboardInterrupt):
            due = not stamp.exists() or time.time() - stamp.stat().st_mtime > _PRUNE_SECONDS
            if due and not self._options.dry_run:
                stamp.touch()
                prune_if_idle(Turns(self._history))

    def _take(self, action: str, position: Position, only_if_changed: bool = False) -> None:
        """Take an unnamed checkpoint, which pruning removes in time."""
        history = self._history
        with history.locked() as lock:
            snapshot = history.snapshot(lock)
            label = one_line(masked(action))
            draft = Checkpoint(0, CheckpointKind.BEFORE_TURN, snapshot.id, time.time(), label=label)
            draft = replace(draft, session=self._session, position=position)
            held = [one.snapshot for one in history.checkpoints(limit=1)]
            if not (only_if_changed and snapshot.id in held):
                self._announce(history.records.add(history.after_latest(draft, snapshot)))

    def _announce(self, checkpoint: Checkpoint | None) -> None:
        if checkpoint:
            counts = f" (+{checkpoint.added} -{checkpoint.removed})"
            shown = counts if checkpoint.kind is CheckpointKind.AFTER_TURN else ""
            self._say("checkpoint", f"{checkpoint.number} {one_line(checkpoint.title, 60)}{shown}")

    @contextmanager
    def _warning_on_failure(self) -> Iterator[None]:
        try:
            yield
        except TermdeckError as error:
            if not self._warned:
                self._say("checkpoint", f"None was taken, so changes cannot be undone: {error}")
            self._warned = True
