"""From a request to its route, and from what that returns to a response."""

from functools import partial
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from termdeck.commands.registry import Registry
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.server.encoding import encoded
from termdeck.server.http.access import Gatekeeper
from termdeck.server.http.arguments import BODY_LIMIT, arguments_of
from termdeck.server.http.caller import HttpCaller
from termdeck.server.http.refusal import Refusal, status_of
from termdeck.server.http.route import Route, Socket
from termdeck.server.http.routes.table import all_routes
from termdeck.server.http.stream import ResponseStream, Rounds
from termdeck.server.http.websocket import converse

_TEXT = {"Content-Type": "text/plain; charset=utf-8"}
_ALWAYS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST",
    "Access-Control-Allow-Headers": "Authorization, Content-Type",
}


class Application:
    def __init__(self, deck: Deck, access: Gatekeeper) -> None:
        self._deck, self._access = deck, access
        self._registry, self._rounds = Registry(), Rounds()
        self.folder = "/"
        self.app = web.Application(middlewares=[self._guard], client_max_size=BODY_LIMIT)
        self.app.on_response_prepare.append(self._add_headers)
        self._routes: dict[object, Route] = {}
        for route in all_routes(self._registry):
            added = self.app.router.add_route(route.method, route.path, self._answer)
            self._routes[added] = route
            if route.public:  # Monitors ask with HEAD.
                self._routes[self.app.router.add_head(route.path, self._answer)] = route

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        route = self._routes.get(request.match_info.route)
        try:
            self._access.check_source(request)
            if request.method == "OPTIONS" and self._access.invited(request):
                return web.Response(status=204, headers=_PREFLIGHT)
            if route:
                return await handler(request)
            self._access.authenticate(request)
            raise _unmatched(request)
        except Exception as error:
            status = status_of(error, route.failure if route else 409)
            response = web.json_response(
                {"error": self._deck.events.describe(error)}, status=status
            )
            if status == 401:
                response.headers["WWW-Authenticate"] = "Bearer"
            if status in (401, 413, 503):
                response.force_close()
            return response

    async def _answer(self, request: web.Request) -> web.StreamResponse:
        route, access = self._routes[request.match_info.route], self._access
        token = "" if route.public else access.authenticate(request)
        may_change = partial(access.check_may_change, token)
        if changes := route.method != "GET":
            may_change()
        arguments = await arguments_of(route, request)
        caller = HttpCaller(self._deck, self._registry, self.folder, may_change, arguments)
        result = await route.answer(caller)
        if changes:
            # What a client has been told is done must survive a crash in the next instant.
            await self._deck.store.flush()
        if isinstance(result, Socket):
            access.authenticate(request)  # The token may have been rotated meanwhile.
            stream = ResponseStream(self._rounds)
            access.streams[stream] = token
            try:
                return await converse(request, result, stream, self._deck.events)
            finally:
                del access.streams[stream]
        if isinstance(result, Path):
            return web.FileResponse(result, headers=_TEXT)
        if isinstance(result, str):
            return web.Response(body=result.encode(errors="replace"), headers=_TEXT)
        if result is None:
            return web.Response(status=route.status)
        return web.json_response(body=await encoded(result), status=route.status)

    async def _add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(_ALWAYS)
        if self._access.invited(request):
            response.headers["Access-Control-Allow-Origin"] = request.headers["Origin"]


def _unmatched(request: web.Request) -> Refusal:
    path, miss = one_line(request.path), request.match_info.http_exception
    if isinstance(miss, web.HTTPMethodNotAllowed):
        methods = " or ".join(sorted(miss.allowed_methods))
        return Refusal(405, f"{path} takes {methods}, not {one_line(request.method)}")
    return Refusal(404, f"no route {path}; /v1/openapi.json lists them")
