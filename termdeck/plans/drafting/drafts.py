"""The drafts that the server knows. Drafting goes on when whoever asked for it has left."""

import asyncio
import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from termdeck.config.sections.plans import PlanSettings
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed, Message
from termdeck.deck.withheld import unmasked
from termdeck.plans.drafting.draft_files import Authors, Draft, DraftFiles

if TYPE_CHECKING:
    from termdeck.plans.drafting.rounds import Role


class PlanDrafts:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self.files = DraftFiles(deck.paths)
        self.known: dict[str, Draft] = {}
        self.texts: dict[str, str] = {}
        """By id, the markdown of each draft that this server has read or written."""
        self.activity: dict[str, str] = {}
        """By id, what is happening to each draft that an agent is working on."""
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._disk = asyncio.Lock()

    async def load(self) -> None:
        async with self._disk:
            for draft in await asyncio.to_thread(self.files.listed):
                self.known.setdefault(draft.id, draft)

    async def read(self, draft: Draft) -> None:
        """Read its markdown again, since the user may have changed the file in an editor."""
        async with self._disk:
            text = await asyncio.to_thread(self.files.read, draft)
        before, self.texts[draft.id] = self.texts.get(draft.id, text), text
        if before != text:
            draft.edited = True
            await self._store(self.files.save, replace(draft))

    async def check_installed(self, authors: Authors, cwd: str, env: Mapping[str, str]) -> None:
        """Check both agents up front, so that the author's tokens are not spent for nothing."""
        from termdeck.plans.workers.choice import installed_agent

        author = authors.agent or self._deck.settings[PlanSettings].agent
        agents = [] if authors.agent_command else [author]
        for name in [*agents, authors.critic] if authors.critic else agents:
            await asyncio.to_thread(installed_agent, self._deck.profiles, name, cwd, env)

    async def create(self, goal: str, title: str, cwd: str, authors: Authors) -> Draft:
        draft = Draft(secrets.token_hex(4), one_line(title), goal, cwd, time.time(), authors)
        await self._store(self.files.save, replace(draft))
        self.known[draft.id], self.texts[draft.id] = draft, ""
        return draft

    async def edit(self, draft: Draft, text: str) -> None:
        self.texts[draft.id], draft.edited = text, True
        await self._store(self.files.write, draft, text)
        await self._store(self.files.save, replace(draft))

    async def discard(self, draft: Draft) -> None:
        await self.stop(draft)
        await self._store(self.files.discard, draft)
        self.known.pop(draft.id, None)
        self.texts.pop(draft.id, None)

    def refine(self, draft: Draft, env: Mapping[str, str], wishes: str = "") -> asyncio.Task[None]:
        """Start drafting. When the task has ended, the draft's `objections` hold the result."""
        if draft.id in self._tasks:
            raise TermdeckError("this draft is still being written; wait, or stop that first")
        if command := draft.authors.agent_command:
            (command,) = unmasked([command], env, "termdeck")
            draft.authors = replace(draft.authors, agent_command=command)
        self.activity[draft.id] = "starting"
        task = self._tasks[draft.id] = self._deck.events.spawn(self._refine(draft, env, wishes))
        task.add_done_callback(lambda _: self._ended(draft))
        return task

    async def stop(self, draft: Draft) -> None:
        if task := self._tasks.get(draft.id):
            task.cancel()
            await asyncio.wait([task])

    def _ended(self, draft: Draft) -> None:
        del self._tasks[draft.id], self.activity[draft.id]
        self._deck.events.emit(Changed())

    async def _refine(self, draft: Draft, env: Mapping[str, str], wishes: str) -> None:
        from termdeck.plans.drafting.rounds import refine

        await self.read(draft)
        text = self.texts[draft.id]
        if draft.edited:
            await self._store(self.files.keep_version, draft, text)
        if wishes:
            draft.goal += f"\n\nThe user adds: {wishes}"
        objections = wishes or ("" if draft.edited or not text else draft.objections)
        draft.objections, draft.edited = Draft.objections, False
        await self._store(self.files.save, replace(draft))
        ask, keep = partial(self._ask, draft, env), partial(self._keep, draft)
        try:
            rounds = draft.authors.rounds
            draft.objections = await refine(draft.goal, text, objections, rounds, ask, keep)
        except TermdeckError as error:
            draft.objections = f"Drafting stopped: {error}"
        await self._store(self.files.save, replace(draft))
        news = "needs work" if draft.objections else "is ready"
        self._deck.events.emit(Message(f"the draft “{one_line(draft.title, 50)}” {news}"))

    async def _ask(
        self, draft: Draft, env: Mapping[str, str], role: "Role", number: int, prompt: str
    ) -> str:
        from termdeck.plans.workers.ask import ask_agent

        authors = draft.authors
        doing = "writes" if role == "author" else "reads"
        self.activity[draft.id] = f"the {role} {doing}, round {number} of {authors.rounds}"
        self._deck.events.emit(Changed())
        if role == "critic" and authors.critic:
            authors = Authors(authors.critic)
        model, command = authors.model, authors.agent_command
        asked = partial(ask_agent, model=model, command=command, name=role)
        return await asked(self._deck, authors.agent, prompt, draft.cwd, env)

    async def _keep(self, draft: Draft, text: str, best: bool) -> None:
        await self._store(self.files.keep_version, draft, text)
        if best:
            self.texts[draft.id] = text
            await self._store(self.files.write, draft, text)

    async def _store(self, write: Callable[..., None], *arguments: object) -> None:
        """Write in a thread, one write at a time. Cancelling the caller does not stop it."""

        async def in_turn() -> None:
            async with self._disk:
                await asyncio.to_thread(write, *arguments)

        await asyncio.shield(in_turn())
