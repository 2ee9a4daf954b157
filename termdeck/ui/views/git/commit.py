"""Ask for a commit's message."""

import asyncio
from collections.abc import Awaitable, Callable

from termdeck.core.errors import TermdeckError
from termdeck.core.text import plural
from termdeck.ui.keynames import key_of
from termdeck.ui.text.spans import Line
from termdeck.ui.views.form import Form
from termdeck.ui.views.git.runner import GitRunner
from termdeck.ui.widgets.field import Field
from termdeck.workspace.repository.refs import message_of
from termdeck.workspace.repository.status import read_status


class CommitForm(Form):
    def __init__(
        self,
        git: GitRunner,
        amend: bool,
        text: str,
        staged: int,
        done: Callable[[], Awaitable[None]],
    ) -> None:
        self._git, self._amend, self._staged, self._done = git, amend, staged, done
        self._drafts = git.client.kept.commit_messages
        text = text if amend else self._drafts.get(git.root, text)
        self._field = Field(text, "empty opens your editor", True, self._edited)
        title = "Amend the last commit" if amend else "Commit"
        super().__init__(git.client, title, {"Message": self._field}, self._commit)

    def note(self) -> Line:
        key = key_of(self.client.keymap, "edit", "new-line")
        files = plural(self._staged, "staged file")
        return [("muted", f"{files} · {key} starts a new line")]

    def _edited(self) -> None:
        if not self._amend:
            self._drafts[self._git.root] = self._field.text

    async def _commit(self, values: dict[str, str]) -> None:
        await self._git("commit", message=values["Message"].strip(), amend=self._amend)
        if not self._amend:
            self._drafts.pop(self._git.root, None)
        await self._done()
        self.client.say("amended" if self._amend else "committed")


async def ask_to_commit(git: GitRunner, amend: bool, done: Callable[[], Awaitable[None]]) -> None:
    status = await asyncio.to_thread(read_status, git.root, files=False)
    if amend and not status.commit:
        raise TermdeckError("there is no commit to amend yet")
    if not amend:
        status.check_committable()
    text = await asyncio.to_thread(message_of, git.root, "HEAD") if amend else ""
    staged = sum(change.staged for change in status.changes)
    git.client.open(CommitForm(git, amend, text, staged, done))
