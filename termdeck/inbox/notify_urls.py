"""Send notices to the configured URLs, off the loop and in bounded time."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import field
from subprocess import DEVNULL, PIPE

from termdeck.core.daemon import python_module
from termdeck.core.dataclass import dataclass

LIMIT_SECONDS = 10


@dataclass(frozen=True)
class Delivery:
    target: str
    """Names the URL without giving it away."""
    problem: str
    unsent: Sequence[tuple[str, str]] = field(default=(), compare=False)


async def send_notices(
    urls: Sequence[str], notices: Sequence[tuple[str, str]], seconds: int = LIMIT_SECONDS
) -> list[Delivery]:
    """Send each title and body to each URL, and say how each URL fared."""
    child = await asyncio.create_subprocess_exec(
        *python_module("termdeck.inbox.notify_process"), stdin=PIPE, stdout=PIPE, stderr=DEVNULL
    )
    job = {"urls": urls, "notices": notices, "seconds": seconds}
    deadline = asyncio.get_running_loop().call_later(seconds, child.kill)
    output, _ = await child.communicate(json.dumps(job).encode())
    deadline.cancel()
    silence = f"no answer within {seconds} s" if (child.returncode or 0) < 0 else "apprise failed"
    results = [json.loads(line) for line in output.splitlines()]
    deliveries = []
    for index, url in enumerate(urls):
        problems = [problem for target, problem in results if target == index]
        problems += [silence] * (len(notices) - len(problems))
        target = f"URL {index + 1} ({url.strip().partition(':')[0]})"
        unsent = [notice for notice, problem in zip(notices, problems, strict=True) if problem]
        deliveries.append(Delivery(target, next(filter(None, problems), ""), unsent))
    return deliveries
