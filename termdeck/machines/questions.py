"""Ask another machine for a list, on behalf of a view that shows several machines' at once."""

import asyncio
from typing import TypeVar

from termdeck.core.project import CheckoutPrints
from termdeck.machines.calls import Unreachable
from termdeck.machines.link import Link
from termdeck.machines.messages import Call, Caller, FarFolder, checked

T = TypeVar("T")

_ANSWER_SECONDS = 20
_ANSWER_LIMIT = 2 << 20


async def ask_for_rows(
    link: Link,
    command: str,
    kind: type[T],
    most: int,
    checkout: CheckoutPrints | None = None,
    /,
    **arguments: object,
) -> list[T]:
    """With a `checkout`, the command runs in the folder there that matches it."""
    if link.refusal:
        raise Unreachable(link.refusal)
    given = {name: value for name, value in arguments.items() if value is not None}
    asked = Call(command, given, Caller(read_only=True), FarFolder(checkout=checkout))
    call = link.open(asked, _ANSWER_LIMIT + most * 4096)
    try:
        async with asyncio.timeout(_ANSWER_SECONDS):
            reply = await call.last_reply()
    except TimeoutError:
        raise Unreachable(f"{link.machine.name} gave no answer in {_ANSWER_SECONDS} s") from None
    return [checked(row, kind) for row in checked(reply.result, list[object])[:most]]
