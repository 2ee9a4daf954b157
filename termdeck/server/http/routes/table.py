"""Every route."""

from dataclasses import replace

from termdeck.commands.registry import Registry
from termdeck.server.http.caller import HttpCaller
from termdeck.server.http.openapi import description, record
from termdeck.server.http.refusal import Refusal
from termdeck.server.http.route import CommandRoutes, Json, Route, Socket
from termdeck.server.http.routes import live_transcript, runs, session_events, sessions, terminal
from termdeck.server.http.routes.new_run import new_run_route
from termdeck.server.http.stream import ResponseStream


def all_routes(registry: Registry) -> list[Route]:
    command = CommandRoutes(registry.commands)
    session, run = "/v1/sessions/{session}", "/v1/runs/{run}"
    checkpoint = "/v1/checkpoints/{checkpoint}"
    return [
        Route(
            "GET", "/health", "Say that it runs.", _health, schema=record(ok="boolean"), public=True
        ),
        Route("GET", "/v1/openapi.json", "Describe the routes.", _openapi),
        Route("GET", "/v1/events", "Stream what happens to all sessions.", _events, status=101),
        *sessions.ROUTES,
        session_events.ROUTE,
        terminal.ROUTE,
        command("POST", f"{session}/resize", "set-size", status=202),
        command("POST", f"{session}/cancel", "kill", status=202),
        command("POST", f"{session}/close", "close", status=202),
        command("POST", f"{session}/prompt", "prompt"),
        command("POST", f"{session}/interrupt", "interrupt", status=202),
        command("POST", f"{session}/sleep", "sleep", status=202),
        command("POST", f"{session}/go-on", "go-on"),
        command("POST", f"{session}/handoff", "handoff"),
        command("GET", f"{session}/queue", "queue list"),
        command("POST", f"{session}/queue/resume", "queue resume"),
        command("GET", f"{session}/screen", "capture"),
        command("GET", f"{session}/wait", "wait"),
        command("GET", "/v1/signals", "signals"),
        *(
            _for_known_signal(command("POST", f"/v1/signals/{{request}}/{name}", name, status=202))
            for name in ("approve", "deny", "answer")
        ),
        command("GET", "/v1/transcripts", "transcript list"),
        command("GET", "/v1/search", "transcript search"),
        command("GET", "/v1/transcripts/{transcript}", "transcript show", failure=404),
        live_transcript.ROUTE,
        command("GET", "/v1/checkpoints", "checkpoint list"),
        command("POST", "/v1/checkpoints", "checkpoint create"),
        command("GET", checkpoint, "checkpoint show", failure=404),
        command("GET", f"{checkpoint}/diff", "checkpoint diff", failure=404),
        replace(
            command("POST", f"{checkpoint}/preview", "checkpoint revert"),
            help="Say what a revert would change, and give the token that carries it out.",
        ),
        replace(
            command("POST", f"{checkpoint}/preview-undo", "checkpoint undo"),
            help="Say what taking back this turn would change, and give the token for that.",
        ),
        command("POST", f"{checkpoint}/revert", "checkpoint apply"),
        new_run_route(registry["plan run"]),
        *runs.ROUTES,
        runs.for_known_run(command("GET", f"{run}/report", "plan report")),
        *(
            runs.for_known_run(command("POST", f"{run}/{name}", f"plan {name}", status=202))
            for name in ("pause", "resume", "approve", "retry", "skip")
        ),
    ]


async def _health(caller: HttpCaller) -> Json:
    return {"ok": True}


async def _openapi(caller: HttpCaller) -> Json:
    return description(all_routes(caller.registry))


async def _events(caller: HttpCaller) -> Socket:
    async def produce(stream: ResponseStream) -> None:
        await replace(caller, progress=stream.put).run("events", follow=True)

    return Socket(produce)


def _for_known_signal(route: Route) -> Route:
    async def answer(caller: HttpCaller) -> object:
        if all(one["id"] != caller.arguments["request"] for one in await caller.run("signals")):
            raise Refusal(404, "there is no such signal; GET /v1/signals lists them")
        return await route.answer(caller)

    return replace(route, answer=answer)
