"""What every log format can do. All of it blocks."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from termdeck.core.conversation import Details, Entry, Kind, Status, ToolCall, Usage

Env = Mapping[str, str]

BATCH_BYTES = 512 * 1024
_PROMPTS_REMEMBERED = 50


@dataclass(frozen=True, slots=True)
class Log:
    """Where one conversation is written."""

    conversation: str
    path: Path
    modified_at: float
    size: int
    """In bytes, or an estimate; it weighs progress."""
    stamp: str
    """Differs whenever there is something new to read."""
    title: str = ""
    """Set when the agent keeps titles outside the log."""


@dataclass(frozen=True, slots=True)
class Batch:
    """A bounded stretch of a log. Entries may repeat earlier ones, under the same keys."""

    entries: list[Entry]
    details: Details
    """What is empty here is unchanged."""
    cursor: str
    """Reading from here gives what follows this batch."""
    offset: int = 0
    """How much of the log's size lies behind."""


@dataclass(frozen=True, slots=True)
class Summary:
    """How a conversation stands now."""

    last_prompt: str = ""
    last_prompt_at: float = 0
    last_reply: str = ""
    """The final assistant text of the latest turn."""
    prompts: int = 0
    usage: Usage = field(default_factory=Usage)
    whole: bool = True
    """False when the start of a long log was passed over: `prompts` and `usage` may be low."""
    cursor: str = field(default="", repr=False)
    pending: Mapping[str, ToolCall] = field(default_factory=dict)
    """The calls of the latest turn that have no result yet, the earliest first."""
    prompt_keys: tuple[str, ...] = field(default=(), repr=False)

    def after(self, entry: Entry) -> "Summary":
        if entry.tool:
            calls = {**self.pending, entry.key: entry.tool}
            pending = {key: call for key, call in calls.items() if call.status is Status.PENDING}
            return replace(self, pending=pending)
        if entry.kind is Kind.ASSISTANT:
            return replace(self, last_reply=entry.text)
        if entry.kind is Kind.USER and entry.key not in self.prompt_keys:
            return replace(
                self,
                last_prompt=entry.text,
                last_prompt_at=entry.time,
                last_reply="",
                prompts=self.prompts + 1,
                pending={},
                prompt_keys=(*self.prompt_keys[-_PROMPTS_REMEMBERED:], entry.key),
            )
        if (entry.key,) == self.prompt_keys[-1:]:
            # A stretch is being read again, and what came before this prompt is the last turn's.
            return replace(self, last_reply="", pending={})
        return self


class LogFormat(ABC):
    """`env` is the environment of the agent, which says where it keeps its logs."""

    @abstractmethod
    def logs(self, env: Env, prefix: str = "") -> list[Log]:
        """The logs of the conversations whose id starts with `prefix`."""

    @abstractmethod
    def read(self, log: Log, cursor: str = "") -> Iterator[Batch]:
        """What follows `cursor`; everything, if the log was rewritten. May raise OSError."""

    @abstractmethod
    def tail(self, log: Log) -> str:
        """A cursor near the end of a long log, or "" for a log that is quickly read whole."""

    def locate(self, conversation: str, env: Env) -> Log | None:
        """It is asked often, so a format with many files should not list them all."""
        return newest(self.logs(env, conversation), conversation)

    def find(self, conversation_prefix: str, env: Env) -> str | None:
        """The full id of the one logged conversation that starts so."""
        found = {log.conversation for log in self.logs(env, conversation_prefix)}
        return found.pop() if conversation_prefix and len(found) == 1 else None

    def summary(
        self, conversation: str, env: Env, previous: Summary | None = None
    ) -> Summary | None:
        """None while there is no log. Given its `previous` summary, reads only what is new."""
        log = self.locate(conversation, env)
        if log is None:
            return None
        try:
            cursor = previous.cursor if previous else self.tail(log)
            summary = previous or Summary(whole=not cursor, cursor=cursor)
            for batch in self.read(log, cursor):
                for entry in batch.entries:
                    summary = summary.after(entry)
                summary = replace(summary, usage=batch.details.usage, cursor=batch.cursor)
        except OSError:
            return previous
        return summary


def newest(logs: Iterable[Log | None], conversation: str) -> Log | None:
    """An agent that has moved a conversation may have left a copy behind."""
    own = (log for log in logs if log and log.conversation == conversation)
    return max(own, key=lambda log: log.modified_at, default=None)


def agent_folder(env: Env, variable: str, under_home: str) -> Path:
    """The folder that `variable` names, or else its default."""
    return Path(env.get(variable) or Path(env.get("HOME") or Path.home(), under_home))
