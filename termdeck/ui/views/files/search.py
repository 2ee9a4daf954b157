"""Search a workspace's files as you type."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.ui.client import Client
from termdeck.ui.text.blocks import marked, safe_lines
from termdeck.ui.text.spans import Line, spread
from termdeck.ui.views.dialog import Ask
from termdeck.ui.views.files.actions import file_actions
from termdeck.ui.views.files.preview import file_previewed
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.rows import Actions, ListRow, RowsView
from termdeck.ui.widgets.field import Field
from termdeck.ui.widgets.preview import ItemPreview
from termdeck.workspace.files.names import shown
from termdeck.workspace.files.search import FileHit, FileQuery, FileSearch

MOST_HITS = 5000
_TYPING_SECONDS = 0.01
_STREAM_SECONDS = 0.1
_BEFORE_MATCH = 24


class SearchView(RowsView):
    modes = ("file-search", "preview", "edit")
    takes_text = True
    follows = False

    def __init__(
        self, client: Client, root: Path, view: Callable[[str, int], object], word: str = ""
    ) -> None:
        """`view` opens a path at a line. With `word`, it lists that name's usages."""
        super().__init__(client)
        self._view = view
        self._root, self._query = root, FileQuery(word, word=bool(word))
        self.field: Field = Field(word, "text to find in the files", changed=self._restart)
        self._searching: asyncio.Task[None] | None = None
        self._summary = ""
        self.preview = ItemPreview(self, self.previewed)
        self._restart()

    def _restart(self, query: FileQuery | None = None) -> None:
        self._query = replace(query or self._query, text=self.field.text)
        if self._searching:
            self._searching.cancel()
        self._summary = "searching…" if self._query.text else ""
        self.empty = self._summary.capitalize() or "Case counts only if you type a capital."
        self.listbox.selected = 0
        self.show(())
        if self._query.text:
            self._searching = self.client.deck.events.spawn(self._search(self._query))

    async def _search(self, query: FileQuery) -> None:
        await asyncio.sleep(_TYPING_SECONDS)
        rows: list[ListRow] = []
        search = FileSearch(self._root, query)
        collecting = asyncio.ensure_future(asyncio.to_thread(self._collect, search, query, rows))
        try:
            while not collecting.done():
                await asyncio.wait([collecting], timeout=_STREAM_SECONDS)
                if collecting.done() or len(rows) > len(self.rows):
                    self.show(rows[:])
            self._summary, self.empty = collecting.result(), "Nothing matches."
        except TermdeckError as error:
            self._summary, self.problem = "", str(error)
        finally:
            search.stop()
            collecting.cancel()

    def _collect(self, search: FileSearch, query: FileQuery, rows: list[ListRow]) -> str:
        """In a thread. Returns how much was found."""
        # Only plain text is marked: a pattern may take Python for ever, where ripgrep is quick.
        text = re.escape(query.text)
        flags = re.IGNORECASE if query.ignores_case else re.NOFLAG
        pattern = re.compile(rf"(?<!\w){text}(?!\w)" if query.word else text, flags)
        count, files, path = 0, 0, ""
        for hit in search.hits(MOST_HITS):
            if hit.path != path:
                path, files = hit.path, files + 1
                rows.append(ListRow("", [("strong", shown(path))]))
            count += 1
            line = [("muted", f"{hit.line:>5}  "), *_excerpt(hit.text, pattern)]
            previewed = partial(file_previewed, self._root, path, hit.line, pattern)
            actions = partial(self._actions, hit)
            rows.append(ListRow(f"{path}:{hit.line}", line, (), actions, previewed))
        found = f"{count:,} line{'' if count == 1 else 's'}"
        found += f" in {files:,} file{'' if files == 1 else 's'}"
        return f"the first {found}" if count == MOST_HITS else found

    def _actions(self, hit: FileHit) -> Actions:
        actions = file_actions(self.client, self._root, hit.path, hit.line)
        return actions | {"open": partial(self._view, hit.path, hit.line)}

    def list_width(self, width: int) -> int:
        return min(width // 2, 96)

    def heading(self, width: int) -> list[Line]:
        query = self._query
        ways = [
            "regex" if query.regex else "text",
            *(["whole word"] if query.word else []),
            *query.globs,
        ]
        options = [("accent", shown(" " + " · ".join(ways) + " "))]
        field = [("accent", " › "), *self.field.lines(width - 4 - len(options[0][1]))[0]]
        self.cursor = (self.field.cursor[0] + 3, 1)
        title = [("heading", "Search"), ("muted", f"  {shown(self._root.name)}")]
        bar = title_bar(title, [("muted", self._summary)], width)
        return [bar, spread(field, options, width), [("border", "─" * width)]]

    def on_regex(self) -> None:
        self._restart(replace(self._query, regex=not self._query.regex))

    def on_word(self) -> None:
        self._restart(replace(self._query, word=not self._query.word))

    def on_globs(self) -> None:
        def accept(text: str) -> None:
            self._restart(replace(self._query, globs=tuple(text.replace(",", " ").split())))

        title = "Only these paths, such as *.py !tests"
        self.client.open(Ask(self.client, title, accept, " ".join(self._query.globs)))

    def closed(self) -> None:
        super().closed()
        if self._searching:
            self._searching.cancel()


def _excerpt(text: str, pattern: re.Pattern[str]) -> Line:
    text = "".join(safe_lines(text.strip()))
    if (found := pattern.search(text)) and found.start() > _BEFORE_MATCH:
        text = "…" + text[found.start() - _BEFORE_MATCH :]
    return marked([("text", text)], pattern)
