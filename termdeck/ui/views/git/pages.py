"""The git view's pages. Each reads its rows in a thread, and has the actions that need no row."""

import asyncio
import time
from collections.abc import Iterator
from functools import partial
from itertools import groupby, islice
from pathlib import Path

from termdeck.core.text import age, one_line
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.spans import Line
from termdeck.ui.views.dialog import Ask, confirm_action
from termdeck.ui.views.files.actions import edit, file_actions
from termdeck.ui.views.files.tree import mark_of
from termdeck.ui.views.files.viewer import view_file
from termdeck.ui.views.form import Form, Input
from termdeck.ui.views.git import diffs, previews
from termdeck.ui.views.git.diffs import ListedChange
from termdeck.ui.views.git.runner import GitRunner
from termdeck.ui.views.page import text_page
from termdeck.ui.views.rows import Actions, ListRow, RowsView
from termdeck.ui.widgets.field import Field
from termdeck.ui.widgets.preview import ItemPreview
from termdeck.workspace.files.names import shown
from termdeck.workspace.pacing import paced
from termdeck.workspace.repository import refs
from termdeck.workspace.repository.status import GitStatus

_MOST_CHANGES = 5000
_COMMITS_AT_ONCE = 200


class CheckoutView(RowsView):
    """The part of the git view that its pages use: the checkout, and the list that they fill."""

    def __init__(self, client: Client, root: Path) -> None:
        super().__init__(client)
        self.git = GitRunner(client, root)
        self.status = GitStatus()
        self.preview = ItemPreview(self, self.previewed)
        self.authors: dict[str, list[str]] = {}
        """By path, the sessions that changed the file."""

    def open_checkout(self, root: Path) -> None:
        """Open another view like this one, on a worktree, a submodule or a clone."""
        self.client.open(type(self)(self.client, root))


class GitPage:
    title = ""
    empty = ""

    def __init__(self, view: CheckoutView) -> None:
        self.view, self.client, self.git, self.root = view, view.client, view.git, view.git.root

    @property
    def mode(self) -> str:
        return f"git-{self.title.lower()}"

    def rows(self) -> Iterator[ListRow]:
        """Called in a thread."""
        return iter(())

    def actions(self) -> Actions:
        return {}

    def run(self, verb: str, /, **arguments: object) -> Handler:
        return lambda: self.view.do(self.git(verb, **arguments))

    def confirm(self, title: str, question: str, yes: Handler) -> Handler:
        return confirm_action(self.client, title, question, yes)

    def ask(self, title: str, verb: str, name: str, /, **arguments: object) -> Handler:
        """Ask for the argument `name`, and run the command."""

        def accept(text: str) -> None:
            self.run(verb, **{name: text.strip()}, **arguments)()

        return lambda: self.client.open(Ask(self.client, title, accept))


class Changes(GitPage):
    title = "Changes"
    empty = "Nothing has changed since the last commit."

    def rows(self) -> Iterator[ListRow]:
        for at, (title, group) in enumerate(groupby(diffs.sides_of(self.view.status), _section)):
            sides = list(paced(group))
            if at:
                yield ListRow("", [])
            yield ListRow("", [("strong", title), ("muted", f" {len(sides):,}")])
            yield from map(self._row, paced(islice(sides, _MOST_CHANGES)))
            if (more := len(sides) - _MOST_CHANGES) > 0:
                yield ListRow("", [("muted", f"   … and {more:,} more")])

    def _row(self, side: ListedChange) -> ListRow:
        change = side.change
        role, mark = mark_of(change, 0 if side.staged else 1)
        note = change.conflict or ("submodule" if change.submodule else "")
        left = [(role, f" {mark} "), ("text", shown(change.path)), ("muted", f"  {note}")]
        authors = ", ".join(self.view.authors.get(change.path, ()))
        return ListRow(
            side.key,
            left,
            [("accent", f" {authors}")],
            partial(self._actions, side),
            partial(previews.change, self.root, side),
        )

    def _actions(self, side: ListedChange) -> Actions:
        view, path = self.view, side.change.path
        actions = file_actions(self.client, self.root, path)
        actions |= diffs.side_actions(self.git, view.do, side)
        inside = partial(view.open_checkout, self.root / path)
        return actions | {
            "open": inside if side.change.submodule else lambda: view.do(self._show(side)),
            "view": partial(view_file, self.client, self.root, path),
            "edit": lambda: view.do(edit(self.client, self.root / path)),
            "toggle": actions.get("stage") or actions["unstage"],
        }

    async def _show(self, side: ListedChange) -> None:
        changes = diffs.ChangesView(self.git, self.view.authors, self.view.reload)
        await changes.load(side.key)
        await changes.open()

    def actions(self) -> Actions:
        return {
            "stage-all": self.run("stage", paths=["."]),
            "unstage-all": self.run("unstage", paths=["."]),
            "stash": self.ask("Stash every change, as", "stash", "message"),
        }


def _section(side: ListedChange) -> str:
    return "Conflicts" if side.change.conflict else "Staged" if side.staged else "Not staged"


