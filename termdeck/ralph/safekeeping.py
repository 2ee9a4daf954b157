"""ralph's checkpoints, each with its place in the conversation."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from termdeck.checkpoints.history import History
from termdeck.checkpoints.turns import Turns
from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.core.checkpoint import Checkpoint, Kind
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.ralph.conversation import Conversation
from termdeck.ralph.workplace import Workplace


class Safekeeping:
    """A checkpoint that the user asked for must succeed. Others fail with one warning."""

    def __init__(
        self,
        place: Workplace,
        history: History,
        settings: CheckpointSettings,
        conversation: Conversation,
        session: str,
    ) -> None:
        self._history, self._settings, self._conversation = history, settings, conversation
        self._session = session or conversation.id
        self._options, self._say = place.options, place.output.say
        self._covered: set[Path] = set()
        self._started = self._warned = False

    def name(self, name: str) -> None:
        if not self._options.dry_run:
            position = self._conversation.position
            self._tell(self._history.take(name, session=self._session, position=position))
            self._started = True

    @contextmanager
    def turn(self, prompt: str) -> Iterator[None]:
        """An open turn also keeps reverts away."""
        if self._options.dry_run:
            yield
            return
        turns, position = Turns(self._history), self._conversation.position
        with self._tolerantly():
            if not self._started:
                self._started = True
                self.take("ralph starts")
                turns.close_abandoned()
            turns.close(self._session)
            turns.begin(self._session, prompt, refresh=True, position=position, pid=os.getpid())
        try:
            yield
        finally:
            with self._tolerantly():
                self._tell(turns.end(self._session, position=self._conversation.position))
                turns.close(self._session)

    def before(self, action: str, file: Path | None, destructive: bool, asked: bool) -> None:
        with self._tolerantly():
            if file and file not in self._covered and file.is_relative_to(self._history.root):
                self._history.cover([file])
                self._covered.add(file)
        automatic = destructive and self._settings.auto_checkpoint_before_destructive
        if asked:
            self.take(action)
        elif automatic or self._options.auto_checkpoint:
            with self._tolerantly():
                self.take(action, only_if_changed=not self._options.auto_checkpoint)

    def take(self, action: str, only_if_changed: bool = False) -> None:
        """It has no name, so that it is pruned in time."""
        history = self._history
        with history.locked() as lock:
            snapshot = history.snapshot(lock)
            draft = Checkpoint(
                0, Kind.BEFORE_TURN, snapshot.id, time.time(), label=one_line(action)
            )
            draft = replace(draft, session=self._session, position=self._conversation.position)
            held = [one.snapshot for one in history.checkpoints(limit=1)]
            if not (only_if_changed and snapshot.id in held):
                self._tell(history.records.add(history.after_latest(draft, snapshot)))

    def _tell(self, checkpoint: Checkpoint | None) -> None:
        if checkpoint:
            counts = f" (+{checkpoint.added} -{checkpoint.removed})"
            shown = counts if checkpoint.kind is Kind.AFTER_TURN else ""
            self._say("checkpoint", f"{checkpoint.number} {one_line(checkpoint.title, 60)}{shown}")

    @contextmanager
    def _tolerantly(self) -> Iterator[None]:
        try:
            yield
        except TermdeckError as error:
            if not self._warned:
                self._say("checkpoint", f"None was taken, so changes cannot be undone: {error}")
            self._warned = True
