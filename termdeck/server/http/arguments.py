"""A request's arguments, checked as a command's are."""

import json
from collections.abc import Mapping
from typing import Any

from aiohttp import web

from termdeck.commands.declaration import Command, Param
from termdeck.commands.registry import checked_arguments
from termdeck.core.errors import UsageError
from termdeck.core.text import one_line
from termdeck.server.http.caller import UUID_TAIL
from termdeck.server.http.refusal import Refusal
from termdeck.server.http.route import Json, Route

BODY_LIMIT = 1 << 20

_FLAGS = {"": True, "1": True, "true": True, "0": False, "false": False}
_NAMING_SESSIONS = ("session", "transcript", "request")


async def arguments_of(route: Route, request: web.Request) -> Json:
    if route.method == "GET":
        params = {param.name: param for param in route.params}
        given = {key: _parsed(params.get(key), request.query.getall(key)) for key in request.query}
    elif request.query:
        raise UsageError("a POST takes its arguments as a JSON object, not in the query")
    else:
        given = json_object(await _body(request))
    arguments = checked(f"{route.method} {route.path}", route.params, given)
    arguments |= {name: None for name in route.null_if_absent if given.get(name) is None}
    arguments |= request.match_info
    for name in _NAMING_SESSIONS:
        if isinstance(arguments.get(name), str):
            arguments[name] = arguments[name].removesuffix(UUID_TAIL)
    return arguments


def checked(name: str, params: tuple[Param, ...], given: Mapping[str, object]) -> Json:
    return checked_arguments(Command(name, "", params), given)


def json_object(data: str | bytes) -> Json:
    try:
        found = json.loads(data) if data.strip() else {}
        json.dumps(found, ensure_ascii=False).encode()  # Half a surrogate pair is no text.
    except (ValueError, RecursionError) as error:
        raise UsageError(f"this is not valid JSON: {one_line(str(error))}") from None
    if not isinstance(found, dict):
        raise UsageError("send a JSON object, in braces")
    return found


async def _body(request: web.Request) -> bytes:
    too_large = Refusal(413, f"a body takes at most {BODY_LIMIT} bytes; send less")
    if (request.content_length or 0) > BODY_LIMIT:
        raise too_large
    try:
        return await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None


def _parsed(param: Param | None, words: list[str]) -> Any:
    """A word that is not of its kind stays text, for `checked` to refuse."""
    if param is None or param.many:
        return words
    word = words[-1]
    try:
        if param.kind in ("int", "float"):
            return int(word) if param.kind == "int" else float(word)
    except ValueError:
        return word
    return _FLAGS.get(word.lower(), word) if param.kind == "flag" else word
