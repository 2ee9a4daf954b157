"""Every checkpoint of one workspace."""

from functools import partial
from pathlib import Path

from termdeck.core.checkpoint import Checkpoint, Kind
from termdeck.core.text import one_line
from termdeck.deck.checkpoints.listings import CheckpointsChanged, Listing, read_listing
from termdeck.terminal.events import Mouse
from termdeck.ui.badges import since
from termdeck.ui.client import Client
from termdeck.ui.keynames import key_of
from termdeck.ui.text.diff import counts_line
from termdeck.ui.text.spans import Line, fit, layered, spread, wrap
from termdeck.ui.view import Handler, View
from termdeck.ui.views.checkpoint_actions import ask_name, checkpoint_actions
from termdeck.ui.views.checkpoint_diffs import show_between
from termdeck.ui.views.dialog import Confirm
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.picker import Entry, Picker
from termdeck.workspace.files.names import shown

_WIDE = 70


class CheckpointsView(View):
    modes = ("checkpoints", "checkpoint-list", "list")

    def __init__(self, client: Client, root: Path) -> None:
        super().__init__(client)
        self._root = root
        self._listing: Listing | None = None
        self._rows: tuple[Checkpoint, ...] = ()
        self._index = self._top = 0
        self._marked: Checkpoint | None = None
        self._first_row, self._height = 1, 1
        self._stop = client.deck.events.listen(CheckpointsChanged, self._reload)
        self._reload()

    def _reload(self, _: object = None) -> None:
        self.client.spawn(self._load())

    async def _load(self) -> None:
        self._listing = await self.client.deck.store.run(read_listing, self._root)
        chosen = self._rows[self._index].number if self._rows else None
        self._rows = self._listing.checkpoints
        numbers = [each.number for each in self._rows]
        self._select(numbers.index(chosen) if chosen in numbers else self._index)

    def closed(self) -> None:
        self._stop()

    def lines(self, width: int, height: int) -> list[Line]:
        title = [("heading", "Checkpoints"), ("muted", f"  {shown(self._root)}")]
        place = f" {self._index + 1} of {len(self._rows)}" if self._rows else ""
        lines = [title_bar(title, [("muted", place)], width)]
        lines += [[("text", " "), *line] for line in wrap(self._note(), width - 2)]
        self._first_row, self._height = len(lines), max(1, height - len(lines))
        self._top = min(max(self._top, self._index - self._height + 1), self._index)
        self.client.tick(20)
        listed = enumerate(self._rows[self._top : self._top + self._height], self._top)
        return lines + [self._line(each, at == self._index, width) for at, each in listed]

    def _note(self) -> Line:
        if self._marked:
            key = key_of(self.client.keymap, "checkpoints", "open")
            return [
                ("accent", f"Choose another, and {key} compares it with {self._marked.number}.")
            ]
        if self._listing and self._listing.problem:
            return [("warning", one_line(self._listing.problem, 400))]
        if self._listing and not self._rows:
            key = key_of(self.client.keymap, "checkpoints", "create")
            return [
                ("muted", f"None yet. Each turn that changes a file adds one, and so does {key}.")
            ]
        return []

    def _line(self, checkpoint: Checkpoint, chosen: bool, width: int) -> Line:
        marked = self._marked is not None and checkpoint.number == self._marked.number
        left = [
            ("accent", ("▌" if chosen else " ") + ("◆" if marked else " ")),
            ("muted", f"{checkpoint.number:>{len(str(self._rows[0].number))}}  "),
            *[("warning", "shared ")] * checkpoint.shared,
            ("strong" if checkpoint.kind is Kind.NAMED else "text", checkpoint.title),
            ("muted", f"  {checkpoint.label}" if checkpoint.name else ""),
        ]
        record = self.client.deck.sessions.records.get(checkpoint.session)
        files = (
            f"{checkpoint.files} file{'s' * (checkpoint.files != 1)}" if checkpoint.files else ""
        )
        right = [
            *(fit([("muted", f"  {record.name if record else ''}")], 12) * (width >= _WIDE)),
            ("muted", f"{files:>10}"),
            *fit(counts_line(checkpoint.added, checkpoint.removed), 13),
            ("muted", f"{since(checkpoint.created_at):>4} "),
        ]
        line = spread(left, right if width >= _WIDE - 20 else [], width)
        return layered(line, "selected") if chosen else line

    def handler(self, action: str) -> Handler | None:
        if not self._rows:
            create = partial(ask_name, self.client, self._root)
            return self.close if action == "back" else create if action == "create" else None
        chosen, every = self._rows[self._index], len(self._rows)
        steps = {"up": -1, "down": 1, "page-up": -self._height, "page-down": self._height}
        steps |= {"top": -every, "bottom": every}
        if action in steps:
            return partial(self._select, self._index + steps[action])
        if action == "open" and self._marked:
            return partial(self._compare, self._marked, chosen)
        actions = checkpoint_actions(self.client, self._root, chosen)
        return actions.get(action) or super().handler(action)

    def mouse(self, event: Mouse) -> None:
        index = self._top + event.y - self._first_row
        if event.action == "scroll" and event.button in (4, 5):
            self._select(self._index + (1 if event.button == 5 else -1))
        elif event.action == "press" and self._top <= index < len(self._rows):
            self._select(index)
            if event.button == 1 and (show := self.handler("open")):
                show()

    def _select(self, index: int) -> None:
        self._index = max(0, min(index, len(self._rows) - 1))

    def _compare(self, *pair: Checkpoint) -> None:
        self._marked = None
        old, new = sorted(pair, key=lambda each: each.created_at)
        self.client.spawn(show_between(self.client, self._root, old, new))

    def on_mark(self) -> None:
        chosen = self._rows[self._index]
        self._marked = None if self._marked == chosen else chosen

    def on_search(self) -> None:
        def go_to(checkpoint: Checkpoint) -> None:
            self._select(self._rows.index(checkpoint) if checkpoint in self._rows else self._index)

        entries = [
            Entry(
                f"{each.number} {each.title}", partial(go_to, each), remark=since(each.created_at)
            )
            for each in self._rows
        ]
        self.client.open(Picker(self.client, "Checkpoints", entries))

    def on_forget(self) -> None:
        chosen = self._rows[self._index]
        where = {"checkpoint": str(chosen.number), "workspace": str(self._root)}
        question = f"Forget {chosen.number} ({chosen.title})? You cannot revert to it afterwards."
        forget = partial(self.client.run, "checkpoint forget", **where)
        self.client.open(Confirm(self.client, "Forget", question, forget))

    def on_back(self) -> None:
        if self._marked:
            self._marked = None
        else:
            self.close()
