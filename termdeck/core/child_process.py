"""Call a function in a process of low priority. In a thread, its work would slow every key."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

from termdeck.core.daemon import python_module
from termdeck.core.errors import TermdeckError

T = TypeVar("T")

_NICENESS = 10


async def run_in_child(call: Callable[[], T]) -> T:
    """Returns or raises what `call` does. The call and its result are pickled."""
    import asyncio
    import pickle

    child = await asyncio.create_subprocess_exec(
        *python_module(__name__),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        start_new_session=True,  # Linux shares the CPU out by Unix session, before niceness.
    )
    output, _ = await child.communicate(pickle.dumps(call))
    if child.returncode:
        raise TermdeckError(
            f"the process that did the work ended with status {child.returncode}; "
            "`termdeck service logs` may say why"
        )
    result, error = pickle.loads(output)
    if error:
        raise error
    return cast(T, result)


def main() -> None:
    import pickle

    os.nice(_NICENESS)
    outcome: tuple[object, Exception | None]
    try:
        call = pickle.load(sys.stdin.buffer)
    except (EOFError, pickle.UnpicklingError):
        sys.exit(1)  # The server died before it had said what to do.
    try:
        outcome = call(), None
    except (TermdeckError, OSError, UnicodeError) as error:
        outcome = None, error
    # The server may have stopped meanwhile, which is no fault to put in its log.
    with suppress(BrokenPipeError), sys.stdout.buffer as answer:
        pickle.dump(outcome, answer)


if __name__ == "__main__":
    main()
