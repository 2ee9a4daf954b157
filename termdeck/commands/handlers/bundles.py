import re
import shlex
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from termdeck.admin.bundles.import_report import import_report
from termdeck.admin.bundles.imported_panes import announce, take_in
from termdeck.admin.bundles.packing import Packer
from termdeck.admin.bundles.reading import opened_bundle
from termdeck.admin.bundles.unpacking import Arrived, Unpacker
from termdeck.agents.catalogue import load_profiles
from termdeck.commands.context import Context
from termdeck.commands.handlers.transcripts import exported, opened
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.lookup import find_record
from termdeck.core.project import Project
from termdeck.core.session import SessionRecord
from termdeck.core.text import one_line
from termdeck.deck.lifecycle import SESSION_LIMIT
from termdeck.store.database import Database
from termdeck.store.projects import load_projects
from termdeck.store.sessions import load_sessions
from termdeck.transcripts.archive import Archive
from termdeck.workspace.projects.registry import main_database, project_named, register_project


def bundle_export(
    context: Context, session: str | None, project: str | None, output: str | None
) -> str:
    if (session is None) == (project is None):
        raise UsageError("say what to export: a session, or --project NAME (`.` is this one)")

    def target(name: str) -> Path:
        return Path(context.cwd, output or re.sub(r"[^\w-]+", "_", name) + ".termdeck.zip")

    with main_database(context.paths) as database, opened(context) as archive:
        packer = Packer(database, load_profiles(context.settings), partial(_transcript, archive))
        if session is not None:
            record = find_record(load_sessions(database), session)
            packer.session(record, path := target(record.name))
        else:
            found = _project(context, database, project or ".")
            packer.project(found, path := target(found.name))
    return str(path)


def bundle_import(context: Context, file: str, cwd: str | None) -> dict[str, object] | str:
    folder = Path(context.cwd, cwd or ".").resolve()
    if not folder.is_dir():
        raise TermdeckError(f"there is no folder {folder}; create it, or choose another")
    with opened_bundle(Path(context.cwd, file)) as bundle, main_database(context.paths) as database:
        unpacker = Unpacker(bundle, folder, context.paths, context.env)
        panes = sum(len(tab.panes) for tab in unpacker.tabs)
        if panes + sum(not one.closed for one in load_sessions(database)) > SESSION_LIMIT:
            raise TermdeckError(f"over {SESSION_LIMIT} sessions would be open; close some")
        arrived = unpacker.unpack(database)
        announce(context.paths, database, unpacker.tabs)
        project = register_project(database, folder).name if bundle.manifest.project else None
    result: dict[str, object] = {
        "project": project,
        "sessions": [_described(one) for one in arrived],
        "worktrees": [vars(worktree) for worktree in bundle.manifest.worktrees],
    }
    return import_report(result) if context.client else result


async def bundle_arrived(context: Context) -> None:
    await take_in(context.deck)


def _project(context: Context, database: Database, word: str) -> Project:
    if word in (".", "..") or "/" in word:
        if not Path(context.cwd, word).is_dir():
            raise TermdeckError(f"there is no folder {one_line(word)}; give a project's name")
        return register_project(database, Path(context.cwd, word))
    return project_named(load_projects(database), word)


def _transcript(archive: Archive, record: SessionRecord) -> Iterable[str]:
    try:
        return exported(archive, record.id, None)
    except TermdeckError as error:
        return [f"{error}\n"]


def _described(arrived: Arrived) -> dict[str, object]:
    record = arrived.record
    return {
        "id": record.id,
        "name": record.name,
        "agent": record.agent,
        "cwd": record.cwd,
        "command": shlex.join(record.command),
        "permission": record.permission,
        "image": arrived.record.image.name if arrived.record.image else None,
        "conversation": record.conversation,
        "transcript": str(arrived.transcript),
    }
