"""Write a bundle. It is made to be handed on, so the secrets in it are masked."""

import os
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from termdeck.admin.bundles.manifest import (
    BYTE_LIMIT,
    FORMAT,
    MANIFEST,
    MANIFEST_LIMIT,
    SESSION_LIMIT,
    TRANSCRIPT,
    BundleManifest,
    PackedSession,
    PackedTab,
    PackedWorktree,
    node_from,
)
from termdeck.admin.bundles.masking import masked_log_line
from termdeck.agents.logs.formats import MOVABLE_FORMATS
from termdeck.agents.logs.jsonl import opened
from termdeck.agents.logs.moving import LogFiles
from termdeck.agents.profile import Profile
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.project import Project, project_holding
from termdeck.core.secrets import masked, masked_words
from termdeck.core.session import SessionRecord
from termdeck.deck import tiling
from termdeck.deck.tiling import Node
from termdeck.store.database import Database
from termdeck.store.documents import LAYOUT_DOCUMENT, load_document
from termdeck.store.projects import load_projects, load_worktrees
from termdeck.store.sessions import load_sessions


@dataclass(frozen=True)
class Packer:
    database: Database
    profiles: Mapping[str, Profile]
    transcript: Callable[[SessionRecord], Iterable[str]]

    def session(self, record: SessionRecord, target: Path) -> None:
        self._write(target, [record], None)

    def project(self, project: Project, target: Path) -> None:
        projects = [project, *(p for p in load_projects(self.database) if p.id != project.id)]
        records = load_sessions(self.database)
        own = [
            one
            for one in records
            if project_holding(projects, os.path.realpath(one.cwd)) is project
        ]
        if not own:
            raise TermdeckError(f"{project.name} has no sessions, so there is nothing to export")
        self._write(target, own[-SESSION_LIMIT:], project)

    def _write(self, target: Path, records: Sequence[SessionRecord], of: Project | None) -> None:
        try:
            descriptor = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        except FileExistsError:
            raise TermdeckError(f"{target} exists; remove it, or choose another name") from None
        try:
            with (
                open(descriptor, "wb") as file,
                zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as bundle,
            ):
                bundle.writestr(MANIFEST, self._fill(bundle, records, of).text())
                _check_size(bundle)
        except BaseException:
            target.unlink()
            raise

    def _fill(
        self, bundle: zipfile.ZipFile, records: Sequence[SessionRecord], project: Project | None
    ) -> BundleManifest:
        sessions = tuple(
            self._add(bundle, number, record, project) for number, record in enumerate(records)
        )
        if project is None:
            return BundleManifest(FORMAT, records[0].cwd, sessions)
        tabs = self._tabs({record.id for record in records if not record.closed})
        return BundleManifest(
            FORMAT, project.folder, sessions, project.name, tabs, self._worktrees(project)
        )

    def _add(
        self,
        bundle: zipfile.ZipFile,
        number: int,
        record: SessionRecord,
        project: Project | None,
    ) -> PackedSession:
        profile = self.profiles.get(record.agent)
        format = profile.log_format if profile else ""
        logs = MOVABLE_FORMATS.get(format)
        files = logs.files(record.conversation or "", record.log_home) if logs else LogFiles()
        for name, path in (files.own | files.inherited).items():
            with (
                opened(path) as log,
                bundle.open(f"{number}/{name}", "w", force_zip64=True) as copy,
            ):
                copy.writelines(map(masked_log_line, log))
        own = list(files.own)
        with bundle.open(f"{number}/{TRANSCRIPT}", "w") as member:
            member.write(masked("".join(self.transcript(record))).encode(errors="replace"))
        command = masked_words(record.command)
        if profile and profile.program and command[:1] and os.path.isabs(command[0]):
            command[0] = os.path.basename(command[0])
        here = Path(os.path.realpath(record.cwd))
        above = [one for one in (project.workspaces if project else ()) if here.is_relative_to(one)]
        return PackedSession(
            record.id,
            record.name,
            record.agent,
            str(here.relative_to(max(above, key=len, default=here))),
            str(here),
            record.named,
            tuple(command),
            record.model or "",
            record.permission or "",
            record.image.name if record.image else "",
            format,
            (*own[:1], *files.inherited),
            tuple(own[1:]),
        )

    def _tabs(self, shown: set[str]) -> tuple[PackedTab, ...]:
        tabs = []
        for tab in (load_document(self.database, LAYOUT_DOCUMENT) or {}).get("tabs", ()):
            whole = node_from(tab["root"])
            root: Node | None = whole
            for pane in set(tiling.panes(whole)) - shown:
                root = tiling.remove(root, pane) if root else None
            if root:
                tabs.append(PackedTab(root if isinstance(root, str) else asdict(root), tab["name"]))
        return tuple(tabs)

    def _worktrees(self, project: Project) -> tuple[PackedWorktree, ...]:
        made = load_worktrees(self.database)
        return tuple(
            PackedWorktree(**asdict(made[path])) if path in made else PackedWorktree(path)
            for path in project.workspaces
            if path != project.folder and os.path.isdir(path)
        )


def _check_size(bundle: zipfile.ZipFile) -> None:
    """What import would refuse is better refused now, while the sessions are still at hand."""
    unpacked = sum(member.file_size for member in bundle.infolist())
    if unpacked > BYTE_LIMIT or bundle.getinfo(MANIFEST).file_size > MANIFEST_LIMIT:
        raise TermdeckError(
            f"a bundle holds up to {BYTE_LIMIT >> 30} GB, with {MANIFEST_LIMIT >> 20} MB of "
            "settings; export sessions one by one"
        )
