"""Turn a checked bundle into ended sessions. Only new files are written, and all or none stay."""

import os
import re
import secrets
import time
import uuid
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from termdeck.admin.bundles.manifest import TRANSCRIPT, PackedSession, node_from
from termdeck.admin.bundles.reading import Bundle
from termdeck.agents.logs.formats import MOVABLE_FORMATS
from termdeck.agents.logs.moving import CONVERSATION
from termdeck.core.dataclass import dataclass
from termdeck.core.paths import Paths, private_folder
from termdeck.core.session import EndReason, Image, SessionRecord
from termdeck.core.text import one_line
from termdeck.deck import tiling
from termdeck.deck.lifecycle import DEFAULT_SIZE
from termdeck.deck.sessions import NAME_LIMIT
from termdeck.deck.tabs import Tab
from termdeck.store.database import Database, writing
from termdeck.store.sessions import load_sessions, save_session
from termdeck.transcripts.sources import log_env

_ID = re.compile(CONVERSATION.encode())


@dataclass(frozen=True)
class Arrived:
    record: SessionRecord
    transcript: Path


class Unpacker:
    def __init__(self, bundle: Bundle, folder: Path, paths: Paths, env: Mapping[str, str]) -> None:
        self._bundle, self._folder, self._paths, self._env = bundle, folder, paths, env
        self._undo = ExitStack()
        self._ids = {one.id: secrets.token_hex(4) for one in bundle.manifest.sessions}
        self.tabs = [
            Tab(tiling.substitute(node_from(tab.root), self._ids), one_line(tab.name, NAME_LIMIT))
            for tab in bundle.manifest.tabs
        ]

    def unpack(self, database: Database) -> list[Arrived]:
        sessions = list(enumerate(self._bundle.manifest.sessions))
        taken = {record.name for record in load_sessions(database)}
        with self._undo:
            arrived = [self._session(number, packed, taken) for number, packed in sessions]
            for number, packed in sessions:
                self._earlier_logs(number, packed)
            with writing(database):
                for one in arrived:
                    save_session(database, one.record)
            self._undo.pop_all()
        return arrived

    def _session(self, number: int, packed: PackedSession, taken: set[str]) -> Arrived:
        id, now = self._ids[packed.id], time.time()
        stem = name = one_line(packed.name, NAME_LIMIT - 6) or "imported"
        copies = 1
        while name in taken:
            copies += 1
            name = f"{stem}-{copies}"
        taken.add(name)
        transcript = self._paths.session_folder(id) / "imported" / TRANSCRIPT
        self._write(transcript, self._bundle.lines(number, TRANSCRIPT))
        record = SessionRecord(
            id,
            name,
            packed.agent,
            self._cwd(packed),
            now,
            *DEFAULT_SIZE,
            named=packed.named,
            command=list(packed.command),
            model=packed.model or None,
            permission=packed.permission or None,
            env=dict(log_env(self._env)),
            conversation=self._own_log(number, packed) if packed.logs else None,
            image=Image(packed.image) if packed.image else None,
            ended_at=now,
            end_reason=EndReason.CANCELLED,
            closed=not any(id in tab.panes for tab in self.tabs),
        )
        return Arrived(record, transcript)

    def _cwd(self, packed: PackedSession) -> str:
        inside = self._folder / packed.folder
        return str(inside if os.path.isdir(inside) else self._folder)

    def _own_log(self, number: int, packed: PackedSession) -> str:
        """Returns the conversation's id. Where the agent has that already, this is a copy."""
        logs, cwd = MOVABLE_FORMATS[packed.log_format], self._cwd(packed)
        names = (packed.logs[0], *packed.parts)
        renamed: dict[str, str] = {}
        if any(logs.has_file(name, self._env) for name in names):
            # A new id begins like the old, since an agent may read the time of creation from it.
            ids = {id for name in names for id in re.findall(CONVERSATION, name)}
            renamed = {old: old[:24] + str(uuid.uuid4())[24:] for old in ids}

        def with_new_ids(text: bytes) -> bytes:
            return _ID.sub(lambda id: renamed.get(id[0].decode(), id[0].decode()).encode(), text)

        for name in names:
            lines = self._bundle.lines(number, name)
            moved = (with_new_ids(logs.moved_line(line, packed.was_in, cwd)) for line in lines)
            target = logs.place_for(with_new_ids(name.encode()).decode(), cwd, self._env)
            self._write(target, moved)
        conversation = logs.conversation_in(names[0]) or ""
        return renamed.get(conversation, conversation)

    def _earlier_logs(self, number: int, packed: PackedSession) -> None:
        for name in packed.logs[1:]:
            logs = MOVABLE_FORMATS[packed.log_format]
            if not logs.has_file(name, self._env):
                target = logs.place_for(name, self._cwd(packed), self._env)
                self._write(target, self._bundle.lines(number, name))

    def _write(self, path: Path, lines: Iterable[bytes]) -> None:
        private_folder(path.parent)
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        self._undo.callback(path.unlink)
        with open(descriptor, "wb") as file:
            file.writelines(lines)
