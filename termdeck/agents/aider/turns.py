"""Make entries of the records of one turn: a prompt, and all that aider wrote until the next."""

import json
import math
import os
import re
from dataclasses import field, replace

from termdeck.agents.aider.history import DOUBT, HistoryRecord
from termdeck.agents.aider.replies import edit_of, has_command
from termdeck.agents.error_text import readable_error
from termdeck.agents.logs.base import ConversationState
from termdeck.core.conversation import Charge, Entry, EntryKind, ToolCall, ToolStatus, Usage
from termdeck.core.dataclass import dataclass
from termdeck.core.gauges import ContextUse

_ANSWERED = re.compile(r"(?P<question>.*) \(Y\)es/\(N\)o.* \[\w+\]: (?P<answer>\w+)")
_COUNT = re.compile(r"(\d+(?:\.\d+)?)(k?) (sent|received|cache hit|cache write)")
_COST = re.compile(r"Cost: \$(\d+(?:\.\d+)?) message")
_MODEL = re.compile(r"(?:Main model|Model): (\S+) with ")
_ACTING_COMMAND = re.compile(
    r"(?s)(?:!|/(?:run|test) )(?P<shell>.+)|/(?P<git>git .+)|/(undo|lint)\b.*"
)
_COMMITTED = re.compile(r"Commit [0-9a-f]{7} ")
_LEFT_OUT = ("Running ", "Skipping edits to ", "You can use /undo", "Retrying in ")
_APPLIED = "Applied edit to "


@dataclass(frozen=True)
class DatedRecord:
    """It was written between two notes, so only the times of those are known."""

    record: HistoryRecord
    earliest: float
    time: float
    root: str


