"""Bring the index up to date with the logs, one short transaction at a time."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from termdeck.agents.logs.base import Batch, Log
from termdeck.agents.logs.formats import LOG_FORMATS, log_format
from termdeck.core.conversation import Details, Rewind
from termdeck.core.dataclass import dataclass
from termdeck.core.paths import Paths
from termdeck.core.text import one_line
from termdeck.store import transcript_revising as revising
from termdeck.store import transcript_writes as writes
from termdeck.store.database import Database
from termdeck.store.transcript_forgetting import forget
from termdeck.store.transcript_shards import merge_shards, shard_of
from termdeck.store.transcript_space import shrink
from termdeck.store.transcript_writes import Addition, Bookmark, BookmarkMoved
from termdeck.transcripts.output import output_log, read_output
from termdeck.transcripts.sources import (
    AgentLog,
    Home,
    IndexProgress,
    Scope,
    SessionOutput,
    Source,
    log_env,
)

_REPORT_SECONDS = 0.25
NAMES_PER_REPORT = 100


@dataclass(frozen=True)
class IndexJob:
    source: Source
    log: Log


def locate(source: Source, paths: Paths, env: Mapping[str, str]) -> IndexJob | None:
    if isinstance(source, SessionOutput):
        log = output_log(source, paths.session_folder(source.conversation))
    else:
        log = log_format(source.log_format).locate(source.conversation, dict(source.env) or env)
    return IndexJob(source, log) if log else None


def scope_jobs(scope: Scope, paths: Paths, env: Mapping[str, str]) -> list[IndexJob]:
    """The logs in `scope`, the newest first. Each folder is listed once, however many name it."""

    @cache
    def listed(format: str, home: Home) -> dict[str, Log]:
        logs = sorted(log_format(format).logs(dict(home)), key=lambda log: log.modified_at)
        return {log.conversation: log for log in logs}

    ours = log_env(env)
    found = [
        IndexJob(AgentLog(format, id, env=home), log)
        for home in dict.fromkeys(home or ours for home in scope.homes)
        for format in LOG_FORMATS
        for id, log in listed(format, home).items()
    ]
    found.sort(key=lambda job: job.log.modified_at)
    for source in scope.sources:
        if isinstance(source, SessionOutput) or (len(scope.sources) == 1 and not scope.homes):
            found += filter(None, [locate(source, paths, env)])
        elif log := listed(source.log_format, source.env or ours).get(source.conversation):
            found.append(IndexJob(source, log))
    jobs = {job.log.conversation: job for job in found}
    return sorted(jobs.values(), key=lambda job: job.log.modified_at, reverse=True)


def stale(database: Database, jobs: Sequence[IndexJob]) -> list[IndexJob]:
    """Those with something new."""
    stamps = writes.stamps(database)
    return [job for job in jobs if stamps.get(job.log.conversation) != job.log.stamp]


def run_jobs(
    database: Database, jobs: Sequence[IndexJob], report: Callable[[IndexProgress], None]
) -> None:
    """An unreadable log is reported, and holds up no other."""
    total = sum(job.log.size for job in jobs)
    finished, reported_at = 0, time.monotonic()
    changed: dict[str, None] = {}
    problems: list[str] = []
    unmerged: set[int] = set()

    def send_report(done: int) -> None:
        nonlocal reported_at
        report(IndexProgress(done, total, tuple(changed), tuple(problems)))
        changed.clear()
        problems.clear()
        reported_at = time.monotonic()

    for job in jobs:
        try:
            for offset, has_changed in _index(database, job):
                if has_changed:
                    changed[job.log.conversation] = None
                is_due = time.monotonic() - reported_at >= _REPORT_SECONDS
                if is_due or len(changed) >= NAMES_PER_REPORT:
                    send_report(finished + min(offset, job.log.size))
        except FileNotFoundError:
            pass
        except OSError as error:
            problems.append(one_line(f"cannot read {job.log.path}: {error.strerror or error}", 500))
            send_report(finished)
        finished += job.log.size
        if (number := writes.number_of(database, job.log.conversation)) is not None:
            # A first scan fills one shard after another, so each is merged just once.
            if earlier := unmerged - {shard_of(number)}:
                merge_shards(database, earlier)
            unmerged = {shard_of(number)}
    send_report(total)
    if unmerged:
        merge_shards(database, unmerged)
        shrink(database)


def _index(database: Database, job: IndexJob) -> Iterator[tuple[int, bool]]:
    """After each batch: how far it has come, and whether the transcript changed."""
    source, log = job.source, job.log
    empty = Addition(
        log.conversation,
        source.agent or (source.log_format if isinstance(source, AgentLog) else ""),
        entries=(),
        details=Details(),
        time=log.modified_at,
        size_cap=source.size_cap if isinstance(source, SessionOutput) else None,
        renames_agent=bool(source.agent),
        home=source.env if isinstance(source, AgentLog) else (),
    )
    # Skip the logs of forgotten subagents: even a cursor in one would store its pending calls.
    forgotten_at = writes.forgotten_at(database, log.conversation)
    kept = tuple(one for one in log.subagents if one.modified_at > forgotten_at)
    job = replace(job, log=replace(log, subagents=kept))
    while True:
        at = writes.bookmark(database, log.conversation)
        outdated = revising.outdated(database, log.conversation)
        try:
            for batch in _batches(job, at):
                addition = replace(empty, entries=batch.entries, details=batch.details)
                if outdated is None:  # Otherwise a rewind's notice is not in its place yet.
                    addition = replace(addition, rewinds=batch.rewinds)
                at = Bookmark(at.revision, "", batch.offset, batch.cursor)
                yield batch.offset, writes.add(database, addition, at)
                at = replace(at, revision=at.revision + 1)
            if outdated is not None:
                _finish_second_reading(database, job, outdated)
                yield log.size, True
            writes.add(database, empty, replace(at, stamp=log.stamp))
            return
        except BookmarkMoved:
            continue


def _finish_second_reading(database: Database, job: IndexJob, number: int) -> None:
    """Reorder a transcript that an older release indexed: what it missed was just appended."""
    keys: dict[str, None] = {}
    rewinds: list[Rewind] = []
    for batch in _batches(job, Bookmark()):
        keys |= dict.fromkeys(entry.key for entry in batch.entries if not entry.under)
        rewinds += batch.rewinds
    if doubles := revising.absorbed(database, job.log.conversation):
        forget(database, doubles)
    revising.put_in_order(database, number, list(keys), rewinds)


def _batches(job: IndexJob, at: Bookmark) -> Iterator[Batch]:
    if isinstance(job.source, SessionOutput):
        return read_output(job.source, job.log, at.offset, at.cursor)
    return log_format(job.source.log_format).read(job.log, at.cursor)
