"""The `LogFormat` protocol. An agent's `logs.py` provides one as `LOGS`. All of it blocks."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import field, replace
from pathlib import Path

from termdeck.agents.request import Request
from termdeck.core.conversation import (
    Charge,
    Details,
    Entry,
    EntryKind,
    Rewind,
    ToolCall,
    ToolStatus,
    Usage,
)
from termdeck.core.dataclass import dataclass
from termdeck.core.gauges import ContextUse, UsageWindow

Env = Mapping[str, str]

BATCH_BYTES = 512 * 1024
CLOCK_SLACK = 2
"""In seconds. The system tells only roughly when a process began."""
_PROMPTS_REMEMBERED = 50


@dataclass(frozen=True, slots=True)
class Log:
    """Where one conversation is written."""

    conversation: str
    path: Path
    modified_at: float
    size: int
    """In bytes, or an estimate of that. It is used to show progress."""
    stamp: str
    """Differs whenever there is something new to read."""
    title: str = ""
    """Set when the agent keeps titles outside the log."""
    earlier: tuple[Path, ...] = ()
    """The files that it was written to before `path`, the oldest first."""
    subagents: tuple["Log", ...] = ()
    """Its subagents' own files, at any depth. The time, size and stamp above cover them too."""


@dataclass(frozen=True, slots=True)
class ConversationState:
    """What a log says of its conversation's present state."""

    interrupted: bool = False
    compacted_at: float = 0
    denied_at: float = 0
    running: Mapping[str, float] = field(default_factory=dict)
    """When each unfinished subagent last wrote, by the key of the call that started it."""
    context: ContextUse = field(default_factory=ContextUse)
    windows: tuple[UsageWindow, ...] = ()


@dataclass(frozen=True, slots=True)
class Batch:
    """A bounded stretch of a log. Entries may repeat earlier ones, under the same keys."""

    entries: list[Entry]
    details: Details
    """An empty field keeps its earlier value."""
    cursor: str
    """Reading from here gives what follows this batch."""
    offset: int = 0
    """How much of the log's `size` has been read."""
    rewinds: Sequence[Rewind] = ()
    state: ConversationState = field(default_factory=ConversationState)
    call_ends: Mapping[str, float] = field(default_factory=dict)
    """When each call among the entries got its result, by key."""
    charges: Mapping[str, Charge] = field(default_factory=dict)
    """What was spent in this stretch. A later charge with the same key replaces one."""


