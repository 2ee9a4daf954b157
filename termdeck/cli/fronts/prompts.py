import os
import sys
import time

from termdeck.cli.call import CommandCall
from termdeck.core.control import ServerEnded
from termdeck.core.decoding import decode
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.locks import is_locked

_ATTEMPTS = 5
_PAUSE_SECONDS = 0.5
"""Lets a server that was asked to stop do so, before another is started."""
_STDIN_LIMIT = 4 << 20


def prompt(call: CommandCall) -> None:
    """Ask again when the server dies meanwhile; `once` makes that the same prompt."""
    arguments = call.arguments
    read_text_argument(call)
    arguments["once"] = arguments["once"] or os.urandom(8).hex()
    started, timeout = time.monotonic(), arguments["timeout"]
    for attempt in range(1, _ATTEMPTS + 1):
        try:
            call.show(call.result() or None)
            return
        except ServerEnded as error:
            if attempt == _ATTEMPTS:
                cure = f"repeat this with --once {arguments['once']}, which cannot send it twice"
                raise TermdeckError(f"the server keeps ending; {cure}") from error
        if is_locked(call.paths.server_lock):
            time.sleep(_PAUSE_SECONDS)
        if timeout is not None:
            arguments["timeout"] = round(max(0, started + timeout - time.monotonic()), 1)


def queue_edit(call: CommandCall) -> None:
    read_text_argument(call)
    call.result()


def read_text_argument(call: CommandCall, name: str = "text") -> None:
    if call.arguments[name] == "-":
        if len(data := sys.stdin.buffer.read(_STDIN_LIMIT + 1)) > _STDIN_LIMIT:
            raise UsageError(f"a prompt takes at most {_STDIN_LIMIT >> 20} MB; name a file instead")
        call.arguments[name] = decode(data, "standard input")
