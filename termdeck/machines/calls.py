"""One command under way on another machine."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.machines.messages import Call, Reply, checked


class Unreachable(TermdeckError):
    """A call failed because the link to its machine was bad, or was lost."""


class NotSent(Unreachable):
    """The link was known to be bad, so the call was never made."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause}; nothing was sent")
        self.cause = cause


class RemoteCall:
    def __init__(
        self,
        machine: str,
        call: Call,
        limit: int,
        send: Callable[[Mapping[str, object]], None],
        ended: Callable[[], None],
    ) -> None:
        self._machine, self.limit, self._send, self._ended = machine, limit, send, ended
        self.on_reply: Callable[[Reply], None] = lambda _: None
        """Hears each reply before the last. If it raises WireError, the link is dropped."""
        self._end: asyncio.Future[Reply | None] = asyncio.get_running_loop().create_future()
        send({"call": asdict(call)})

    @property
    def is_open(self) -> bool:
        return not self._end.done()

    def send(self, **input: object) -> None:
        """Give its handler something, which that finds in `LinkCaller.inputs`."""
        if self.is_open:
            self._send({"input": input})

    async def last_reply(self) -> Reply:
        """Raises the command's error. Cancelling this cancels the command."""
        try:
            reply = await asyncio.shield(self._end)
        finally:
            self.cancel()
        if reply is None:
            raise Unreachable(
                f"the link to {self._machine} was lost before it answered; "
                "look whether it was done before you try again"
            )
        if reply.error is not None:
            error = TermdeckError(f"{self._machine}: {one_line(reply.error, 1000)}")
            error.exit_code = reply.exit_code
            raise error
        return reply

    def cancel(self) -> None:
        if self.is_open:
            self._send({"cancel": True})
            self.cut_off()

    def cut_off(self) -> None:
        self._finish(None)

    def hear(self, fields: dict[str, Any]) -> None:
        reply = checked(fields, Reply)
        if reply.done or reply.error is not None:
            self._finish(reply)
        else:
            self.on_reply(reply)

    def _finish(self, reply: Reply | None) -> None:
        if self.is_open:
            self._ended()
            self._end.set_result(reply)
