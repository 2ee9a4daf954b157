"""The `termdeck` command. Attaching must be instant, so it goes round the argument parser."""

import io
import os
import sys

from termdeck.core.errors import TermdeckError, as_user_error
from termdeck.core.paths import Paths, private_folder

_ATTACH = {(): False, ("attach",): False, ("attach", "--read-only"): True}


def main() -> int:
    words = tuple(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # An ASCII locale cannot show every name.
            stream.reconfigure(errors="replace")
    try:
        if words in _ATTACH and "_TERMDECK_COMPLETE" not in os.environ:
            from termdeck.cli.attach import attach

            return attach(Paths(), read_only=_ATTACH[words])
        from termdeck.cli.parser import run

        status = run(words)
        sys.stdout.flush()
    except TermdeckError as error:
        return _fail(str(error), error.exit_code)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Or Python complains as it exits.
        return 0
    except Exception as error:
        told = as_user_error(error) or TermdeckError(_logged(error))
        return _fail(str(told), told.exit_code)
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
