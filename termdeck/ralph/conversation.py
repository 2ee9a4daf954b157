"""What a journal's records mean: the history to send, the tokens spent, and how things stand."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import reduce

from termdeck.agents.logs.fields import Json, count, string
from termdeck.agents.ralph.logs import with_usage
from termdeck.core.checkpoint import Position
from termdeck.core.conversation import ToolStatus, Usage
from termdeck.ralph.journal import ConversationJournal, DamagedJournal
from termdeck.ralph.messages import (
    InputMessage,
    Message,
    ModelCall,
    ModelReply,
    ToolResult,
    estimated_tokens,
)
from termdeck.ralph.outcomes import PromptEnd, PromptOutcome

_UNFINISHED = (
    "This call was interrupted, and may or may not have taken effect. Check before going on."
)
_SAID = ("prompt", "context", "observation", "note")
GRANTS = ("allowance", "budget")
"""What the user has granted. Such a record may stand between a call and its result."""


class RalphConversation:
    def __init__(self, journal: ConversationJournal) -> None:
        self.journal, self.id = journal, journal.id

    @property
    def position(self) -> Position:
        return Position(self.id, str(len(self.journal.records)))

    @property
    def start(self) -> Json:
        """Where and with which model it last ran. A rollback does not change that."""
        starts = (record for record in reversed(self.journal.records) if record["type"] == "start")
        return next(starts, {})

    @property
    def usage(self) -> Usage:
        return reduce(with_usage, self.journal.records, Usage())

    @property
    def spent(self) -> int:
        """The tokens that count against the budget: all but those read from a cache."""
        usage = self.usage
        return usage.tokens - usage.cache_read

    @property
    def budget_spent(self) -> int:
        """What has been spent since the user last chose to go on past the budget."""
        renewals = (one for one in reversed(self.journal.records) if one["type"] == "budget")
        return self.spent - count(next(renewals, {}).get("spent"))

    def renew_budget(self) -> None:
        self.journal.append("budget", spent=self.spent)

    @property
    def turns(self) -> int:
        return len(self.records("reply"))

    @property
    def outcome(self) -> PromptOutcome | None:
        """How its last prompt ended; None when it has had none."""
        for record in reversed(self.records("prompt", "reply", "end")):
            named = (one for one in PromptOutcome if one == record.get("outcome"))
            return next(named, PromptOutcome.INTERRUPTED)
        return None

    @property
    def title(self) -> str:
        return next((string(record.get("text")) for record in self.records("prompt")), "")

    def records(self, *types: str) -> list[Json]:
        return [record for record in self.journal.live_records() if record["type"] in types]

    def history(self) -> list[Message]:
        """The messages to send.

        Each call gets a result even if ralph was killed, as the APIs demand.
        """
        messages: list[Message] = []
        waiting: list[str] = []
        for record in self.journal.live_records():
            try:
                _add(record, messages, waiting)
            except (KeyError, TypeError, ValueError):
                raise DamagedJournal(
                    self.journal.path, self.journal.records.index(record) + 1
                ) from None
        return [*messages, *_abandoned(waiting)]

    def context_tokens(self, history: Sequence[Message]) -> int:
        """The provider's last count, where that still holds, and an estimate for what followed."""
        for place, message in reversed(list(enumerate(history))):
            if isinstance(message, ModelReply) and message.usage.tokens:
                return message.usage.tokens + estimated_tokens(history[place + 1 :])
        return estimated_tokens(history)

    def say(self, said: InputMessage) -> None:
        self.journal.append(said.kind, text=said.text)

    def add_reply(self, reply: ModelReply, context_window: int = 0) -> ModelReply:
        """Store it, and return it with unique call ids. Some servers send none, or repeat one."""
        replies = (record for record in self.journal.records if record["type"] == "reply")
        taken = {"", *(call["id"] for record in replies for call in record["calls"])}
        calls = []
        for call in reply.calls:
            calls.append(
                replace(call, id=f"call_{secrets.token_hex(8)}") if call.id in taken else call
            )
            taken.add(call.id)
        fields = asdict(replace(reply, calls=tuple(calls)))
        self.journal.append("reply", **fields, context_window=context_window)
        return _reply(self.journal.records[-1])

    def add_result(self, result: ToolResult) -> None:
        self.journal.append("result", **asdict(result))

    def compact(self, summary: ModelReply, dropped: int) -> None:
        """Replace the first `dropped` messages of the history."""
        self.journal.append(
            "compaction", text=summary.text, dropped=dropped, usage=asdict(summary.usage)
        )

    def end(self, ending: PromptEnd) -> None:
        self.journal.append("end", outcome=ending.outcome, text=ending.text)


def _add(record: Json, messages: list[Message], waiting: list[str]) -> None:
    kind = record["type"]
    if kind in GRANTS:
        return
    if kind == "result":
        if record["call"] in waiting:
            waiting.remove(record["call"])
            status, diff = ToolStatus(record["status"]), string(record["diff"])
            messages.append(ToolResult(record["call"], _text(record), status, diff))
        return
    messages += _abandoned(waiting)
    waiting.clear()
    if kind in _SAID:
        messages.append(InputMessage(kind, _text(record)))
    elif kind == "reply":
        messages.append(reply := _reply(record))
        waiting += (call.id for call in reply.calls)
    elif kind == "compaction":
        messages[:] = _compacted(messages, record["dropped"], _text(record))


def _text(record: Json) -> str:
    if not isinstance(text := record["text"], str):
        raise TypeError(text)
    return text


def _reply(record: Json) -> ModelReply:
    calls = tuple(ModelCall(**call) for call in record["calls"])
    usage = with_usage(Usage(), record)
    signed = tuple(record["signed"])
    return ModelReply(_text(record), calls, record["reasoning"], signed, usage, record["cut_off"])


def _abandoned(calls: Sequence[str]) -> Iterator[ToolResult]:
    return (ToolResult(call, _UNFINISHED, ToolStatus.INTERRUPTED) for call in calls)


def _compacted(messages: Sequence[Message], dropped: int, summary: str) -> list[Message]:
    """Replace old messages by a summary, but keep the user's context files and last prompt."""
    said = [message for message in messages[:dropped] if isinstance(message, InputMessage)]
    contexts = [one for one in said if one.kind == "context"]
    prompts = [one for one in said if one.kind == "prompt"]
    # A signature and a count of tokens hold only for the history that they followed.
    kept = [
        replace(message, signed=(), usage=Usage()) if isinstance(message, ModelReply) else message
        for message in messages[dropped:]
    ]
    note = InputMessage("note", f"The conversation so far, in summary:\n\n{summary}")
    return [*contexts, *prompts[-1:], note, *kept]
