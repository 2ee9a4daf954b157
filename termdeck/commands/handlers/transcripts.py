"""The command line's fronts call some of these directly, to be told of a long scan by `report`."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from termdeck.agents.catalogue import load_profiles
from termdeck.agents.profile import SHELL
from termdeck.commands.context import Context
from termdeck.commands.routing import HERE
from termdeck.config.sections.transcripts import TranscriptSettings
from termdeck.core.control import NoServer, call_server, reach_server
from termdeck.core.conversation import Conversation
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.paths import Paths
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from termdeck.store.quotes import Quotes, erase_quotes
from termdeck.store.sessions import load_sessions
from termdeck.transcripts.archive import Archive
from termdeck.transcripts.dates import parse_date
from termdeck.transcripts.export import as_json, as_markdown, describe, nested
from termdeck.transcripts.index import Filter, Query, Report, Transcripts
from termdeck.transcripts.origins import Origins
from termdeck.transcripts.sources import IndexProgress

Row = dict[str, object]

USUAL_HITS = 50
_SERVER_SECONDS = 5


def _ignore(_: IndexProgress) -> None:
    pass


@contextmanager
def opened(context: Context, report: Report = _ignore) -> Iterator[Archive]:
    if context.live:
        from termdeck.turns.transcripts.library import Library

        with context.live.part(Library).archive(context.env) as archive:
            yield archive
        return
    paths, settings, records = context.paths, context.settings, []
    if paths.database.exists():
        with closing(open_database(paths.database, MIGRATIONS)) as database:
            records = load_sessions(database)
    running = {}
    # Only the server knows which agent has been typed into a shell.
    if any(one.agent == SHELL and one.conversation and not one.ended_at for one in records):
        running = {row["id"]: row["agent"] for row in _ask_server(paths, "ls", on=HERE) or ()}
    profiles = load_profiles(settings)
    origins = Origins(records, profiles, settings[TranscriptSettings], context.env, running)

    changed: list[str] = []

    def reported(progress: IndexProgress) -> None:
        report(progress)
        changed.extend(progress.changed)

    def forget(*ids: str) -> None:
        index.forget(*ids)
        changed.extend(ids)

    with closing(Transcripts(paths, context.env)) as index:
        index.records = lambda: records
        scan = partial(index.scan, report=reported)
        yield Archive(index, origins, paths, scan, forget, partial(_erase, paths))
    if changed:
        _ask_server(paths, "transcript changed")


def _erase(paths: Paths, quotes: Quotes) -> bool:
    """A running server has the words in memory too, and would store them again."""
    with suppress(NoServer):
        connection = reach_server(paths, start=False)
        call_server(connection, "transcript erase", {"quotes": quotes.dumps()})
        return True
    if paths.database.exists():
        with closing(open_database(paths.database, MIGRATIONS)) as database:
            erase_quotes(database, quotes)
    return False


def _ask_server(paths: Paths, command: str, **arguments: object) -> Any:
    """None when there is no server, or it does not answer at once."""
    with suppress(TermdeckError, OSError):
        connection = reach_server(paths, start=False)
        connection.settimeout(_SERVER_SECONDS)
        return call_server(connection, command, arguments)
    return None


def transcript_list(
    context: Context, limit: int | None, report: Report = _ignore, **filters: str | None
) -> list[Row]:
    where, limit = _filter(context, **filters), _checked(limit)
    with opened(context, report) as archive:
        archive.refresh()
        return _rows(archive, archive.index.conversations(where, limit))


def _rows(archive: Archive, conversations: Iterable[Conversation]) -> list[Row]:
    records = sorted(archive.origins.records, key=lambda one: (not one.closed, one.created_at))
    held = {id: (one.id, one.name) for one in records for id in (one.id, one.conversation)}
    return [
        describe(one) | {"session": session, "session_name": name}
        for one in conversations
        for session, name in [held.get(one.id, (None, None))]
    ]


def transcript_search(
    context: Context,
    words: list[str],
    limit: int | None,
    report: Report = _ignore,
    **filters: str | None,
) -> list[Row]:
    where, limit, typed = _filter(context, **filters), _checked(limit), " ".join(words)
    if not Query.parse(typed).terms:
        raise UsageError("there is nothing to search for; give a word")
    with opened(context, report) as archive:
        archive.refresh()
        hits = archive.index.search(typed, where, limit or USUAL_HITS)
        rows = _rows(archive, (hit.conversation for hit in hits))
    return [
        row
        | {"position": hit.position, "kind": hit.kind, "time": hit.time, "snippet": hit.snippet}
        | {"subagent": hit.subagent, "rewound": hit.rewound}
        for row, hit in zip(rows, hits, strict=True)
    ]


def transcript_show(context: Context, transcript: str, full: bool) -> Row:
    with opened(context) as archive:
        found = archive.find(transcript)
        return describe(found) | {"entries": list(nested(archive.index.tree(found.id)))}


def exported(archive: Archive, transcript: str, format: str | None) -> Iterator[str]:
    found = archive.find(transcript)
    return (as_json if format == "json" else as_markdown)(found, archive.index.tree(found.id))


def transcript_export(
    context: Context,
    transcript: str,
    format: str | None,
    output: str | None,
    report: Report = _ignore,
) -> str | None:
    with opened(context, report) as archive:
        if output is None:
            return "".join(exported(archive, transcript, format))
        path = Path(context.cwd, output)
        pieces = exported(archive, transcript, format or path.suffix.lower()[1:])
        try:
            with path.open("x", encoding="utf-8") as file:
                file.writelines(pieces)
        except FileExistsError:
            raise TermdeckError(f"{path} exists; remove it, or choose another name") from None
        except OSError as error:
            raise TermdeckError(f"cannot write {path}: {error.strerror}") from error
    return None


def transcript_forget(
    context: Context, transcript: str | None, older_than: float | None, report: Report = _ignore
) -> Row:
    if (transcript is None) == (older_than is None):
        raise UsageError("say what to forget: either a transcript, or --older-than DAYS")
    with opened(context, report) as archive:
        if older_than is not None:
            return asdict(archive.forget_older_than(older_than))
        return asdict(archive.forget(transcript or ""))


async def transcript_resume(context: Context, transcript: str, cwd: str | None) -> str:
    from termdeck.commands.handlers.resume import chosen_folder

    folder = await chosen_folder(context, cwd)
    return await _resume_or_fork(context, transcript, fork=False, cwd=folder)


async def transcript_fork(context: Context, transcript: str) -> str:
    return await _resume_or_fork(context, transcript, fork=True)


async def transcript_changed(context: Context) -> None:
    from termdeck.turns.transcripts.library import Library

    context.deck.part(Library).changed()


async def transcript_erase(context: Context, quotes: str) -> None:
    from termdeck.turns.transcripts.forgetting import erase_in_server

    try:
        wanted = Quotes.loads(quotes)
    except (ValueError, TypeError, KeyError):
        raise UsageError("this is a step of `termdeck transcript forget`; run that") from None
    await erase_in_server(context.deck, wanted)


async def _resume_or_fork(
    context: Context, transcript: str, fork: bool, cwd: str | None = None
) -> str:
    import asyncio

    from termdeck.commands.handlers.resume import tell_of_move
    from termdeck.turns.transcripts.continuing import go_on
    from termdeck.turns.transcripts.library import Library

    found = await context.deck.part(Library).find(transcript, context.env)
    session = await asyncio.shield(
        go_on(context.deck, found, context.env, context.viewpoint, fork, cwd)
    )
    session.record.check_started()
    if cwd is None and not found.plain:
        tell_of_move(context, found.details.folder, session)
    return session.id


def _filter(
    context: Context, project: str | None, agent: str | None, since: str | None, until: str | None
) -> Filter:
    return Filter(
        _project_folders(context, project) if project else (),
        (agent or "").strip().lower(),
        parse_date(since) if since else None,
        parse_date(until, end_of_day=True) if until else None,
    )


def _project_folders(context: Context, word: str) -> tuple[str, ...]:
    """A folder stands for its whole project only if it is the top of one of its workspaces."""
    from termdeck.store.projects import load_projects
    from termdeck.workspace.projects.registry import folders_of, main_database

    folder = context.path(word)
    real = os.path.realpath(folder)
    with main_database(context.paths) as database:
        for project in load_projects(database):
            if real in project.workspaces or word in (project.id, project.name):
                return (
                    (*project.workspaces, folder)
                    if real in project.workspaces
                    else project.workspaces
                )
        others = folders_of(database, Path(real)) if os.path.isdir(real) else ()
    return (folder, real, *(others if real in others else ()))


def _checked(limit: int | None) -> int | None:
    if limit is not None and not 0 < limit < 2**31:
        raise UsageError("--limit takes a number from 1 to two billion")
    return limit
