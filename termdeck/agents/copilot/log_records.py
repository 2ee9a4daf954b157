"""Turn Copilot's events into entries. A subagent's are in the same log, with an `agentId`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from termdeck.agents.copilot.log_calls import finished_call, started_call
from termdeck.agents.error_text import readable_error
from termdeck.agents.logs.base import Log, in_subagent, rewind_notice
from termdeck.agents.logs.fields import Json, count, iso_time, mapping, string, text_in
from termdeck.agents.logs.jsonl import LogCursor, RecordParser, digest
from termdeck.agents.request import subagent_name
from termdeck.core.conversation import Entry, EntryKind, Rewind, Usage

_TAGS = re.compile(r"</?system_notification>")
_ESCAPE = "\u200b"
"""The profile's `commands.escape`."""
_SAVED_PASTE = re.compile(
    r'<pasted_content file="[^"]*/(?P<file>[\w-]+/files/paste-\d+\.txt)"[^<>]*/>'
)
_DENIED_BY_USER = ("denied-interactively-by-user", "cancelled")


class CopilotParser(RecordParser):
    opening = '{"type":"'

    def __init__(self, cursor: LogCursor, log: Log, former: Iterable[str] = ()) -> None:
        """`former` are the keys of the prompts that the log had before it was rewritten."""
        super().__init__(cursor)
        self._log = log
        if former := list(former):
            cursor.memory["former"] = former

    @property
    def running(self) -> dict[str, float]:
        """When each unfinished subagent last wrote, by the key of the call that started it."""
        cursor = self.cursor
        return {cursor.spawned[id]: at for id, (busy, at) in cursor.reported.items() if busy}

    def entries(self, record: Json) -> Iterator[Entry]:
        cursor, kind, data = self.cursor, string(record.get("type")), mapping(record.get("data"))
        cursor.active_at = iso_time(record.get("timestamp")) or cursor.active_at
        blank = Entry(string(record.get("id")) or digest(record), EntryKind.NOTICE)
        blank = replace(blank, time=cursor.active_at)
        if subagent := string(record.get("agentId")):
            self._follow_subagent(subagent, kind, data)
            name = string(mapping(cursor.memory.get("names")).get(subagent)) or "subagent"
            blank = in_subagent(blank, name, cursor.spawned[subagent])
        else:
            yield from self._of_main_thread(kind, data, blank)
        yield from self._of_any_thread(kind, data, blank)

    def _of_main_thread(self, kind: str, data: Json, blank: Entry) -> Iterator[Entry]:
        match kind:
            case "session.start" | "session.resume":
                yield from self.abandon_calls()
                self.cursor.reported = {}
                folder = mapping(data.get("context")).get("cwd")
                self.note_details(folder=folder, model=data.get("selectedModel"))
            case "session.context_changed":
                self.note_details(folder=data.get("cwd"))
            case "abort":
                self.cursor.reported = {}
                yield from self.interruption(blank.key, blank.time)
            case "session.compaction_complete":
                self._count(mapping(data.get("compactionTokensUsed")), is_main=False)
                if data.get("success"):
                    yield self.compaction(blank.key, blank.time)
            case "session.task_complete":
                yield replace(blank, kind=EntryKind.ASSISTANT, text=string(data.get("summary")))

    def _of_any_thread(self, kind: str, data: Json, blank: Entry) -> Iterator[Entry]:
        text, call_id = string(data.get("content")), string(data.get("toolCallId"))
        match kind:
            case "user.message" if blank.under or _is_automatic(data):
                yield replace(blank, text=text)
            case "user.message":
                yield from self._rewound_before(blank)
                text = _SAVED_PASTE.sub(self._pasted, text.removeprefix(_ESCAPE))
                yield self.prompt(replace(blank, kind=EntryKind.USER, text=text), [])
            case "assistant.message":
                thought = string(data.get("reasoningText"))
                yield replace(blank, key=f"{blank.key}:why", kind=EntryKind.THINKING, text=thought)
                yield replace(blank, kind=EntryKind.ASSISTANT, text=text)
            case "tool.execution_start" | "tool.user_requested":
                entry = replace(blank, key=call_id, kind=EntryKind.TOOL, tool=started_call(data))
                self.cursor.calls[call_id] = entry
                yield entry
            case "tool.execution_complete":
                if (began := self.cursor.calls.pop(call_id, None)) and began.tool:
                    yield replace(began, tool=finished_call(began.tool, data))
            case "permission.completed":
                if mapping(data.get("result")).get("kind") in _DENIED_BY_USER:
                    self.cursor.denied_at = blank.time
            case "session.usage_record":
                self._count(mapping(data.get("usage")), is_main=not blank.under)
            case "session.error" | "subagent.failed":
                message = string(data.get("message") or data.get("error"))
                yield replace(blank, kind=EntryKind.ERROR, text=readable_error(message))
            case "system.notification":
                yield replace(blank, text=_TAGS.sub("", text).strip())

    def _follow_subagent(self, id: str, kind: str, data: Json) -> None:
        """One that has replied may be sent another message, and then works again."""
        cursor = self.cursor
        if kind == "subagent.started":
            cursor.spawned[id] = string(data.get("toolCallId"))
            name = subagent_name(
                string(data.get("agentName")), string(data.get("agentDescription"))
            )
            cursor.memory.setdefault("names", {})[id] = name
        if not cursor.spawned.get(id):  # Reading began after its start.
            cursor.spawned[id] = string(data.get("parentToolCallId")) or id
        busy, _ = cursor.reported.get(id, (False, 0))
        if kind in ("subagent.started", "user.message", "tool.execution_start"):
            busy = True
        elif kind == "assistant.message":
            busy = bool(data.get("toolRequests"))
        elif kind in ("subagent.completed", "subagent.failed", "session.error", "abort"):
            busy = False
        cursor.reported[id] = busy, cursor.active_at

    def _count(self, told: Json, is_main: bool) -> None:
        read, written = count(told.get("cacheReadTokens")), count(told.get("cacheWriteTokens"))
        fresh = max(0, count(told.get("inputTokens")) - read - written)
        usage = Usage(fresh, count(told.get("outputTokens")), read, written)
        if is_main:
            self.note_details(model=told.get("model"))
            self.note_context(usage.tokens, count(told.get("maxPromptTokens")))
        source = string(mapping(told.get("accounting")).get("sourceSessionId"))
        if is_main and source:
            self.cursor.memory["inherited"] = source != self._log.conversation
        if not self.cursor.memory.get("inherited"):
            self.add_usage(usage, string(told.get("model")))
        elif is_main:
            self.note_details(parent=source)

    def _pasted(self, mention: re.Match[str]) -> str:
        """It saves a long paste beside a log, and tells the model only where."""
        return text_in(self._log.path.parents[1] / mention["file"]) or mention[0]

    def _rewound_before(self, prompt: Entry) -> Iterator[Entry]:
        """A rewind cuts the log short. That shows at the first prompt which it did not have."""
        former = self.cursor.memory.get("former", [])
        if not former or prompt.key in former:
            return
        del self.cursor.memory["former"]
        if undone := [key for key in former if key not in self.cursor.prompts]:
            notice = rewind_notice(undone[0], len(undone), prompt.time)
            self.rewinds.append(Rewind(undone[0], notice.key))
            yield notice


def _is_automatic(message: Json) -> bool:
    """Autopilot, a skill or a hook wrote it."""
    source = string(message.get("source"))
    return bool(message.get("isAutopilotContinuation")) or source not in ("", "user")
