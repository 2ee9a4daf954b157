"""The `termdeck` command. Attaching and plain commands must be instant, so they go round click."""

import atexit
import gc
import io
import os
import sys

from termdeck.core.errors import TermdeckError, as_user_error
from termdeck.core.paths import Paths, private_folder

_ATTACH = {(): False, ("attach",): False, ("attach", "--read-only"): True}
_COMPLETING = "_TERMDECK_COMPLETE"


def main() -> int:
    words = tuple(sys.argv[1:])
    atexit.register(gc.freeze)  # Or Python searches every object for garbage as it exits.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # An ASCII locale cannot show every name.
            stream.reconfigure(errors="replace")
    try:
        if words in _ATTACH and _COMPLETING not in os.environ:
            from termdeck.cli.attach import attach

            return attach(Paths(), read_only=_ATTACH[words])
        status = _run(words)
        sys.stdout.flush()
    except TermdeckError as error:
        return _fail(str(error), error.exit_code)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return _unread(0)
    except Exception as error:
        told = as_user_error(error) or TermdeckError(_logged(error))
        return _fail(str(told), told.exit_code)
    return status


def _run(words: tuple[str, ...]) -> int:
    from termdeck.cli.invoking import invoke
    from termdeck.cli.plain_words import read_plainly
    from termdeck.commands.registry import Registry

    registry = Registry()
    if _COMPLETING in os.environ or not (plain := read_plainly(registry, words)):
        from termdeck.cli.parser import run

        return run(words)
    try:  # It ends as it would under click.
        return invoke(registry, *plain, layers={})
    except (EOFError, KeyboardInterrupt):
        print(file=sys.stderr)
        raise KeyboardInterrupt from None
    except BrokenPipeError:
        return _unread(1)


def _unread(status: int) -> int:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Or Python complains as it exits.
    return status


def _fail(reason: str, status: int) -> int:
    from termdeck.core.text import one_line

    print(f"termdeck: {one_line(reason, 2000)}", file=sys.stderr)
    return status


def _logged(error: Exception) -> str:
    import traceback

    from termdeck.core.secrets import masked

    try:
        path = private_folder(Paths().state) / "client.log"
        path.write_text(masked(traceback.format_exc()), errors="replace")
    except OSError:
        return f"internal error: {error!r}"
    return f"internal error ({type(error).__name__}); the details are in {path}"
