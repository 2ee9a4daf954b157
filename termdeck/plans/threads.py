"""Keep git and the disk off the server's loop."""

import asyncio
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from termdeck.core.errors import TermdeckError

P = ParamSpec("P")
T = TypeVar("T")


async def blocking(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call `work` in a thread. A cancelled caller still waits, so no one sees it half done."""
    running = asyncio.ensure_future(asyncio.to_thread(work, *args, **kwargs))
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        await asyncio.gather(running, return_exceptions=True)
        raise
    except OSError as error:
        raise TermdeckError(f"cannot use {error.filename or 'a file'}: {error.strerror}") from error