@dataclass(frozen=True, slots=True)
class Summary:
    """How a conversation stands now."""

    first_prompt: str = ""
    """Empty when the start of a long log was passed over."""
    last_prompt: str = ""
    last_prompt_at: float = 0
    last_reply: str = ""
    """The main thread's final text in the latest turn. It may be a proposed plan."""
    last_reply_at: float = 0
    prompts: int = 0
    """How many the user sent. Messages from teammates or the system do not count."""
    usage: Usage = field(default_factory=Usage)
    """It includes that of the subagents."""
    charges: Mapping[str, Charge] = field(default_factory=dict, repr=False)
    """When `usage` was spent, and on which models. The ledger is filled from these."""
    context: ContextUse = field(default_factory=ContextUse)
    windows: tuple[UsageWindow, ...] = ()
    """Those of the account, as this log last had them. They may have been reset since."""
    model: str = ""
    whole: bool = True
    """False when the start of a long log was passed over: `prompts` and `usage` may be low."""
    cursor: str = field(default="", repr=False)
    stamp: str = field(default="", repr=False)
    pending: Mapping[str, ToolCall] = field(default_factory=dict)
    """The calls with no result yet, of the latest turn and of subagents, the earliest first."""
    calls_ended: int = 0
    """It grows with each call that has its result, and so may have changed files."""
    askers: Mapping[str, str] = field(default_factory=dict)
    """For the key of each pending call that a subagent made, that subagent's name."""
    questions: Mapping[str, ToolCall] = field(default_factory=dict)
    """The main thread's calls that have asked questions since the last prompt."""
    subagents_running: int = 0
    interrupted: bool = False
    """The latest turn was cut short, by Esc or by a denial that ended it."""
    compacted_at: float = 0
    """When the latest compaction ended."""
    denied_at: float = 0
    """When the user last denied a call, a subagent's too. A rule's denial does not count."""
    last_error: str = ""
    """The text of the latest entry, if that is an error."""
    last_entry_at: float = 0
    prompt_keys: tuple[str, ...] = field(default=(), repr=False)
    waiting: Mapping[str, Entry] = field(default_factory=dict, repr=False)
    """The entries behind `pending`."""
    running: Mapping[str, float] = field(default_factory=dict, repr=False)

    def after(self, batch: Batch) -> "Summary":
        summary = self
        for entry in batch.entries:
            summary = summary._after_entry(entry)
        latest = max(reversed(batch.entries), key=lambda entry: entry.time, default=None)
        if latest and latest.time >= self.last_entry_at:
            error = latest.text if latest.kind is EntryKind.ERROR else ""
            summary = replace(summary, last_error=error, last_entry_at=latest.time)
        summary = replace(
            summary,
            usage=batch.details.usage,
            charges={**self.charges, **batch.charges} if batch.charges else self.charges,
            context=batch.state.context,
            windows=batch.state.windows,
            model=batch.details.model,
            cursor=batch.cursor,
            interrupted=batch.state.interrupted,
            compacted_at=batch.state.compacted_at,
            denied_at=batch.state.denied_at,
            running=batch.state.running,
        )
        return summary.since(0)

    def since(self, started_at: float) -> "Summary":
        """The summary for an agent whose process began at `started_at`.

        A subagent that died with an earlier process logged no end, so drop those silent since then.
        """
        if not (self.running or self.waiting or self.pending or self.subagents_running):
            return self
        running = {call for call, active_at in self.running.items() if active_at >= started_at}
        waiting = [one for one in self.waiting.values() if not one.under or one.under in running]
        waiting.sort(key=lambda entry: entry.time)
        return replace(
            self,
            pending={entry.key: entry.tool for entry in waiting if entry.tool},
            askers={entry.key: entry.subagent for entry in waiting if entry.under},
            subagents_running=len(running),
        )

    def _after_entry(self, entry: Entry) -> "Summary":
        if entry.tool:
            waiting = {**self.waiting, entry.key: entry}
            if has_ended := entry.tool.status is not ToolStatus.PENDING:
                del waiting[entry.key]
            asks = not entry.under and entry.tool.input.startswith('{"questions"')
            questions = {**self.questions, entry.key: entry.tool} if asks else self.questions
            ended = self.calls_ended + has_ended
            return replace(self, waiting=waiting, questions=questions, calls_ended=ended)
        if entry.under:
            return self
        if entry.kind is EntryKind.ASSISTANT:
            return replace(self, last_reply=entry.text, last_reply_at=entry.time)
        # A subagent in the background outlives the turn that started it.
        of_subagents = {key: call for key, call in self.waiting.items() if call.under}
        if entry.kind is EntryKind.USER and entry.key not in self.prompt_keys:
            return replace(
                self,
                first_prompt=self.first_prompt or (entry.text if self.whole else ""),
                last_prompt=entry.text,
                last_prompt_at=entry.time,
                last_reply="",
                last_reply_at=0,
                prompts=self.prompts + 1,
                waiting=of_subagents,
                questions={},
                prompt_keys=(*self.prompt_keys[-_PROMPTS_REMEMBERED:], entry.key),
            )
        if (entry.key,) == self.prompt_keys[-1:]:
            # A stretch is being read again, and what came before this prompt is the last turn's.
            return replace(self, last_reply="", last_reply_at=0, waiting=of_subagents)
        return self


