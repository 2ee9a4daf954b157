"""Drafts on disk, in termdeck's own folder: the plan, each earlier version, and what was asked."""

import json
import shutil
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.files import replace_file
from termdeck.core.paths import Paths, private_folder
from termdeck.core.secrets import masked_json

PLAN_NAME = "plan.md"
_RECORD_NAME = "draft.json"


@dataclass(frozen=True)
class Authors:
    agent: str | None = None
    model: str | None = None
    critic: str | None = None
    agent_command: str | None = None
    rounds: int = 3


@dataclass
class Draft:
    id: str
    title: str
    goal: str
    cwd: str
    created_at: float
    authors: Authors
    objections: str = "Drafting was interrupted."
    """Why the draft is not accepted yet; "" once the critic has passed it."""
    edited: bool = False
    """The user has changed it since the critic saw it."""


class DraftFiles:
    """The files of every draft. Every method blocks."""

    def __init__(self, paths: Paths) -> None:
        self._root = paths.data / "drafts"

    def plan_path(self, draft: Draft) -> Path:
        return self._root / draft.id / PLAN_NAME

    def listed(self) -> list[Draft]:
        """Newest first."""
        drafts = []
        for path in self._root.glob(f"*/{_RECORD_NAME}"):
            try:
                stored = json.loads(path.read_bytes())
                drafts.append(Draft(**stored | {"authors": Authors(**stored["authors"])}))
            except (OSError, ValueError, TypeError, KeyError):
                # The record is damaged, but the plan beside it may be fine, so it is still listed.
                drafts.append(Draft(path.parent.name, path.parent.name, "", "", 0, Authors()))
        return sorted(drafts, key=lambda draft: -draft.created_at)

    def read(self, draft: Draft) -> str:
        from termdeck.plans.parsing.source import lines_of, read_source

        path = self.plan_path(draft)
        return "\n".join(lines_of(read_source(path))) if path.exists() else ""

    def save(self, draft: Draft) -> None:
        record = asdict(draft) | {"authors": masked_json(asdict(draft.authors))}
        self._write(self._root / draft.id / _RECORD_NAME, json.dumps(record))

    def write(self, draft: Draft, text: str) -> None:
        self._write(self.plan_path(draft), text)

    def keep_version(self, draft: Draft, text: str) -> None:
        folder = self._root / draft.id
        self._write(folder / f"version-{len(list(folder.glob('version-*.md'))) + 1}.md", text)

    def discard(self, draft: Draft) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self._root / draft.id)

    def _write(self, path: Path, text: str) -> None:
        try:
            private_folder(path.parent)
            replace_file(path, text.encode(errors="replace"), durable=True)
        except OSError as error:
            raise TermdeckError(f"cannot save {path}: {error.strerror}") from error
