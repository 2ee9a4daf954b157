"""The git view: where the checkout stands, over one of its pages."""

import asyncio
import os
from functools import partial
from pathlib import Path

from termdeck.checkpoints.authors import authors
from termdeck.checkpoints.history import CheckpointHistory
from termdeck.terminal.events import Mouse
from termdeck.ui.client import Client
from termdeck.ui.keynames import key_of
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.paths import expanded
from termdeck.ui.text.spans import Line, clip
from termdeck.ui.views.checkpoint_history import read_history
from termdeck.ui.views.form import Form, Input
from termdeck.ui.views.git import pages
from termdeck.ui.views.git.commit import ask_to_commit
from termdeck.ui.views.git.worktrees import Worktrees
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.review.actions import hand_conflict
from termdeck.ui.widgets.field import Field
from termdeck.ui.workspace_names import project_name
from termdeck.workspace.files.names import shown
from termdeck.workspace.repository.status import read_status

_PAGES: tuple[type[pages.GitPage], ...] = (
    pages.Changes,
    pages.CommitLog,
    pages.Branches,
    pages.Stashes,
    Worktrees,
    pages.Remotes,
)


class GitView(pages.CheckoutView):
    def __init__(
        self, client: Client, root: Path, page: type[pages.GitPage] = pages.Changes
    ) -> None:
        super().__init__(client, root)
        self._pages: list[pages.GitPage] = [kind(self) for kind in _PAGES]
        self._tabs = self._pages
        self._has_conflicts = False
        self._enter(self._pages[_PAGES.index(page)])

    def _enter(self, page: pages.GitPage) -> None:
        self._page, self.empty, self.modes = page, page.empty, (page.mode, "git", "preview", "list")
        self.rows, self.listbox.selected, self.loaded = (), 0, False

    async def load(self) -> None:
        needs_status = self._page is self._pages[0]
        if not needs_status:
            await self._list()
        self.status = await asyncio.to_thread(read_status, self.git.root)
        self._has_conflicts = any(change.conflict for change in self.status.changes)
        self.has_wide_heading = bool(self.status.operation)  # Its keys need the room.
        self.client.redraw()
        if needs_status:
            await self._list()
        if needs_status and self.status.changes:
            found = await read_history(self.client, self.git.root, self._read_authors)
            if found != self.authors:
                self.authors = found
                await self._list()

    async def _list(self) -> None:
        page = self._page
        rows = await asyncio.to_thread(lambda: list(page.rows()))
        if page is self._page:
            self.show(rows)

    def _read_authors(self, history: CheckpointHistory) -> dict[str, list[str]]:
        found = authors(history, (change.path for change in self.status.changes))
        label = self.client.deck.sessions.label
        return {path: authorship.marked(label) for path, authorship in found.items()}

    # --- Drawing ---

    def heading(self, width: int) -> list[Line]:
        status = self.status
        root = self.git.root
        is_named = status.branch == f"termdeck/{root.name}"
        place = project_name(self.client, root) if is_named else shown(root.name)
        title = [("heading", "Git"), ("text", f"  {place}  ")]
        if status.branch or status.commit:
            title.append(("strong", shown(status.branch) or f"detached at {status.commit[:8]}"))
            title.append(("muted", "" if status.commit else " · no commits yet"))
        standing = [("ok", f" ↑{status.ahead}")] if status.ahead else []
        standing += [("warning", f" ↓{status.behind}")] if status.behind else []
        self._tabs = self._tabs_in(width)
        tabs: Line = []
        for page in self._tabs:
            tabs += [
                ("text", " "),
                ("key link" if page is self._page else "muted", page.title),
                ("text", " "),
            ]
        bar = title_bar(title, [*standing, ("muted", f" {shown(status.upstream)}")], width)
        return [bar, clip(tabs, width), clip(self._operation(), width) or [("border", "─" * width)]]

    def _tabs_in(self, width: int) -> list[pages.GitPage]:
        """The first are left out, if that brings the present page and the next into sight."""
        end = self._pages.index(self._page) + 2
        start = 0
        while start < end - 2 and sum(len(one.title) + 2 for one in self._pages[start:end]) > width:
            start += 1
        return self._pages[start:]

    def _operation(self) -> Line:
        if not (operation := self.status.operation):
            return []
        line = [("warning strong", f" {operation} in progress")]
        if operation == "rebase":
            line.append(("warning", " (ours is the new base)"))
        offered = {"hand-over": "to the agent"} if self._has_conflicts else {}
        for action, word in (offered | {"continue": "continue", "abort": "abort"}).items():
            line += [
                ("key", f"  {key_of(self.client.keymap, 'git', action)}"),
                ("muted", f" {word}"),
            ]
        return line

    # --- Input ---

    def handler(self, action: str) -> Handler | None:
        if self.problem and action not in ("back", "clone", "next-page", "previous-page"):
            return None
        if action.startswith("page-") and action[5:].isdigit():
            return partial(self._turn_to, int(action[5:]) - 1)
        page, operation = self._page, self.status.operation
        own = {verb: page.run(verb) for verb in ("fetch", "pull", "push")}
        if action == "hand-over" and self._has_conflicts:
            return lambda: self.client.spawn(hand_conflict(self.client, self.git.root))
        if operation:
            question = f"Give up this {operation}? A checkpoint is taken first."
            own["continue"] = page.run("continue")
            own["abort"] = page.confirm("Abort", question, page.run("abort"))
        return super().handler(action) or page.actions().get(action) or own.get(action)

    def mouse(self, event: Mouse) -> None:
        if event.action != "press" or event.y != 1:
            super().mouse(event)
            return
        column = event.x
        for page in self._tabs:
            if 0 <= column < len(page.title) + 2:
                self._turn_to(self._pages.index(page))
            column -= len(page.title) + 2

    def _turn_to(self, index: int) -> None:
        self._enter(self._pages[index % len(self._pages)])
        self.client.spawn(self.reload())

    def on_next_page(self) -> None:
        self._turn_to(self._pages.index(self._page) + 1)

    def on_previous_page(self) -> None:
        self._turn_to(self._pages.index(self._page) - 1)

    def on_commit(self) -> None:
        self.client.spawn(ask_to_commit(self.git, False, self.reload))

    def on_amend(self) -> None:
        self.client.spawn(ask_to_commit(self.git, True, self.reload))

    def on_clone(self) -> None:
        async def clone(values: dict[str, str]) -> None:
            url, into = (expanded(text.strip(), client.context.env) for text in values.values())
            name = url.rstrip("/").removesuffix(".git").replace(":", "/").rpartition("/")[2]
            folder = self.git.root / into / name
            local = self.git.root / url
            if await asyncio.to_thread(os.path.exists, local) and url:
                url = str(local)
            await self.git("clone", url=url, folder=str(folder))
            self.open_checkout(await asyncio.to_thread(folder.resolve))

        client, root = self.client, self.git.root
        beside = root.parent if self.status.branch or self.status.commit else root
        inputs: dict[str, Input] = {"Address": Field(), "Inside": Field(str(beside))}
        client.open(Form(client, "Clone a repository", inputs, clone))
