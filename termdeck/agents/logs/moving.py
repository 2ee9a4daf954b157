"""Log formats whose conversations can be carried to another home and folder. All of it blocks.

A file is known by its name below the agent's folder of logs. The defaults here fit an agent that
keeps each conversation in one file, `<uuid>.jsonl`.
"""

import json
import re
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import field
from pathlib import Path

from termdeck.agents.logs import jsonl
from termdeck.agents.logs.base import Env, Log, LogFormat
from termdeck.agents.logs.fields import mapping, string
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.files import replace_file
from termdeck.core.paths import private_folder

CONVERSATION = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


@dataclass(frozen=True)
class LogFiles:
    """A conversation's files, by name."""

    own: dict[str, Path] = field(default_factory=dict)
    """Its first log, then those after each rewind, and its subagents'."""
    inherited: dict[str, Path] = field(default_factory=dict)
    """The files of other conversations that hold its earlier history."""


class MovableLogs(LogFormat):
    log_name = re.compile(rf"(?P<id>{CONVERSATION})\.jsonl")
    """Matches the names that the agent gives its logs, with the conversation as `id`."""
    subagent_file: re.Pattern[str] | None = None
    """Matches the names of subagents' files, with their parent's conversation as `id`."""
    folder_field = ""
    """The field in which a record notes its working folder. If empty, no record is rewritten."""
    separators: tuple[str, str] | None = None
    """What the agent writes between the items of its JSON."""

    @abstractmethod
    def folder(self, cwd: str, env: Env) -> Path: ...

    def files(self, conversation: str, env: Env) -> LogFiles:
        """A compressed file has the name of its content, which `jsonl.opened` gives."""
        log = self.locate(conversation, env)
        if log is None or self.conversation_in(self.name_of(log)) is None:
            return LogFiles()
        own, inherited = self.own_files(log).items(), self.inherited_files(log).items()
        return LogFiles(
            {name: path for name, path in own if self.is_part_of(conversation, name)},
            {name: path for name, path in inherited if self.conversation_in(name)},
        )

    def name_of(self, log: Log) -> str:
        return plain_name(log.path)

    def own_files(self, log: Log) -> dict[str, Path]:
        return {log.path.name: log.path}

    def inherited_files(self, log: Log) -> dict[str, Path]:
        return {}

    def conversation_in(self, name: str) -> str | None:
        """None unless `name` is one that this agent gives its logs."""
        match = self.log_name.fullmatch(name)
        return match["id"] if match else None

    def is_part_of(self, conversation: str, name: str) -> bool:
        """Whether `name` can be that of one of the conversation's own files."""
        match = self.subagent_file and self.subagent_file.fullmatch(name)
        return conversation == (match["id"] if match else self.conversation_in(name))

    def has_file(self, name: str, env: Env) -> bool:
        return self.locate(self.conversation_in(name) or "", env) is not None

    def place_for(self, name: str, cwd: str, env: Env) -> Path:
        """Where the agent looks for the file `name`, when it runs in `cwd`."""
        return self.folder(cwd, env) / name

    def moved_line(self, line: bytes, old: str, new: str) -> bytes:
        """Change the record's own note of its folder. Paths in what was said stay as they are."""
        field = self.folder_field
        if not field or old == new or f'"{field}"'.encode() not in line:
            return line
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            return line
        folder = Path(string(mapping(record).get(field)))
        if not (folder.is_absolute() and folder.is_relative_to(old)):
            return line
        record[field] = str(new / folder.relative_to(old))
        return json.dumps(record, separators=self.separators).encode() + b"\n"


def rewrite_log(source: Path, target: Path, changed: Callable[[bytes], bytes]) -> None:
    """Write `target` whole or not at all, from each line of `source` as it is `changed`."""
    try:
        with source.open("rb") as lines:
            content = b"".join(map(changed, lines))
        private_folder(target.parent)
        replace_file(target, content, durable=True, mode=0o600)
    except OSError as error:
        raise TermdeckError(f"{source} cannot be copied to {target}: {error.strerror}") from error


def plain_name(path: Path) -> str:
    return path.name.removesuffix(jsonl.COMPRESSED)
