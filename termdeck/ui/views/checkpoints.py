"""Every checkpoint of one workspace."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from termdeck.checkpoints.diffs import Diffs
from termdeck.checkpoints.opening import history_at
from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.core.checkpoint import Checkpoint, CheckpointKind
from termdeck.core.text import one_line, plural
from termdeck.turns.checkpoints.listings import CheckpointListing, CheckpointsChanged, read_listing
from termdeck.ui import session_spans as who
from termdeck.ui.badges import since
from termdeck.ui.client import Client
from termdeck.ui.keynames import key_of
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, fit, wrap
from termdeck.ui.views.checkpoint_actions import ask_name, checkpoint_actions
from termdeck.ui.views.checkpoint_diffs import show_between
from termdeck.ui.views.checkpoint_history import diff_files
from termdeck.ui.views.dialog import Confirm
from termdeck.ui.views.diff_preview import changes_lines
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.rows import Actions, ListRow, RowsView
from termdeck.ui.widgets.loader import Reading
from termdeck.ui.widgets.preview import ItemPreview, Previewed
from termdeck.ui.workspace_names import workspace_title


class CheckpointsView(RowsView):
    modes = ("checkpoints", "checkpoint-list", "preview", "list")
    follows = False

    def __init__(self, client: Client, root: Path) -> None:
        self._root = root
        self._listing = CheckpointListing()
        self._marked: Checkpoint | None = None
        key = key_of(client.keymap, "checkpoints", "create")
        self.empty = (
            "No checkpoints here yet. Each turn of an agent that changes a file adds one, "
            f"which you can then read or undo. {key} takes one now."
        )
        super().__init__(client)
        self.preview = ItemPreview(self, self.previewed)
        self.listen(CheckpointsChanged, lambda _: client.spawn(self.reload()))

    async def load(self) -> None:
        self._listing = await self.client.deck.store.run(read_listing, self._root)
        self._show()

    def _show(self) -> None:
        listed = self._listing.checkpoints
        counts = max((spans.width(_counts(each)) for each in listed), default=0)
        self.show([self._row(each, counts) for each in listed])

    def heading(self, width: int) -> list[Line]:
        folder = workspace_title(self.client, self._root)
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

    def _row(self, checkpoint: Checkpoint, counts: int) -> ListRow:
        """`counts` is the width of the column of changed lines."""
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
        sessions = self.client.deck.sessions
        if checkpoint.session in sessions.records:
            author = sessions.label(checkpoint.session)
            left.append(("muted", f"  {author}" if author != checkpoint.title else ""))
        files = plural(checkpoint.files, "file") if checkpoint.files else ""
        return ListRow(
            str(number),
            left,
            [
                ("text", " "),
                *fit(_counts(checkpoint), counts),
                ("muted", f"{since(checkpoint.created_at):>4}"),
            ],
            partial(self._actions, checkpoint),
            partial(self._previewed, checkpoint),
            aside=[("muted", f"{files:>10}")],
        )

    def list_width(self, width: int) -> int:
        return min(width // 2, 96)

    def _previewed(self, chosen: Checkpoint) -> Previewed:
        """What it changed; while another is marked, how the two differ."""
        deck, marked = self.client.deck, None if self._marked == chosen else self._marked
        old, new = sorted((marked or chosen, chosen), key=lambda each: each.created_at)
        settings = deck.settings[CheckpointSettings]

        def lines(width: int) -> Iterator[Line]:
            with history_at(deck.paths, settings, self._root) as history:
                diff = Diffs(history).between(old, new) if marked else Diffs(history).of(chosen)
            empty = "No file changed." if marked or chosen.base else "It is the first."
            return changes_lines(diff_files(diff), width, empty)

        what = f"From {old.number} to {new.number}" if marked else f"{new.number} {new.title}"
        has_author = chosen.session in deck.sessions.records and not marked
        author = deck.sessions.label(chosen.session) if has_author else chosen.title
        title = [("strong", what), ("muted", "" if author == chosen.title else f" · {author}")]
        return Previewed((old.number, new.number), title, reading=Reading(lines))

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


def _counts(checkpoint: Checkpoint) -> Line:
    return who.line_counts(checkpoint.added, checkpoint.removed)