class LogFormat(ABC):
    """`env` is the environment of the agent, which says where it keeps its logs."""

    folder_variables: tuple[str, ...] = ()
    """The variables besides HOME that name a folder where the agent keeps logs."""
    other_variables: tuple[str, ...] = ()
    """Any others that are read from `env`. They are stored, so they must hold no secret."""
    folder_for_each_project = False
    """Whether `folder` holds nothing of other projects, so that a container may have it."""
    gathers = False
    """Whether `gather` has to be called as the agent runs."""
    stamps_every_change = True
    """False if a log can change while its `stamp` stays the same."""

    @abstractmethod
    def logs(self, env: Env, prefix: str = "") -> list[Log]:
        """The logs of the conversations whose id starts with `prefix`."""

    @abstractmethod
    def read(self, log: Log, cursor: str = "") -> Iterator[Batch]:
        """What follows `cursor`; everything, if the log was rewritten. May raise OSError."""

    def tail(self, log: Log) -> str:
        """A cursor near the end of a long log, or "" to read it whole."""
        return ""

    def folder(self, cwd: str, env: Env) -> Path | None:
        """The narrowest folder with what the agent logs in `cwd`."""
        return None

    def account(self, env: Env) -> Path | None:
        """The agent's home folder, which holds one login and its settings."""
        return None

    def open_conversation(self, pid: int, started_at: float, env: Env) -> str | None:
        """The conversation that a process names in a file of its own. None if it has no file."""
        return None

    def waiting_requests(
        self, conversation: str, env: Env, summary: Summary
    ) -> Sequence[Request] | None:
        """What its dialog may be about. None if the log tells only of calls, not of requests."""
        return None

    def gather(self, pid: int, current: str | None, shown: str) -> str | None:
        """Bring a running agent's log up to date, and return its conversation.

        This is for an agent whose own log is not enough. `shown` is the end of its pane's text.
        """
        return None

    def has_own_place(self, arguments: Sequence[str], cwd: str, env: Env) -> bool:
        """Whether the user has chosen where it logs, which the profile's `start` would override."""
        return False

    def held_file(self, conversation: str, env: Env) -> Path | None:
        """A file that the agent keeps open for just as long as it has the conversation open."""
        return None

    def relocate(self, conversation: str, cwd: str, program: Sequence[str], env: Env) -> None:
        """Have the conversation go on in `cwd`. Most agents need only be resumed there."""
        return

    def is_blank(self, conversation: str, env: Env) -> bool:
        """Whether the agent has dropped every prompt that it logged, and so would not resume it."""
        return False

    def copy(self, conversation: str, new: str, cwd: str, env: Env) -> None:
        """Log it again as `new`, in `cwd`, if the agent cannot fork. Its `fork` resumes `{new}`."""
        return

    def locate(self, conversation: str, env: Env) -> Log | None:
        """This is called often, so override it if `logs` has to list many files."""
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
        if previous and self.stamps_every_change and previous.stamp == log.stamp:
            return previous
        try:
            cursor = previous.cursor if previous else self.tail(log)
            summary = previous or Summary(whole=not cursor, cursor=cursor)
            for batch in self.read(log, cursor):
                summary = summary.after(batch)
        except OSError:
            return previous
        return replace(summary, stamp=log.stamp)


def in_subagent(entry: Entry, name: str, call: str) -> Entry:
    """Mark `entry` as a subagent's. Its prompts come from its parent, so they become notices."""
    kind = EntryKind.NOTICE if entry.kind is EntryKind.USER else entry.kind
    return replace(entry, kind=kind, subagent=name, under=call)


def subagent_call(id: str, name: str, time: float) -> Entry:
    """A made-up call to hang a subagent's work under, when the log has no real one."""
    call = ToolCall("Subagent", name, status=ToolStatus.OK)
    return Entry(f"subagent:{id}", EntryKind.TOOL, time=time, tool=call)


def rewind_notice(key: str, turns: int, time: float) -> Entry:
    said = "the last turn was" if turns == 1 else f"the last {turns} turns were"
    return Entry(f"rewind:{key}", EntryKind.NOTICE, f"Rewound: {said} taken back", time)


def newest(logs: Iterable[Log | None], conversation: str) -> Log | None:
    """The conversation's latest log. An agent that moved it may have left a copy behind."""
    own = (log for log in logs if log and log.conversation == conversation)
    return max(own, key=lambda log: log.modified_at, default=None)


def agent_folder(env: Env, variable: str, under_home: str) -> Path:
    """The folder that `variable` names, or else its default."""
    return Path(env.get(variable) or Path(env.get("HOME") or Path.home(), under_home))