@dataclass
class TurnReader:
    model: str
    state: ConversationState
    entries: dict[str, Entry] = field(default_factory=dict)
    call_ends: dict[str, float] = field(default_factory=dict)
    charges: dict[str, Charge] = field(default_factory=dict)
    _prompt: str = ""
    _reply: str = ""
    _awaits_model: bool = False
    _asked: str = ""
    """The key of the call that aider has just shown, to ask about it."""

    def begins_another(self, record: HistoryRecord) -> bool:
        """aider also logs as prompts an empty line, an answer for all, and the rest of `/ask`."""
        if record.kind != "prompt":
            return record.kind == "start"
        text = record.text
        repeats = self._prompt[:1] == "/" and self._prompt.partition(" ")[2].strip() == text
        repeats = repeats and len(self.entries) == 1
        return not (repeats or text == "<blank>" or _ANSWERED.fullmatch(text))

    def read(self, dated: DatedRecord) -> None:
        record = dated.record
        if record.kind == "prompt" and not self._prompt and self.begins_another(record):
            self._begin(dated)
        elif record.kind == "reply":
            self.end_calls(dated.time)
            self._reply = record.text
            self._add(dated, EntryKind.ASSISTANT, record.text)
        elif record.kind == "notice" and record.text:
            self._read_notice(dated, record.text)

    def end_calls(self, time: float) -> None:
        """aider logs no command's end, so the next message has to stand for it."""
        for key, entry in self.entries.items():
            if entry.tool and entry.tool.status is ToolStatus.PENDING:
                self._settle(key, ToolStatus.INTERRUPTED, time)
            elif self.call_ends.get(key) == math.inf:
                self.call_ends[key] = time

    def _begin(self, dated: DatedRecord) -> None:
        self._prompt = text = dated.record.text
        self._awaits_model = text[:1] not in "/!" or text.startswith(("/ask ", "/code ", "/arch"))
        self.state = replace(self.state, interrupted=False)
        self._add(dated, EntryKind.USER, text)
        if acts := _ACTING_COMMAND.fullmatch(text):
            command = (acts["shell"] or acts["git"] or "").strip()
            call = _command(command) if command else ToolCall("Command", text)
            self._settle(self._add_call(dated, call), ToolStatus.OK, math.inf)

    def _read_notice(self, dated: DatedRecord, text: str) -> None:
        path = os.path.join(dated.root, text.removeprefix(_APPLIED))
        if model := _MODEL.match(text):
            self.model = model[1]
        if text.startswith(DOUBT):
            self._add(dated, EntryKind.NOTICE, text)
        elif not self._prompt or text.startswith(_LEFT_OUT):
            self._awaits_model |= text.startswith("Retrying in ")
        elif text.startswith("Tokens: "):
            self._count(dated, text)
        elif answered := _ANSWERED.fullmatch(text):
            self._answer(dated, answered["question"], answered["answer"] in ("y", "a"))
        elif text.startswith("^C "):
            if self._awaits_model or self._asked:
                self.end_calls(dated.time)
                self._awaits_model, self._asked = False, ""
                self.state = replace(self.state, interrupted=True)
                self._add(dated, EntryKind.NOTICE, "Interrupted")
        elif text.startswith(_APPLIED):
            self._apply(dated, text.removeprefix(_APPLIED), path)
        elif _COMMITTED.match(text):  # As a call, so that the turn is known to have moved HEAD.
            call = replace(_command("git commit"), result=text)
            self._settle(self._add_call(dated, call), ToolStatus.OK, dated.time)
        elif has_command(self._reply, text):
            self._asked = self._add_call(dated, _command(text))
        elif diff := edit_of(self._reply, text, path):
            self._asked = self._add_call(dated, ToolCall("Edit", path, diff=diff))
        elif text.startswith("litellm."):
            self._awaits_model = False
            self._add(dated, EntryKind.ERROR, readable_error(text))
        else:
            if text.endswith("chat history cleared."):
                self.state = replace(self.state, context=ContextUse())
            self._add(dated, EntryKind.NOTICE, text)

    def _count(self, dated: DatedRecord, text: str) -> None:
        """aider rounds its counts. What it has sent includes what the cache took and gave."""
        found = _COUNT.findall(text)
        counts = {name: round(float(digits) * (1000 if k else 1)) for digits, k, name in found}
        sent, received = counts.get("sent", 0), counts.get("received", 0)
        hit, written = counts.get("cache hit", 0), counts.get("cache write", 0)
        cost = _COST.search(text)
        fresh = max(0, sent - hit - written)
        usage = Usage(fresh, received, hit, written, float(cost[1]) if cost else None)
        self.charges[str(dated.record.start)] = Charge(dated.time, self.model, usage)
        self.state = replace(self.state, context=ContextUse(usage.tokens))
        self._awaits_model = False

    def _answer(self, dated: DatedRecord, question: str, yes: bool) -> None:
        asked, self._asked = self._asked, ""
        if asked and question.startswith(("Run shell", "Create new file", "Allow edits")):
            if not yes:
                self._settle(asked, ToolStatus.DENIED, dated.time)
                self.state = replace(self.state, denied_at=dated.time)
            elif question.startswith("Run shell"):
                self._settle(asked, ToolStatus.OK, math.inf)
            return
        if asked and yes:  # Once a file has been added to the chat, the model is asked again.
            self._settle(asked, ToolStatus.INTERRUPTED, dated.time)
        self._add(dated, EntryKind.NOTICE, f"{question} {'Yes' if yes else 'No'}")

    def _apply(self, dated: DatedRecord, name: str, path: str) -> None:
        call = ToolCall("Edit", path, diff=edit_of(self._reply, name, path))
        asked = [key for key, entry in self.entries.items() if entry.tool == call]
        for key in asked or [self._add_call(dated, call)]:
            self._settle(key, ToolStatus.OK, dated.time)

    def _add(self, dated: DatedRecord, kind: EntryKind, text: str) -> None:
        key = str(dated.record.start)
        self.entries[key] = Entry(key, kind, text, dated.time)

    def _add_call(self, dated: DatedRecord, call: ToolCall) -> str:
        key = f"call:{dated.record.start}"
        self.entries[key] = Entry(key, EntryKind.TOOL, time=dated.earliest, tool=call)
        return key

    def _settle(self, key: str, status: ToolStatus, time: float) -> None:
        if call := self.entries[key].tool:
            self.entries[key] = replace(self.entries[key], tool=replace(call, status=status))
            self.call_ends[key] = time


def _command(command: str) -> ToolCall:
    return ToolCall("Bash", command, json.dumps({"command": command}, ensure_ascii=False))
