"""A route is declared once. Its checks and its OpenAPI description come from that."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from termdeck.commands.declaration import Command, Param
from termdeck.core.dataclass import dataclass
from termdeck.server.http.caller import HttpCaller
from termdeck.server.http.stream import ResponseStream

Json = dict[str, Any]


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    help: str
    answer: Callable[[HttpCaller], Awaitable[object]]
    params: tuple[Param, ...] = ()
    """In the query for GET, and in a JSON object for POST."""
    status: int = 200
    failure: int = 409
    """The status of a command's failure, when its kind does not tell."""
    text: bool = False
    """It answers with plain text, from a string or a file's path."""
    schema: Mapping[str, object] | None = None
    public: bool = False
    null_if_absent: tuple[str, ...] = ()
    """The flags for which leaving one out differs from sending false."""


@dataclass(frozen=True)
class Socket:
    """What a WebSocket route answers with, once it has found its subject."""

    produce: Callable[[ResponseStream], Awaitable[object]]
    hear: Callable[[str | bytes], Awaitable[object]] | None = None


@dataclass(frozen=True)
class CommandRoutes:
    """Routes that are a command and nothing more. A `{name}` in the path is that argument."""

    commands: Mapping[str, Command]

    def __call__(
        self, method: str, path: str, name: str, *, status: int = 200, failure: int = 409
    ) -> Route:
        command = self.commands[name]
        params = tuple(one for one in command.params if f"{{{one.name}}}" not in path)

        async def answer(caller: HttpCaller) -> object:
            result = await caller.run(name, **caller.arguments)
            return {"result": result} if isinstance(result, str) else result

        return Route(method, path, command.help, answer, params, status, failure)
