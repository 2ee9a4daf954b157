"""Which conversation a session goes on with, when its agent has to start again."""

import asyncio
import os
from collections.abc import Sequence
from dataclasses import replace

from termdeck.agents.launch import Launch
from termdeck.agents.profile import Profile
from termdeck.agents.rerun_command import lasting_command
from termdeck.core.secrets import masked
from termdeck.core.session import SessionRecord, State
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.session import Session
from termdeck.deck.turn_events import TurnEnded
from termdeck.deck.withheld import is_masked


class UsedConversations:
    """Notes which conversation has had a turn. An agent cannot resume one that has had none."""

    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._unnamed: dict[Session, tuple[str, object]] = {}
        """A quick first turn may be over before its conversation's id is known.

        These have had such a turn. Each has the format of its log, and its program.
        """
        deck.events.listen(TurnEnded, self._turn_ended)
        deck.events.listen(Changed, self._look)

    def _turn_ended(self, ended: TurnEnded) -> None:
        session = ended.session
        if session.state is State.IDLE and session.profile.log_format:
            self._unnamed[session] = session.profile.log_format, session.program
            self._look(Changed((session.id,)))

    def _look(self, changed: Changed) -> None:
        for session in self._deck.sessions.touched_by(changed):
            if session in self._unnamed:
                name, program = self._unnamed[session]
                if session.record.conversation or session.program is not program:
                    del self._unnamed[session]
                    self._deck.events.spawn(self._note_use(session.record, name))

    async def _note_use(self, record: SessionRecord, log_format_name: str) -> None:
        from termdeck.agents.logs.formats import log_format

        logs = log_format(log_format_name)
        used = record.conversation
        is_new = used != record.used_conversation
        if used and not (is_new and await asyncio.to_thread(logs.is_blank, used, record.log_home)):
            self._deck.sessions.update(
                record, used_conversation=used, fork_parent=None, fork_conversation=None
            )


async def continuation(record: SessionRecord, profile: Profile, fresh: bool = False) -> Launch:
    """How to go on: resume, or start afresh where nothing was ever said."""
    conversation = record.conversation if profile.resume and not fresh else None
    first_prompt = await asyncio.to_thread(_first_prompt, profile, record)
    # A log that has gone missing is for the agent to complain of; the id stays.
    exists = first_prompt is not None or conversation == record.used_conversation
    launch = Launch(record.command, record.model, record.permission)
    if conversation and exists:
        launch = replace(launch, resume=conversation)
    elif record.fork_parent and conversation == record.fork_conversation and not fresh:
        # An agent may write a fork only once it is prompted, so make the fork again.
        launch = replace(launch, fork=record.fork_parent)
    own_choice = record.conversation is None and not (launch.fork or fresh)
    command = await asyncio.to_thread(_lasting, profile, record, first_prompt, own_choice)
    return replace(launch, command=command)


def _first_prompt(profile: Profile, record: SessionRecord) -> str | None:
    """None when the agent has written no log of the conversation."""
    from termdeck.agents.logs.formats import log_format
    from termdeck.core.conversation import EntryKind

    if not (profile.log_format and record.conversation):
        return None if profile.log_format else ""
    logs = log_format(profile.log_format)
    log = logs.locate(record.conversation, record.log_home)
    if log is None or logs.is_blank(record.conversation, record.log_home):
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

    prompt = masked(first_prompt or "") if is_masked(record.command) else first_prompt or ""
    return lasting_command(profile, record.command, prompt, is_path, keep_history=keep_history)
