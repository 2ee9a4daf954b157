"""The process that indexes for the server: `python -m termdeck.transcripts.indexer`.

It prints one `IndexProgress` as JSON on each line, and exits. With `--serve` it takes one scope
after another, and prints `READY` after each.
"""

import argparse
import json
import os
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.transcripts.compression import compress_logs
from termdeck.transcripts.index import Transcripts
from termdeck.transcripts.refresh import IndexJob, locate
from termdeck.transcripts.sources import READY, IndexProgress, Scope, Source, load_source

# A scan drops to the lowest priority only once it proves long. On a busy machine, a short one at
# that priority would never finish.
_NICENESS = 5
_SHORT_SCAN_SECONDS = 1.5
_QUIET_MILLISECONDS = 100
_WAKE_MILLISECONDS = 250
_RECHECK_SECONDS = 3


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m termdeck.transcripts.indexer")
    parser.add_argument("sources", nargs="*", type=load_source, help="each one as JSON")
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--scope", action="store_true", help="scan the scope on stdin's first line")
    mode.add_argument("--serve", action="store_true", help="read the sources on each line of stdin")
    mode.add_argument("--follow", action="store_true", help="follow a source until stdin ends")
    mode.add_argument("--forget", action="store_true", help="forget the ids on stdin's first line")
    options = parser.parse_args(arguments)
    with suppress(OSError):
        os.nice(_NICENESS)
    paths = Paths()
    try:
        if options.serve:
            _serve(paths)
            return 0
        with closing(Transcripts(paths)) as transcripts:
            if options.follow:
                for source in options.sources[:1]:
                    _follow(transcripts, source, paths)
            elif options.forget:
                conversations = json.loads(sys.stdin.readline())
                transcripts.forget(*conversations)
                for conversation in conversations:
                    _report(IndexProgress(changed=(conversation,)))
            else:
                transcripts.scan(Scope.loads(sys.stdin.readline()), _report_and_give_way)
                compress_logs(paths.sessions)
    except TermdeckError as error:
        _report(IndexProgress(problems=(str(error),)))
        return 1
    except BrokenPipeError:
        return 1
    return 0


def _serve(paths: Paths) -> None:
    for line in sys.stdin:
        # Opened each time, since the file may have been removed meanwhile.
        with closing(Transcripts(paths)) as transcripts:
            transcripts.refresh(Scope.loads(line).sources, _report)
        os.write(sys.stdout.fileno(), READY)


def _report_and_give_way(progress: IndexProgress) -> None:
    _report(progress)
    if time.process_time() > _SHORT_SCAN_SECONDS:
        # With SCHED_IDLE, Linux would count this core as idle and queue a key's echo behind us.
        with suppress(OSError):
            os.nice(19)


def _report(progress: IndexProgress) -> None:
    os.write(sys.stdout.fileno(), f"{progress.dumps()}\n".encode())


def _follow(transcripts: Transcripts, source: Source, paths: Paths) -> None:
    """Returns at once when there is no log to follow."""
    job = locate(source, paths, os.environ)
    if job is None:
        return

    transcripts.refresh([source], _report)
    # The server holds the other end, so even a killed one leaves no follower behind.
    orphaned = threading.Event()
    threading.Thread(target=_await_end_of_input, args=(orphaned,), daemon=True).start()
    while job and not orphaned.is_set():
        job = _follow_files(transcripts, job, paths, orphaned)


def _follow_files(
    transcripts: Transcripts, job: IndexJob, paths: Paths, orphaned: threading.Event
) -> IndexJob | None:
    """Returns the job anew when it has other files to watch, as after a rewind or a subagent."""
    import watchfiles

    files, stamp, recheck_at = _files(job), job.log.stamp, 0.0
    for changes in watchfiles.watch(
        # Watching the folder outlasts a replaced file, and sees a database's write-ahead log.
        *{file if file.is_dir() else file.parent for file in files},
        watch_filter=lambda _, name: (
            not name.endswith("-shm") and any(file.name in name for file in files)
        ),
        recursive=False,
        step=_QUIET_MILLISECONDS,
        debounce=4 * _QUIET_MILLISECONDS,
        stop_event=orphaned,
        # A write just before the watch began, or on a network disk, brings no event.
        rust_timeout=_WAKE_MILLISECONDS,
        yield_on_timeout=True,
    ):
        if not changes and time.monotonic() < recheck_at:
            continue
        recheck_at = time.monotonic() + _RECHECK_SECONDS
        if (now := locate(job.source, paths, os.environ)) is None:
            continue
        if changes or now.log.stamp != stamp:
            stamp = now.log.stamp
            transcripts.refresh([job.source], _report)
        if _files(now) != files:
            return now
    return None


def _files(job: IndexJob) -> list[Path]:
    return [log.path for log in (job.log, *job.log.subagents)]


def _await_end_of_input(ended: threading.Event) -> None:
    while os.read(sys.stdin.fileno(), 1024):
        pass
    ended.set()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
