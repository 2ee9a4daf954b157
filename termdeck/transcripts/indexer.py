"""The process that indexes for the server: `python -m termdeck.transcripts.indexer`.

It prints one `Progress` as JSON on each line, and exits.
"""

import argparse
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.transcripts.compression import compress_logs
from termdeck.transcripts.index import Transcripts
from termdeck.transcripts.refresh import locate
from termdeck.transcripts.sources import Progress, Source, load_source

# Somebody is waiting for a named source, and at idle priority a busy machine would never get to it.
_AWAITED_NICENESS = 5
_QUIET_MILLISECONDS = 100
_RECHECK_MILLISECONDS = 3000


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m termdeck.transcripts.indexer")
    parser.add_argument("sources", nargs="*", type=load_source, help="each one as JSON")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--only", action="store_true", help="leave the other logs alone")
    mode.add_argument("--follow", action="store_true", help="follow a source until stdin ends")
    mode.add_argument("--forget", metavar="ID", help="forget this conversation")
    options = parser.parse_args(arguments)
    _lower_priority(awaited=options.only or options.follow or options.forget is not None)
    paths = Paths()
    try:
        transcripts = Transcripts(paths)
        if options.follow:
            for source in options.sources[:1]:
                _follow(transcripts, source, paths)
        elif options.forget is not None:
            transcripts.forget(options.forget)
            _report(Progress(changed=(options.forget,)))
        else:
            run = transcripts.refresh if options.only else transcripts.refresh_all
            run(options.sources, _report)
            compress_logs(paths.sessions)
        transcripts.close()
    except TermdeckError as error:
        _report(Progress(problems=(str(error),)))
        return 1
    except BrokenPipeError:
        return 1
    return 0


def _lower_priority(awaited: bool) -> None:
    with suppress(OSError):
        os.nice(_AWAITED_NICENESS if awaited else 19)
        if not awaited and sys.platform == "linux":
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def _report(progress: Progress) -> None:
    os.write(sys.stdout.fileno(), f"{progress.dumps()}\n".encode())


def _follow(transcripts: Transcripts, source: Source, paths: Paths) -> None:
    """Returns at once when there is no log to follow."""
    job = locate(source, paths, os.environ)
    if job is None:
        return

    import watchfiles

    transcripts.refresh([source], _report)
    # The server holds the other end, so even a killed one leaves no follower behind.
    orphaned = threading.Event()
    threading.Thread(target=_await_end_of_input, args=(orphaned,), daemon=True).start()
    # Watching the folder outlasts a replaced file, and sees a database's write-ahead log.
    path, stamp = job.log.path, job.log.stamp
    for changes in watchfiles.watch(
        path if path.is_dir() else path.parent,
        watch_filter=lambda _, name: not name.endswith("-shm") and path.name in name,
        recursive=False,
        step=_QUIET_MILLISECONDS,
        debounce=4 * _QUIET_MILLISECONDS,
        stop_event=orphaned,
        # A write just before the watch began, or on a network disk, brings no event.
        rust_timeout=_RECHECK_MILLISECONDS,
        yield_on_timeout=True,
    ):
        job = locate(source, paths, os.environ)
        if job and (changes or job.log.stamp != stamp):
            stamp = job.log.stamp
            transcripts.refresh([source], _report)


def _await_end_of_input(ended: threading.Event) -> None:
    while os.read(sys.stdin.fileno(), 1024):
        pass
    ended.set()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
