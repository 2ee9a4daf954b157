"""Every checkpoint of one workspace."""

from functools import partial
from pathlib import Path

from termdeck.core.checkpoint import Checkpoint, CheckpointKind
from termdeck.core.text import one_line, plural
from termdeck.turns.checkpoints.listings import CheckpointListing, CheckpointsChanged, read_listing
from termdeck.ui.badges import since
from termdeck.ui.client import Client
from termdeck.ui.keynames import key_of
from termdeck.ui.text.diff import counts_line
from termdeck.ui.text.paths import abbreviated
from termdeck.ui.text.spans import Line, fit, wrap
from termdeck.ui.views.checkpoint_actions import ask_name, checkpoint_actions
from termdeck.ui.views.checkpoint_diffs import show_between
from termdeck.ui.views.dialog import Confirm
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.rows import Actions, ListRow, RowsView
from termdeck.workspace.files.names import shown

_WIDE = 80


class CheckpointsView(RowsView):
    modes = ("checkpoints", "checkpoint-list", "list")
    follows = False

    def __init__(self, client: Client, root: Path) -> None:
        self._root = root
        self._listing = CheckpointListing()
        self._marked: Checkpoint | None = None
        self._is_wide = True
        key = key_of(client.keymap, "checkpoints", "create")
        self.empty = (
            "No checkpoints here yet. Each turn of an agent that changes a file adds one, "
            f"which you can then read or undo. {key} takes one now."
        )
        super().__init__(client)
        self.listen(CheckpointsChanged, lambda _: client.spawn(self.reload()))

    async def load(self) -> None:
        self._listing = await self.client.deck.store.run(read_listing, self._root)
        self._show()

    def _show(self) -> None:
        self.show([self._row(each) for each in self._listing.checkpoints])

    def heading(self, width: int) -> list[Line]:
        if self._is_wide != (width >= _WIDE):
            self._is_wide = width >= _WIDE
            if self.loaded:
                self._show()
        folder = shown(abbreviated(str(self._root), self.client.context.env))
        title = [("heading", "Checkpoints"), ("muted", f"  {folder}")]
        place = f" {self.listbox.selected + 1} of {len(self.rows)}" if self.rows else ""
        note = ([("text", " "), *line] for line in wrap(self._note(), width - 2))
        return [title_bar(title, [("muted", place)], width), *note]

    def _note(self) -> Line:
        if self._marked:
            key = key_of(self.client.keymap, "checkpoints", "open")
            text = f"Choose another, and {key} compares it with {self._marked.number}."
            return [("accent", text)]
        return [("warning", one_line(self._listing.problem, 400))]

    def _row(self, checkpoint: Checkpoint) -> ListRow:
        number, listing = checkpoint.number, self._listing
        undone = number in listing.undone
        role = (
            "muted" if undone else "strong" if checkpoint.kind is CheckpointKind.NAMED else "text"
        )
        left = [
            ("accent", "◆" if self._marked and self._marked.number == number else " "),
            ("muted", f"{number:>{len(str(listing.checkpoints[0].number))}}  "),
            ("muted strong", "(undone) " if undone else ""),
            ("warning", "(shared) " if checkpoint.shared else ""),
            (role, checkpoint.title),
        ]
        record = self.client.deck.sessions.records.get(checkpoint.session)
        files = plural(checkpoint.files, "file")
        right = [
            *fit([("muted", f"  {record.name if record else ''}")], 12 if self._is_wide else 0),
            ("muted", f"{files if checkpoint.files else '':>10}"),
            *fit(counts_line(checkpoint.added, checkpoint.removed), 12),
            ("muted", f"{since(checkpoint.created_at):>4}"),
        ]
        return ListRow(str(number), left, right, partial(self._actions, checkpoint))

    def _actions(self, chosen: Checkpoint) -> Actions:
        actions = checkpoint_actions(self.client, self._root, chosen)
        actions |= {
            "mark": lambda: self._mark(None if self._marked == chosen else chosen),
            "copy": partial(self.client.copy, str(chosen.number)),
            "forget": partial(self._forget, chosen),
        }
        if self._marked:
            actions["open"] = partial(self._compare, self._marked, chosen)
        return actions

    def _mark(self, checkpoint: Checkpoint | None) -> None:
        self._marked = checkpoint
        self._show()

    def _compare(self, *pair: Checkpoint) -> None:
        self._mark(None)
        old, new = sorted(pair, key=lambda each: each.created_at)
        self.client.spawn(show_between(self.client, self._root, old, new))

    def _forget(self, chosen: Checkpoint) -> None:
        where = {"checkpoint": str(chosen.number), "workspace": str(self._root)}
        question = f"Forget {chosen.number} ({chosen.title})? You cannot revert to it afterwards."
        forget = partial(self.client.run, "checkpoint forget", **where)
        self.client.open(Confirm(self.client, "Forget", question, forget))

    def on_create(self) -> None:
        ask_name(self.client, self._root)

    def on_back(self) -> None:
        if self._marked:
            self._mark(None)
        else:
            self.close()
