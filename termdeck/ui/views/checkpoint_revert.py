"""Show what a revert or an undo would change, and ask before making it."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from termdeck.checkpoints.changes import Change
from termdeck.checkpoints.diffs import Diff
from termdeck.checkpoints.errors import AgentWorking, StalePreview
from termdeck.checkpoints.history import CheckpointHistory
from termdeck.commands.handlers.checkpoint_reverts import ProposedRevert, propose, working_sessions
from termdeck.commands.revert_words import (
    proposal_lines,
    proposal_title,
    unclear_question,
    waiting_note,
)
from termdeck.core.errors import TermdeckError
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint, key_of
from termdeck.ui.screen_part import Handler
from termdeck.ui.settle_guard import SettleGuard
from termdeck.ui.text.diff import diff_lines
from termdeck.ui.text.spans import Line, wrap
from termdeck.ui.views.checkpoint_history import diff_files, read_history
from termdeck.ui.views.diff import DiffView
from termdeck.ui.views.page import Page
from termdeck.workspace.pacing import paced

_LOOK_SECONDS = 0.3
_MOST_FILES = 30
_MOST_ROWS = 600


class RevertView(Page):
    modes = ("revert", "confirm", "list")

    def __init__(
        self, client: Client, root: Path, number: int, files: Sequence[str] = (), undo: bool = False
    ) -> None:
        super().__init__(client, "Undo" if undo else "Revert", self._content_lines)
        self._root, self._number, self._files, self._undo = root, str(number), list(files), undo
        self._files_only = False
        self._proposal: ProposedRevert | None = None
        self._unanswered: list[Change] = []
        """The unclear files that are still to be asked about, once the user has agreed."""
        self._included: list[str] = []
        self._note: Line = []
        self._diff_for: tuple[Diff, int] | None = None
        self._diff_rows: list[Line] = []
        self._asking = self._applying = False
        self._settle_guard = SettleGuard(client)
        self._task = client.spawn(self._propose())

    def _content_lines(self, width: int) -> list[Line]:
        if self._proposal is None:
            return []
        if self._diff_for != (wanted := (self._diff(self._proposal), width)):
            self._diff_for, self._diff_rows = wanted, []
            self.cleanup.callback(self.client.deck.events.spawn(self._draw_diff(*wanted)).cancel)
        summary = (part for line in proposal_lines(self._proposal) for part in wrap(line, width))
        return [[], *summary, *self._diff_rows]

    def _diff(self, proposal: ProposedRevert) -> Diff:
        """While it asks about one file, the diff is that file's."""
        diff = proposal.preview.diff
        return replace(diff, changes=tuple(self._unanswered[:1]) or diff.changes)

    async def _draw_diff(self, diff: Diff, width: int) -> None:
        def rows() -> Iterator[Line]:
            for patch in islice(diff.patches(), _MOST_FILES):
                yield []
                yield from diff_lines(patch, width)

        drawn = await asyncio.to_thread(list, paced(islice(rows(), _MOST_ROWS)))
        if len(drawn) == _MOST_ROWS or len(diff.changes) > _MOST_FILES:
            key = key_of(self.client.keymap, "revert", "diff")
            drawn += [[], [("muted", "… "), ("key", key), ("muted", " shows all of the diff")]]
        if self._diff_for == (diff, width):
            self._diff_rows = drawn
            self.refresh()
            self.client.redraw()

    def footer(self, width: int) -> list[Line]:
        note = list(self._note)
        if self._asking:
            keymap = self.client.keymap
            yes, no = key_of(keymap, "confirm", "yes"), key_of(keymap, "confirm", "no").upper()
            keys = f"[{yes}/{no}/{key_of(keymap, 'revert', 'diff')}]"
            question = "Go ahead?"
            if self._proposal and self._unanswered:
                question = unclear_question(self._proposal, self._unanswered[0])
            note += [("strong", f"{question} "), ("key", keys)]
        return [[], *([("text", " "), *line] for line in wrap(note, width - 2))]

    def _tell(self, role: str, text: str) -> None:
        self._note, self._asking = [(role, text)], False
        self.client.redraw()

    async def _propose(self, remark: str = "") -> None:
        def look(history: CheckpointHistory) -> ProposedRevert:
            return propose(
                context, history, self._number, self._files, self._files_only, self._undo
            )

        client, context = self.client, self.client.context
        unexpected = bool(remark)
        self._unanswered, self._included = [], []
        try:
            while names := await read_history(
                client, self._root, lambda h: working_sessions(context, h)
            ):
                unexpected = True
                self._tell("warning", waiting_note(names))
                await asyncio.sleep(_LOOK_SECONDS)
            self._tell("muted", "Reading the files…")
            self._proposal = await read_history(client, self._root, look)
        except TermdeckError as error:
            self._proposal = None
            self.refresh()
            self._tell("error", client.deck.events.describe(error))
            return
        self._title = proposal_title(self._proposal)
        self._tell("warning", remark)
        self._asking = bool(self._proposal)
        if unexpected:
            self._settle_guard.note_change()
        self.refresh()

    async def _apply(self, proposal: ProposedRevert) -> None:
        try:
            done = await self.client.call(
                "checkpoint apply",
                checkpoint=self._number,
                token=proposal.token,
                file=self._files,
                include=self._included,
                files_only=self._files_only,
                undo=self._undo,
                workspace=str(self._root),
            )
        except (AgentWorking, StalePreview):
            if self in self.client.views:
                remark = "The workspace has changed, so this is a new preview. "
                self._task = self.client.spawn(self._propose(remark))
                return
            raise
        except TermdeckError:
            self.close()
            raise
        finally:
            self._applying = False
        self.close()
        self.client.say(done)

    def handler(self, action: str) -> Handler | None:
        if self._applying:
            return None
        if action in ("yes", "diff", "files-only") and not self._asking:
            return None
        if action == "files-only" and not (self._files_only or self._rolls_back()):
            return None
        if action == "all" and not self._unanswered:
            return None
        return super().handler(action)

    def hints(self) -> list[Hint]:
        return [hint for hint in super().hints() if self._asking or hint[1] != "no"]

    def _rolls_back(self) -> bool:
        return self._proposal is not None and self._proposal.conversation is not None

    def closed(self) -> None:
        self._task.cancel()
        super().closed()

    def on_yes(self) -> None:
        self._settle_guard.run_if_settled(self._go_ahead)

    def _go_ahead(self) -> None:
        if self._unanswered:
            self._included.append(self._unanswered.pop(0).path)
        elif self._proposal:
            self._unanswered = list(self._proposal.preview.unclear)
        self._ask_or_apply()

    def _ask_or_apply(self) -> None:
        if self._unanswered:
            self.refresh()
            self.client.redraw()
        elif self._proposal:
            self._applying = True
            self._tell("muted", "Putting the files back…")
            self.client.spawn(self._apply(self._proposal))

    def on_all(self) -> None:
        self._included += [change.path for change in self._unanswered]
        self._unanswered = []
        self._ask_or_apply()

    def on_no(self) -> None:
        if self._unanswered:
            del self._unanswered[0]
            self._ask_or_apply()
        else:
            self.close()

    def on_cancel(self) -> None:
        self.close()

    def on_diff(self) -> None:
        if self._proposal:
            files = diff_files(self._diff(self._proposal))
            view = DiffView(self.client, self._root, f"Preview: {self._title}", files)
            self.client.spawn(view.open())

    def on_files_only(self) -> None:
        self._files_only, self._asking = not self._files_only, False
        self._task = self.client.spawn(self._propose())
