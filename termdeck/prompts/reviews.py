"""The comments that wait to reach an agent, and the files that are marked as seen."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.review import LineAnchor, ReviewComment
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.prompts.queue import (
    WAITING,
    PromptQueue,
    PromptStatus,
    QueueChanged,
    QueuedPrompt,
    clean_text,
)
from termdeck.store.database import Database
from termdeck.store.documents import load_document, save_document

MOST_COMMENTS = 500
MOST_CHARACTERS = 10_000
MOST_QUOTED_LINES = 200
_MOST_SEEN_FILES = 2000
_MOST_SEEN_CHANGES = 8
"""Of one file, which differs from one diff to the next."""
_COMMENTS, _SEEN = "review comments", "seen files"


@dataclass(frozen=True)
class ReviewChanged:
    """A comment has come, changed or gone."""


class Reviews:
    """A comment is kept until its agent has taken the prompt that holds it."""

    def __init__(self, deck: Deck) -> None:
        self._deck, self._queue = deck, deck.part(PromptQueue)
        self.comments: dict[int, ReviewComment] = {}
        self.drafts: dict[tuple[str, LineAnchor], str] = {}
        """What was typed about some lines of a workspace and not saved. It is never stored."""
        self._last_id = 0
        self._seen: dict[str, list[str]] = {}
        """By file, a hash of each change that was seen. The latest marked comes last."""
        deck.events.listen(QueueChanged, lambda _: self._drop_delivered())
        loading = [deck.store.run(load_document, name) for name in (_COMMENTS, _SEEN)]
        deck.events.spawn(self._load(*loading))

    async def _load(self, comments: asyncio.Future[Any], seen: asyncio.Future[Any]) -> None:
        if stored := await comments:
            self._last_id = stored["last_id"]
            self.comments = {one["id"]: ReviewComment.from_json(one) for one in stored["comments"]}
        self._seen = await seen or {}
        self._drop_delivered()

    # --- Comments ---

    def of(self, workspace: Path) -> list[ReviewComment]:
        return [one for one in self.comments.values() if one.workspace == str(workspace)]

    def find(self, id: int) -> ReviewComment:
        if id not in self.comments:
            raise TermdeckError(
                f"no comment {id}; it may have been sent. See `termdeck review list`"
            )
        return self.comments[id]

    def add(self, workspace: Path, anchor: LineAnchor, text: str, author: str = "") -> int:
        if len(self.comments) >= MOST_COMMENTS:
            raise TermdeckError(
                f"{MOST_COMMENTS} comments wait, which is the limit; send some first"
            )
        check_length(len(anchor.quote))
        comment = ReviewComment(self._last_id + 1, str(workspace), anchor, _checked(text), author)
        self._last_id = comment.id
        self._put(comment)
        return comment.id

    def edit(self, id: int, text: str) -> None:
        self._put(replace(self._changeable(id), text=_checked(text)))

    def drop(self, id: int) -> None:
        del self.comments[self._changeable(id).id]
        self._put()

    def waiting_prompt(self, comment: ReviewComment) -> QueuedPrompt | None:
        """The prompt that holds it, if that is in a queue."""
        return self._prompt(comment, *WAITING)

    def queue(self, comments: Sequence[ReviewComment], session_id: str, text: str) -> QueuedPrompt:
        """Queue `text`, which holds `comments`, in place of the prompts that held them before."""
        earlier = {prompt.id for one in comments if (prompt := self.waiting_prompt(one))}
        for comment in comments:
            if self._changeable(comment.id) != comment:
                raise TermdeckError(f"comment {comment.id} has just changed; send again")
        prompt = self._queue.add(session_id, text)
        self._put(*(replace(one, recipient=session_id, prompt=prompt.id) for one in comments))
        for number in earlier:
            self._queue.remove(number)
        return prompt

    def _changeable(self, id: int) -> ReviewComment:
        if self._prompt(comment := self.find(id), PromptStatus.SENDING):
            raise TermdeckError(f"comment {id} is being typed into its agent, so it is too late")
        return comment

    def _prompt(self, comment: ReviewComment, *statuses: PromptStatus) -> QueuedPrompt | None:
        prompts = self._queue.having(comment.recipient, *statuses) if comment.prompt else ()
        return next((prompt for prompt in prompts if prompt.id == comment.prompt), None)

    def _drop_delivered(self) -> None:
        """A prompt that has left the queue either reached its agent, or gives its comments back."""
        gone = [
            one for one in self.comments.values() if one.prompt and not self.waiting_prompt(one)
        ]
        for comment in gone:
            if self._prompt(comment, PromptStatus.SUBMITTED, PromptStatus.FINISHED):
                del self.comments[comment.id]
            else:
                self.comments[comment.id] = replace(comment, recipient="", prompt=0)
        if gone:
            self._put()

    def _put(self, *comments: ReviewComment) -> None:
        self.comments |= {comment.id: comment for comment in comments}
        self._deck.store.later(_save_comments, self._last_id, list(self.comments.values()))
        self._deck.events.emit(ReviewChanged())
        self._deck.events.emit(Changed())

    # --- Seen marks ---

    def seen_changes(self, workspace: Path, path: str) -> Sequence[str]:
        return self._seen.get(f"{workspace}/{path}", ())

    def mark_seen(self, workspace: Path, path: str, change: str, seen: bool) -> None:
        file = f"{workspace}/{path}"
        changes = [one for one in self._seen.pop(file, ()) if one != change]
        if changes := [*changes, change] if seen else changes:
            self._seen[file] = changes[-_MOST_SEEN_CHANGES:]
        self._seen = dict(list(self._seen.items())[-_MOST_SEEN_FILES:])
        self._deck.store.later(save_document, _SEEN, dict(self._seen))


def check_length(lines: int) -> None:
    if lines > MOST_QUOTED_LINES:
        raise UsageError(f"a comment covers at most {MOST_QUOTED_LINES} lines; choose fewer")


def _checked(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise UsageError(f"a comment holds at most {MOST_CHARACTERS:,} characters; name a file")
    if not text.strip():
        raise UsageError("the comment is empty; give some text")
    return clean_text(text).rstrip()


def _save_comments(database: Database, last_id: int, comments: list[ReviewComment]) -> None:
    # All are written at each change, and `asdict` would copy every field of each.
    stored = [vars(one) | {"anchor": vars(one.anchor)} for one in comments]
    save_document(database, _COMMENTS, {"last_id": last_id, "comments": stored})
