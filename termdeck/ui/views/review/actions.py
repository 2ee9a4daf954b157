"""Write, drop and send comments, and hand a conflict to an agent."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path

from termdeck.commands.handlers.review import NoRecipient, running_agents
from termdeck.core.review import LineAnchor, ReviewComment
from termdeck.core.text import one_line
from termdeck.deck.session import Session
from termdeck.prompts.reviews import Reviews, check_length
from termdeck.ui import session_spans as who
from termdeck.ui.client import Client
from termdeck.ui.keynames import key_of
from termdeck.ui.text.spans import Line, plain
from termdeck.ui.views.dialog import Confirm, DialogBox
from termdeck.ui.views.picker import Picker, PickerItem
from termdeck.ui.views.review.comment_lines import quote_rows
from termdeck.ui.widgets.field import Field
from termdeck.workspace.files.names import shown

_LEAST_LINES = 3
_MOST_QUOTED = 8


def writable_reviews(client: Client) -> Reviews:
    client.context.check_writable("review")
    return client.deck.part(Reviews)


class CommentDialog(DialogBox):
    """It stays open if the comment is refused. What is typed and not saved is there next time."""

    widest = 96

    def __init__(
        self, client: Client, root: Path, anchor: LineAnchor, author: str = "", id: int = 0
    ) -> None:
        """With `id`, it edits that comment."""
        super().__init__(client, f"Comment on {shown(Path(anchor.path).name)}{anchor.place()}")
        check_length(len(anchor.quote))
        self._reviews, self._key = writable_reviews(client), (str(root), anchor)
        self._root, self._anchor, self._author, self._id = root, anchor, author, id
        text = self._reviews.drafts.pop(self._key, self._reviews.find(id).text if id else "")
        hint = f"{key_of(client.keymap, 'edit', 'new-line')} starts a new line"
        self.field: Field = Field(text, hint, multiline=True)
        self._keeps_draft = True

    def body(self, width: int, height: int) -> list[Line]:
        head = list(quote_rows(self._anchor, width, max(1, min(_MOST_QUOTED, height // 3))))
        head += [[("border", "─" * width)]] if head else []
        text = self.field.lines(width, max(1, height - len(head)))
        self.cursor = (self.field.cursor[0], self.field.cursor[1] + len(head))
        return [*head, *text, *[[]] * (_LEAST_LINES - len(text))][:height]

    def on_previous(self) -> None:
        self.field.move_line("up")

    def on_next(self) -> None:
        self.field.move_line("down")

    def on_cancel(self) -> None:
        self._keeps_draft = not self._id
        self.close()

    def on_accept(self) -> None:
        self.client.spawn(self._save(self.field.text))

    async def _save(self, text: str) -> None:
        before = set(self.client.running)
        # The agent may have taken the comment meanwhile. What was typed is then a new one.
        if self._id in self._reviews.comments:
            verb, arguments = ("edit", {"text": text}) if text.strip() else ("drop", {})
            await self.client.call(f"review {verb}", id=self._id, **arguments)
        elif text.strip():
            self._reviews.add(self._root, self._anchor, text, self._author)
        self._keeps_draft = False
        self.close()
        if placing := self.client.running - before:
            await asyncio.wait(placing)  # Keys that are typed ahead wait for this task.

    def closed(self) -> None:
        if self._keeps_draft and self.field.text.strip():
            self._reviews.drafts[self._key] = self.field.text
        super().closed()


def edit_comment(client: Client, comment: ReviewComment) -> None:
    root = Path(comment.workspace)
    client.open(CommentDialog(client, root, comment.anchor, comment.author, comment.id))


def ask_to_drop(client: Client, comment: ReviewComment) -> None:
    question, yes = (
        f"Drop “{one_line(comment.text, 80)}”?",
        partial(client.run, "review drop", id=comment.id),
    )
    client.open(Confirm(client, "Comment", question, yes))


async def send_comments(client: Client, ids: Sequence[int], to: str | None = None) -> None:
    try:
        client.say(await client.call("review send", only=list(ids), to=to))
    except NoRecipient as unclear:
        await _ask_who(client, unclear, partial(send_comments, client, unclear.comments))


async def hand_conflict(client: Client, root: Path, to: str | None = None) -> None:
    try:
        client.say(await client.call("review conflict", workspace=str(root), to=to))
    except NoRecipient as unclear:
        await _ask_who(client, unclear, partial(hand_conflict, client, root))


async def _ask_who(
    client: Client, unclear: NoRecipient, send: Callable[[str], Awaitable[None]]
) -> None:
    """The workspace's own agents come first, then a new one there, then all the others."""
    from termdeck.ui.views.agent_choice import find_agent_problems

    async def give(session: str = "", new: str = "") -> None:
        if new:
            session = await client.call("new", agent=new, cwd=str(root), tab=True, no_focus=True)
        await send(session)

    def item(label: str, detail: str, **whom: str) -> PickerItem:
        return PickerItem(label, lambda: client.spawn(give(**whom)), detail)

    def running(agent: Session) -> PickerItem:
        detail = who.joined(who.place(agent), who.agent(agent), who.state(agent, timed=False))
        return item(agent.label, plain(detail), session=agent.id)

    root, problems = unclear.root, await find_agent_problems(client)
    near, everyone = running_agents(client.deck, root), running_agents(client.deck)
    ready = [n for n, one in client.deck.profiles.items() if one.program and n not in problems]
    entries = [running(one) for one in near]
    entries += [item(f"A new {name}", f"in {shown(root.name)}", new=name) for name in ready]
    entries += [running(one) for one in everyone if one not in near]
    client.say(unclear.cause)
    client.open(Picker(client, "Give it to", entries))
