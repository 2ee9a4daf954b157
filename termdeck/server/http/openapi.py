"""The routes as an OpenAPI description."""

import re
from collections.abc import Iterable

from termdeck import __version__
from termdeck.commands.declaration import Param
from termdeck.server.http.route import Json, Route

_TYPES = {"text": "string", "path": "string", "int": "integer", "float": "number"}


def record(**fields: str | tuple[str | None, ...]) -> Json:
    """An object's schema. A field is its choices, or its type, with `?` if it may be null."""

    def schema(kind: str | tuple[str | None, ...]) -> Json:
        if isinstance(kind, tuple):
            return {"enum": list(kind)}
        return {"type": [kind[:-1], "null"] if kind.endswith("?") else kind}

    properties = {name: schema(kind) for name, kind in fields.items()}
    return {"type": "object", "properties": properties, "required": list(fields)}


def array(items: Json) -> Json:
    return {"type": "array", "items": items}


def description(routes: Iterable[Route]) -> Json:
    paths: dict[str, Json] = {}
    for route in routes:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route)
    failure = {"description": "The cause and the cure.", "content": _json(record(error="string"))}
    return {
        "openapi": "3.1.0",
        "info": {"title": "termdeck", "version": __version__},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "responses": {"Failure": failure},
        },
    }


def _operation(route: Route) -> Json:
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"\{(\w+)\}", route.path)
    ]
    responses = {
        str(route.status): _success(route),
        "default": {"$ref": "#/components/responses/Failure"},
    }
    operation: Json = {"summary": route.help, "parameters": parameters, "responses": responses}
    if route.method == "GET":
        parameters += (
            {"name": one.name, "in": "query", "required": one.required, "schema": _schema(one)}
            for one in route.params
        )
    elif route.params:
        required = [one.name for one in route.params if one.required]
        body = {
            "type": "object",
            "properties": {one.name: _schema(one) for one in route.params},
            "required": required,
            "additionalProperties": False,
        }
        operation["requestBody"] = {"required": bool(required), "content": _json(body)}
    return operation | ({"security": []} if route.public else {})


def _success(route: Route) -> Json:
    if route.status == 101:
        return {"description": "A WebSocket."}
    if route.text:
        return {"description": "Text.", "content": {"text/plain": {"schema": {"type": "string"}}}}
    if route.status == 202 and not route.schema:
        return {"description": "Done."}
    return {"description": "The result.", "content": _json(route.schema or {})}


def _json(schema: object) -> Json:
    return {"application/json": {"schema": schema}}


def _schema(param: Param) -> Json:
    one: Json = {"type": _TYPES.get(param.kind, "boolean")}
    if param.choices:
        one["enum"] = list(param.choices)
    return (array(one) if param.many else one) | {"description": param.help}
