"""The one view for every diff: changed files, the patch of one of them, and its review."""

import asyncio
from collections import Counter
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.text import plural
from termdeck.prompts.reviews import ReviewChanged, Reviews
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint
from termdeck.ui.screen_part import Handler
from termdeck.ui.session_spans import line_counts
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, cells, fit, layered, path_end, spread
from termdeck.ui.views.diff_file import DiffFile
from termdeck.ui.views.diff_preview import changes_lines
from termdeck.ui.views.files.actions import edit, send
from termdeck.ui.views.files.viewer import view_file
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.patch import Patch
from termdeck.ui.views.review.actions import CommentDialog, ask_to_drop, edit_comment, send_comments
from termdeck.ui.views.review.comments import CommentsView
from termdeck.ui.views.review.seen import SeenFiles
from termdeck.ui.views.rows import follow, message_lines
from termdeck.ui.widgets.list_view import ListView
from termdeck.ui.widgets.loader import Reading
from termdeck.ui.widgets.preview import Previewed
from termdeck.ui.widgets.steps import WHEEL_LINES
from termdeck.workspace.files.quoting import quote_file, quote_hunk
from termdeck.workspace.pacing import paced
from termdeck.workspace.repository.patches import Hunk, hunks_of

_MARKS = {
    "created": ("ok", "A"),
    "deleted": ("error", "D"),
    "modified": ("warning", "M"),
    "renamed": ("accent", "R"),
    "conflict": ("error", "!"),
}
_FOLLOW_SECONDS = 0.5
_LEAST_LIST_WIDTH = 22


