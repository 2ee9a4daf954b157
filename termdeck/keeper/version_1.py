"""Hold an environment in a keeper of protocol 1, which has no `hold` and may outlive an upgrade.

That keeper remembers the environment of each running program, and starts no second program for a
key that it knows. So a `cat` that waits for input holds the environment.
"""

import asyncio
import shutil
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from termdeck.core.errors import TermdeckError
from termdeck.keeper.spawn import Spawn

Ask = Callable[..., Awaitable[dict[str, Any]]]

_END_OF_INPUT = b"\x04"
_RELEASE_TRIES = 500


async def held(ask: Ask, name: str) -> dict[str, Any]:
    return await ask("environment", handle=await _holder(ask, name, {}))


async def hold(
    ask: Ask, type: Callable[[int, bytes], None], name: str, env: Mapping[str, str], logs: Path
) -> None:
    old = await _holder(ask, name, {})
    type(old, _END_OF_INPUT)
    for _ in range(_RELEASE_TRIES):
        with suppress(TermdeckError):  # The keeper refuses until `cat` has ended.
            await ask("release", handle=old)
            break
        await asyncio.sleep(0.01)
    await asyncio.to_thread(shutil.rmtree, logs, ignore_errors=True)
    if env:
        await _holder(ask, name, env)


async def _holder(ask: Ask, name: str, env: Mapping[str, str]) -> int:
    spawn = Spawn(name, name, ["/bin/cat"], dict(env), "/", 80, 24, log_limit=1 << 16)
    return int((await ask("spawn", **asdict(spawn)))["handle"])
