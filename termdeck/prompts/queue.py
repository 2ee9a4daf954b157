"""Every prompt that waits, in order, and the history of those that were given."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from termdeck.core.dataclass import dataclass
from termdeck.core.erasure import Erasure
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.text import visible
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.session_events import FirstPromptDue, Forgotten
from termdeck.store.prompts import WAITING, PromptStatus, QueuedPrompt, load_prompts, save_prompts
from termdeck.watch.events import AnsweredLate

__all__ = ["WAITING", "PromptQueue", "PromptStatus", "QueueChanged", "QueuedPrompt"]

TEXT_LIMIT = 500_000
QUEUE_LIMIT = 100
HISTORY_LIMIT = 200

_PAST = (PromptStatus.FINISHED, PromptStatus.REMOVED)


@dataclass(frozen=True)
class QueueChanged:
    session_id: str


class PromptQueue:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._prompts: dict[int, QueuedPrompt] = {}
        self._paused: list[str] = []
        self._held: dict[str, list[QueuedPrompt]] = {}
        deck.events.listen(Forgotten, self._forgotten)
        deck.events.listen(Erasure, self._erase)
        deck.events.listen(AnsweredLate, lambda late: self.add_first(late.session_id, late.text))
        deck.events.listen(FirstPromptDue, lambda due: self.add_first(due.session.id, due.text))
        deck.events.spawn(self._load(deck.store.run(load_prompts)))

    def _forgotten(self, gone: Forgotten) -> None:
        for prompt in self.having(gone.session_id, *WAITING, PromptStatus.SUBMITTED):
            self.mark(prompt, PromptStatus.REMOVED)

    def _erase(self, erasure: Erasure) -> None:
        for prompt in self._prompts.values():
            prompt.erase(erasure)

    async def _load(self, loading: asyncio.Future[list[QueuedPrompt]]) -> None:
        self._prompts = {prompt.id: prompt for prompt in await loading}
        for session_id in {prompt.session for prompt in self._prompts.values() if prompt.held}:
            self._list_held(session_id)

    def _list_held(self, session_id: str) -> None:
        self._held.pop(session_id, None)
        if held := [one for one in self.having(session_id, PromptStatus.QUEUED) if one.held]:
            self._held[session_id] = held

    def having(self, session_id: str, *statuses: PromptStatus) -> list[QueuedPrompt]:
        mine = (p for p in self._prompts.values() if p.session == session_id)
        return sorted((p for p in mine if p.status in statuses), key=lambda p: p.position)

    def waiting(self, session_id: str) -> list[QueuedPrompt]:
        """Those not submitted yet, next first."""
        return self.having(session_id, *WAITING)

    def due(self, session_id: str) -> list[QueuedPrompt]:
        """Those that go as soon as the agent is ready, next first."""
        return [one for one in self.having(session_id, PromptStatus.QUEUED) if not one.held]

    def is_about_to_send(self, session_id: str) -> bool:
        return bool(self.due(session_id) or self.having(session_id, PromptStatus.SENDING))

    def held(self, session_id: str) -> list[QueuedPrompt]:
        """The sidebar asks this for every session in every frame, so it is kept at hand."""
        return self._held.get(session_id, [])

    def history(self) -> list[str]:
        """Newest first, each text once."""
        texts = (prompt.text for prompt in reversed(self._prompts.values()))
        return list(dict.fromkeys(filter(None, texts)))

    def keyed(self, session_id: str, key: str) -> QueuedPrompt | None:
        return next((p for p in self.having(session_id, *PromptStatus) if p.key == key), None)

    def check_room(self, session_id: str) -> None:
        if len(self.waiting(session_id)) >= QUEUE_LIMIT:
            raise TermdeckError(
                f"{QUEUE_LIMIT} prompts wait for this session, which is the limit; "
                "`termdeck queue remove` makes room"
            )

    def add(self, session_id: str, text: str, key: str = "") -> QueuedPrompt:
        self.check_room(session_id)
        number = max(self._prompts, default=0) + 1
        prompt = QueuedPrompt(number, session_id, clean_text(text), key, position=number)
        prompt.queued_at = time.time()
        self._prompts[number] = prompt
        past = [old.id for old in self._prompts.values() if old.status in _PAST]
        for old in (forgotten := past[:-HISTORY_LIMIT]):
            del self._prompts[old]
        self._deck.store.later(save_prompts, [replace(prompt)], forgotten)
        self._announce(session_id)
        return prompt

    def add_first(self, session_id: str, text: str, key: str = "") -> QueuedPrompt:
        """Ahead of all that is queued. Like any new prompt, it is not held by what came before."""
        prompt = self.add(session_id, text, key)
        self.move(prompt.id, 1)
        return prompt

    def edit(self, number: int, text: str) -> None:
        prompt = self._editable(number)
        prompt.text = clean_text(text)
        self._save(prompt)

    def remove(self, number: int) -> None:
        self.mark(self._editable(number), PromptStatus.REMOVED)

    def retry(self, number: int) -> None:
        prompt = self._editable(number)
        if prompt.status is not PromptStatus.FAILED:
            cure = "see `termdeck queue list`"
            if prompt.held:
                cure = f"`termdeck queue resume {prompt.session}` lets it go on"
            raise TermdeckError(f"prompt {number} is queued already; {cure}")
        prompt.queued_at = time.time()
        self.mark(prompt, PromptStatus.QUEUED)

    def move(self, number: int, position: int) -> None:
        """To this place in its session's queue, from 1."""
        prompt = self._editable(number)
        order = self.waiting(prompt.session)
        if not 1 <= position <= len(order):
            raise UsageError(f"the position must be from 1 to {len(order)}")
        places = [one.position for one in order]
        order.remove(prompt)
        order.insert(position - 1, prompt)
        for one, place in zip(order, places, strict=True):
            one.position = place
        self._save(*order)

    def mark(self, prompt: QueuedPrompt, status: PromptStatus, problem: str = "") -> None:
        prompt.status, prompt.problem, prompt.held = status, problem, False
        self._save(prompt)

    async def mark_sending(self, prompt: QueuedPrompt) -> None:
        """Returns once that is on disk, and raises if it cannot be."""
        prompt.status, prompt.problem = PromptStatus.SENDING, ""
        self._announce(prompt.session)
        await self._deck.store.run(save_prompts, [replace(prompt)])

    def explain_wait(self, session_id: str, reason: str) -> None:
        """Say why the prompts that are due cannot go yet."""
        changed = [prompt for prompt in self.due(session_id) if prompt.problem != reason]
        for prompt in changed:
            prompt.problem = reason
        if changed:
            self._announce(session_id)

    def hold(self, session_id: str, reason: str, queued_before: float) -> None:
        """Keep the prompts that were queued by then, until `resume`."""
        queued = self.having(session_id, PromptStatus.QUEUED)
        self.hold_these([one for one in queued if one.queued_at <= queued_before], reason)

    def hold_these(self, prompts: Sequence[QueuedPrompt], reason: str) -> None:
        """They are all one session's."""
        if held := [prompt for prompt in prompts if prompt.status is PromptStatus.QUEUED]:
            for prompt in held:
                prompt.held, prompt.problem = True, reason
            self._save(*held)

    def hand_over(self, session_id: str, successor: str) -> None:
        """Move what waits for a session to the end of another's queue, held or not as it is."""
        moved = self.having(session_id, PromptStatus.QUEUED, PromptStatus.FAILED)
        order = [*self.waiting(successor), *moved]
        for prompt, place in zip(order, sorted(one.position for one in order), strict=True):
            prompt.session, prompt.position = successor, place
        if moved:
            self._save(*order)
            self._list_held(session_id)
            self._announce(session_id)

    def resume(self, session_id: str, reason: str = "") -> int:
        """Let the held prompts go on, or those held for `reason`. Returns how many there were."""
        if held := [one for one in self.held(session_id) if reason in ("", one.problem)]:
            for prompt in held:
                prompt.held, prompt.problem, prompt.queued_at = False, "", time.time()
            self._save(*held)
        return len(held)

    def pause(self, session_id: str) -> Callable[[], None]:
        """Send the session nothing until the function that this returns is called."""

        def go_on() -> None:
            self._paused.remove(session_id)
            self._announce(session_id)

        self._paused.append(session_id)
        return go_on

    def is_paused(self, session_id: str) -> bool:
        return session_id in self._paused

    def _editable(self, number: int) -> QueuedPrompt:
        prompt = self._prompts.get(number)
        if prompt is None or prompt.status is PromptStatus.REMOVED:
            raise TermdeckError(f"no prompt {number}; `termdeck queue list` lists them")
        if prompt.status not in (PromptStatus.QUEUED, PromptStatus.FAILED):
            raise TermdeckError(f"prompt {number} has been sent, so it is too late to change it")
        return prompt

    def _save(self, *prompts: QueuedPrompt) -> None:
        self._deck.store.later(save_prompts, [replace(prompt) for prompt in prompts])
        self._list_held(prompts[0].session)
        self._announce(prompts[0].session)

    def _announce(self, session_id: str) -> None:
        self._deck.events.emit(QueueChanged(session_id))
        self._deck.events.emit(Changed((session_id,)))


def clean_text(text: str) -> str:
    """`text` with nothing in it that an agent could take for a key."""
    if len(text) > TEXT_LIMIT:
        raise UsageError(f"a prompt takes at most {TEXT_LIMIT} characters; name a file instead")
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not lines.strip():
        raise UsageError("the prompt is empty; give some text")
    return visible(lines).strip("\n")