class DiffView(ListView):
    marks_hunk = False
    """A bar shows which hunk has the cursor."""
    follows = False
    """`load` is called now and then while the view is in front."""

    def __init__(
        self,
        client: Client,
        root: Path,
        title: str,
        files: Sequence[DiffFile] = (),
        *,
        empty: str = "Nothing has changed.",
        author: str = "",
        mode: str = "",
        actions: Mapping[str, Callable[[DiffFile], object]] | None = None,
    ) -> None:
        """`root` is the files' workspace, and `author` the session or run that changed them.

        `actions` are those of the caller's own keymap `mode`; each gets the file on show.
        """
        super().__init__(client)
        self.modes = (*filter(None, [mode]), "diff", "hunks", "list")
        self.root, self._author = root, author
        self._title, self._empty, self._actions = title, empty, actions or {}
        self._reviews, self._seen = client.deck.part(Reviews), SeenFiles(client, root)
        self._comments = self._reviews.of(root)
        self.listbox.on_wheel = self.move
        self._files: Sequence[DiffFile] = ()
        self.patch = Patch(client, "", self.marks_hunk)
        self.cleanup.callback(lambda: self.patch.stop())
        self._is_started = False
        self.show_files(files)

    @property
    def file(self) -> DiffFile | None:
        return self._files[self.listbox.selected] if self._files else None

    def show_files(self, files: Sequence[DiffFile], key: str = "") -> None:
        """Show the file with `key`; or stay on this one, or go to what has taken its place."""
        before, index = self.file, min(self.listbox.selected, max(0, len(files) - 1))
        key = key or (before.key if before else "")
        if key and files and files[index].key != key:
            index = next((at for at, file in enumerate(files) if file.key == key), index)
        self._files, self.listbox.selected = files, index
        self._totals = _counts(sum(f.added for f in files), sum(f.removed for f in files))
        self._longest_name = max((len(file.path) for file in files), default=0)
        if (file := self.file) and not (before and before.key == file.key):
            self._open(file)
        elif file and before and before.stamp != file.stamp:
            self._load(file.patch)
        self.client.spawn(self._seen.check(files))

    def go_to_first_of(self, paths: Container[str]) -> None:
        if first := next((file for file in self._files if file.path in paths), None):
            self.show_files(self._files, first.key)

    async def open(self) -> None:
        """Open it once its first patch is read, so that the first key has lines to act on."""
        with self.client.busy("reading the diff"):
            await self.patch.loaded()
        self.client.open(self)

    async def load(self) -> None:
        """A view that `follows` reads its files again here, and shows them if they have changed."""

    def _start(self) -> None:
        """Start at the first frame. A view that never opens is never closed, and would leak."""

        async def look() -> None:
            with suppress(TermdeckError):  # git was caught in mid-change, or the folder has gone.
                await self.load()

        self._is_started = True
        self.listen(ReviewChanged, self._comments_changed)
        if self._comments != self._reviews.of(self.root):
            self._comments_changed(ReviewChanged())
        if self.follows:
            following = self.client.deck.events.spawn(follow(self, look, _FOLLOW_SECONDS))
            self.cleanup.callback(following.cancel)

    def _show(self, index: int, at_end: bool = False) -> None:
        if 0 <= index < len(self._files) and index != self.listbox.selected:
            self.listbox.selected = index
            self._open(self._files[index], at_end)

    def _open(self, file: DiffFile, at_end: bool = False) -> None:
        before = self.patch
        before.stop()
        self.preview = self.patch = Patch(self.client, file.path, self.marks_hunk, at_end)
        self.patch.title = self._patch_title
        self.patch.follow_on(before)
        self._load(file.patch)

    def _load(self, read: Callable[[], str] | None) -> None:
        if file := self.file:
            paths = (file.path, file.source)
            self.patch.load(read, [one for one in self._comments if one.anchor.path in paths])

    def _comments_changed(self, _: ReviewChanged) -> None:
        self._comments = self._reviews.of(self.root)
        self._load(None)

    def chosen(self) -> Hunk | None:
        """The hunk that has the cursor. None for a patch without hunks, such as a binary file's."""
        hunks = hunks_of(self.patch.content.text)
        return hunks[min(self.patch.hunk, len(hunks) - 1)] if hunks else None

    # --- Drawing ---

    def heading(self, width: int) -> list[Line]:
        if not self._is_started:
            self._start()
        count, seen, unsent = len(self._files), len(self._seen.keys), self._unsent()
        self._comment_counts = Counter(one.anchor.path for one in self._comments)
        is_wide, at = width >= 80, self.listbox.selected + 1
        facts: Line = []
        if unsent:
            facts.append(
                ("warning", f" {plural(unsent, 'comment')} ·" if is_wide else f" ✎{unsent}")
            )
        if seen:
            facts.append(("ok", f" {seen} seen ·" if is_wide else f" ✓{seen}"))
        if count:
            facts.append(("muted", f" file {at} of {count}" if width >= 60 else f" {at}/{count}"))
        totals = self._totals if width >= 60 else []
        return [title_bar([("heading", self._title)], [*facts, *totals], width)]

    def _unsent(self) -> int:
        return sum(not one.prompt for one in self._comments)

    def notice(self, width: int) -> list[Line]:
        return [] if self._files else message_lines(self._empty, "muted", width)

    def list_width(self, width: int) -> int:
        return min(44, width // 4, max(_LEAST_LIST_WIDTH, self._longest_name + 18))

    def list_height(self, height: int) -> int:
        return min(len(self._files), height // 5) if len(self._files) > 1 else 0

    def item_count(self) -> int:
        return len(self._files)

    def item_lines(self, index: int, width: int) -> list[Line]:
        file, chosen = self._files[index], index == self.listbox.selected
        comments, is_seen = self._comment_counts[file.path], file.key in self._seen.keys
        counts = [
            ("warning", f" ✎{comments}" if comments else ""),
            ("ok", " ●" if file.staged else ""),
            *_counts(file.added, file.removed),
            ("text", " "),
        ]
        room = width - 4 - spans.width(counts)
        mark = ("ok", "✓") if is_seen else _MARKS.get(file.status, ("muted", "?"))
        name = ("muted" if is_seen else "text", f" {path_end(file.name, room)}")
        line = spread([("accent", "▌" if chosen else " "), mark, name], counts, width)
        return [layered(line, "selected") if chosen else line]

    def _patch_title(self, width: int) -> Line:
        file = self._files[self.listbox.selected]
        place = (place := self.patch.place()) and f" {place} "
        seen = "seen" if file.key in self._seen.keys else ""
        facts = f" {' · '.join(filter(None, [file.status, file.note, seen]))} "
        room = width - cells(place)
        name = path_end(file.name, max(room // 2, room - 2 - cells(facts)))
        heading = [("border", "─ "), ("strong", name), ("muted", facts)]
        return [*fit(heading, room, ("border", "─")), ("muted", place)]

    # --- Input ---

    def handler(self, action: str) -> Handler | None:
        if not self._files:
            return super().handler(action) if action in ("back", "comments") else None
        if action in self._actions:
            return partial(self._actions[action], self._files[self.listbox.selected])
        patch, has_others = self.patch, len(self._files) > 1
        applies = {
            "next-file": has_others,
            "previous-file": has_others,
            "find": has_others,
            "send-comments": self._comments,
            "drop-comment": patch.comment,
            "other-side": patch.is_split,
        }
        if not applies.get(action, True):
            return None
        # The keys of a list move in the patch here. Files have keys of their own.
        everything = len(patch.content.lines) + patch.height
        moves: dict[str, Handler] = {
            "up": partial(patch.move, -1),
            "down": partial(patch.move, 1),
            "page-up": partial(patch.turn_page, -1),
            "page-down": partial(patch.turn_page, 1),
            "top": partial(patch.move, -everything),
            "bottom": partial(patch.move, everything),
        }
        return moves.get(action) or super().handler(action)

    def hints(self) -> list[Hint]:
        """The keys for reviewing come first, since a narrow screen shows only a few hints."""
        return sorted(super().hints(), key=lambda hint: hint[1] not in ("comment", "send"))

    def move(self, step: int) -> None:
        self._show(self.listbox.selected + step)

    def wheel(self, step: int) -> None:
        self.patch.scroll(step * WHEEL_LINES)

    def on_next_file(self) -> None:
        self._show((self.listbox.selected + 1) % len(self._files))

    def on_previous_file(self) -> None:
        self._show((self.listbox.selected - 1) % len(self._files))

    def on_next_hunk(self) -> None:
        if self.patch.is_loaded and not self.patch.step(1):
            self._show(self.listbox.selected + 1)

    def on_previous_hunk(self) -> None:
        if not self.patch.step(-1):
            self._show(self.listbox.selected - 1, at_end=True)

    def on_other_side(self) -> None:
        self.patch.on_old_side = not self.patch.on_old_side

    def on_layout(self) -> None:
        self.patch.wants_split = not self.patch.is_split

    def on_back(self) -> None:
        if self.patch.range_start:
            self.patch.range_start = None
        else:
            self.close()

    def on_find(self) -> None:
        from termdeck.ui.views.files.finder import PathPicker

        places: dict[str, int] = {}
        files = self._files

        def read() -> list[str]:
            for index, file in paced(enumerate(files)):
                places.setdefault(file.path, index)
            return list(places)

        def previewed(path: str, _: int) -> Previewed:
            file = files[places[path]]
            reading = Reading(lambda width: changes_lines([file], width, ""))
            return Previewed(path, [("strong", file.name)], reading=reading)

        def pick(path: str, _: int) -> None:
            self.go_to_first_of([path])

        self.client.open(PathPicker(self.client, read, pick, previewed))

    def on_copy(self) -> None:
        async def copy(file: DiffFile) -> None:
            self.client.copy(await asyncio.to_thread(file.patch))

        self.client.spawn(copy(self._files[self.listbox.selected]))

    def on_view(self) -> None:
        if self.file:
            view_file(self.client, self.root, self.file.path, self.patch.line_number)

    def on_edit(self) -> None:
        if self.file:
            self.client.spawn(edit(self.client, self.root / self.file.path, self.patch.line_number))

    def on_send(self) -> None:
        if self.file:
            hunk = self.chosen()
            quote = partial(quote_hunk, hunk=hunk.text) if hunk else quote_file
            send(self.client, self.root / self.file.path, quote)

    # --- Review ---

    def on_range(self) -> None:
        self.patch.range_start = None if self.patch.range_start else self.patch.line

    def on_comment(self) -> None:
        patch = self.patch
        if patch.comment and not patch.range_start:
            edit_comment(self.client, patch.comment)
        elif patch.is_loaded:
            self.client.open(CommentDialog(self.client, self.root, patch.anchor(), self._author))
            patch.range_start = None

    def on_drop_comment(self) -> None:
        if self.patch.comment:
            ask_to_drop(self.client, self.patch.comment)

    def on_send_comments(self) -> None:
        self.client.spawn(send_comments(self.client, [one.id for one in self._comments]))

    def on_comments(self) -> None:
        self.client.open(CommentsView(self.client, self.root))

    def on_seen(self) -> None:
        async def toggle(file: DiffFile) -> None:
            await (patch := self.patch).loaded()
            if patch is self.patch and await self._seen.toggle(file, patch.content.text):
                at, count = self.listbox.selected, len(self._files)
                onwards = (index % count for index in range(at, at + count))
                self._show(
                    next((n for n in onwards if self._files[n].key not in self._seen.keys), at)
                )
                await self.patch.loaded()

        if self.file:
            self.client.spawn(toggle(self.file))


def _counts(added: int, removed: int) -> Line:
    return [("text", " "), *line_counts(added, removed)] if added or removed else []
