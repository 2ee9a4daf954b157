"""Which conversation a session goes on with, when its agent has to start again."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace

from termdeck.agents.arguments import lasting_command
from termdeck.agents.launch import Launch
from termdeck.agents.profile import Profile
from termdeck.core.session import SessionRecord, State
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.log_homes import LogHomes
from termdeck.deck.notes import Notes
from termdeck.deck.session import Session
from termdeck.deck.turn_events import TurnEnded


class Lineage:
    def __init__(self, deck: Deck) -> None:
        self._used: Notes[str] = Notes(deck, "used-conversation")
        self._forks: Notes[list[str | None]] = Notes(deck, "fork")
        self._events, self._homes = deck.events, deck.part(LogHomes)
        deck.events.listen(TurnEnded, self._turn_ended)

    def _turn_ended(self, ended: TurnEnded) -> None:
        if ended.session.state is State.IDLE and ended.session.profile.log_format:
            self._events.spawn(self._note_use(ended.session))

    async def _note_use(self, session: Session) -> None:
        """A quick first turn may be over before its conversation's id is known."""
        record, program = session.record, session.program
        await self._events.until(
            lambda: record.conversation or session.program is not program, Changed
        )
        if record.conversation:
            self._used.set(session.id, record.conversation)
            self._forks.set(session.id, None)

    def note_fork(self, record: SessionRecord, parent: str) -> None:
        self._forks.set(record.id, [parent, record.conversation])

    async def continuation(
        self, record: SessionRecord, profile: Profile, fresh: bool = False
    ) -> Launch:
        """How to go on: resume, or start afresh where nothing was ever said."""
        conversation = record.conversation if profile.resume and not fresh else None
        home = self._homes.of(record)
        first_prompt = await asyncio.to_thread(_first_prompt, profile, record, home)
        # A log that has gone missing is for the agent to complain of; the id stays.
        exists = first_prompt is not None or conversation == self._used.get(record.id)
        parent, copy = self._forks.get(record.id) or (None, None)
        launch = Launch(record.command, record.model, record.permission)
        if conversation and exists:
            launch = replace(launch, resume=conversation)
        elif parent and conversation == copy and not fresh:
            launch = replace(launch, fork=parent)  # An agent may write a fork only once prompted.
        own_choice = record.conversation is None and not (launch.fork or fresh)
        command = await asyncio.to_thread(_lasting, profile, record, first_prompt, own_choice)
        return replace(launch, command=command)


def _first_prompt(profile: Profile, record: SessionRecord, home: Mapping[str, str]) -> str | None:
    """None when the agent has written no log of the conversation."""
    from termdeck.agents.logs.formats import log_format
    from termdeck.core.conversation import EntryKind

    if not (profile.log_format and record.conversation):
        return None if profile.log_format else ""
    logs = log_format(profile.log_format)
    if (log := logs.locate(record.conversation, home)) is None:
        return None
    if all(word.startswith("-") for word in record.command[1:]):
        return ""
    try:
        entries = next(logs.read(log)).entries
    except (OSError, StopIteration):
        return ""
    return next((entry.text for entry in entries if entry.kind is EntryKind.USER), "")


def _lasting(
    profile: Profile, record: SessionRecord, first_prompt: str | None, keep_history: bool
) -> Sequence[str]:
    def is_path(word: str) -> bool:
        return os.path.exists(os.path.join(record.cwd, word))

    return lasting_command(
        profile, record.command, first_prompt or "", is_path, keep_history=keep_history
    )