class CommitLog(GitPage):
    title = "Log"
    empty = "There are no commits yet."
    _limit = _COMMITS_AT_ONCE

    def rows(self) -> Iterator[ListRow]:
        if self.view.listbox.selected > self._limit - _COMMITS_AT_ONCE // 2:
            self._limit += _COMMITS_AT_ONCE
        for commit in paced(refs.log(self.root, limit=self._limit)):
            left = [("warning", f"{commit.id[:8]} "), ("text", one_line(commit.subject))]
            left.append(("accent", f"  {one_line(commit.refs)}"))
            yield ListRow(
                commit.id,
                left,
                _age(commit.committed_at),
                partial(self._actions, commit),
                partial(previews.commit, self.root, commit),
                aside=[("muted", f" {one_line(commit.author, 12)}")],
            )

    def _actions(self, commit: refs.Commit) -> Actions:
        title = f"{commit.id[:8]} {one_line(commit.subject)}"
        show = partial(diffs.show_commit, self.client, self.root, commit.id, title, stash=False)
        return {
            "open": lambda: self.client.spawn(show()),
            "message": lambda: self.client.spawn(self._show_message(commit)),
            "copy": partial(self.client.copy, commit.id),
        }

    async def _show_message(self, commit: refs.Commit) -> None:
        text = await asyncio.to_thread(refs.message_of, self.root, commit.id)
        title = f"{commit.id[:8]} by {one_line(commit.author)}"
        self.client.open(text_page(self.client, title, text))


class Branches(GitPage):
    title = "Branches"
    empty = "There are no branches until the first commit."

    def rows(self) -> Iterator[ListRow]:
        for branch in paced(refs.branches(self.root)):
            role = "strong" if branch.current else "muted" if branch.remote else "text"
            left = [("ok", "● " if branch.current else "  "), (role, shown(branch.name))]
            left.append(("muted", f"  {one_line(branch.subject)}"))
            right = [("warning", f" {branch.standing}"), ("muted", f" {shown(branch.upstream)}")]
            yield ListRow(
                branch.name,
                left,
                right,
                partial(self._actions, branch),
                partial(previews.branch, self.root, branch),
            )

    def _actions(self, branch: refs.Branch) -> Actions:
        client, name = self.client, branch.name
        actions: dict[str, Handler] = {"copy": partial(client.copy, name)}
        if not branch.current:
            question = f"Merge {shown(name)} into {shown(self.view.status.branch or 'HEAD')}?"
            actions["open"] = lambda: client.spawn(diffs.show_branch(client, self.root, name))
            actions["switch"] = self.run("switch", branch=name)
            actions["merge"] = self.confirm("Merge", question, self.run("merge", branch=name))
        if not (branch.current or branch.remote):
            delete = self.run("delete-branch", branch=name)
            actions["delete"] = self.confirm("Delete", f"Delete {shown(name)}, if merged?", delete)
        return actions

    def actions(self) -> Actions:
        return {"create": self.ask("New branch", "switch", "branch", create=True)}


class Stashes(GitPage):
    title = "Stashes"
    empty = "Nothing is stashed."

    def rows(self) -> Iterator[ListRow]:
        for stash in paced(refs.stashes(self.root)):
            left = [("warning", f"{stash.name} "), ("text", one_line(stash.subject))]
            yield ListRow(
                stash.id,
                left,
                _age(stash.created_at),
                partial(self._actions, stash),
                partial(previews.stash, self.root, stash),
            )

    def _actions(self, stash: refs.Stash) -> Actions:
        title, drop = one_line(stash.subject), self.run("drop-stash", stash=stash.id)
        show = partial(diffs.show_commit, self.client, self.root, stash.id, title, stash=True)
        return {
            "open": lambda: self.client.spawn(show()),
            "pop": self.run("unstash", stash=stash.id),
            "apply": self.run("unstash", stash=stash.id, keep=True),
            "drop": self.confirm("Drop", f"Drop the stash “{title}”, and its changes?", drop),
        }

    def actions(self) -> Actions:
        return {"create": self.ask("Stash every change, as", "stash", "message")}


class Remotes(GitPage):
    title = "Remotes"
    empty = "This repository has no remote."

    def rows(self) -> Iterator[ListRow]:
        for remote in refs.remotes(self.root):
            left = [("strong", shown(remote.name)), ("muted", f"  {shown(remote.url)}")]
            yield ListRow(
                remote.name,
                left,
                (),
                partial(self._actions, remote.name),
                partial(previews.remote, self.root, remote),
            )

    def _actions(self, name: str) -> Actions:
        remove = self.run("remove-remote", name=name)
        return {
            "fetch": self.run("fetch", remote=name),
            "push": self.run("push", remote=name),
            "remove": self.confirm("Remove", f"Forget the remote {shown(name)}?", remove),
        }

    def actions(self) -> Actions:
        return {"create": self._ask_remote}

    def _ask_remote(self) -> None:
        async def add(values: dict[str, str]) -> None:
            await self.git("add-remote", name=values["Name"].strip(), url=values["Address"].strip())
            await self.view.reload()

        inputs: dict[str, Input] = {
            "Address": Field(),
            "Name": Field("" if self.view.rows else "origin"),
        }
        self.client.open(Form(self.client, "Add a remote", inputs, add))


def _age(moment: float) -> Line:
    return [("muted", f" {age(time.time() - moment):>4}")]
