"""Whatever a client sends, it gets a JSON error with the cause, or what it asked for."""

import json
from contextlib import suppress
from random import Random
from urllib.parse import quote, urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck.commands.registry import Registry
from termdeck.core.errors import UsageError
from termdeck.server.http.arguments import BODY_LIMIT, json_object
from termdeck.server.http.routes.table import all_routes
from tests.harness.fuzzing import FUZZ_SEED, examples
from tests.server.odd_arguments import JSON, TEXTS, extreme, ill_typed, is_clean

pytestmark = pytest.mark.fuzz

# These would start an agent or a container, or wait for one.
LEFT_OUT = ("docker", "plan_path", "state", "wait")


@given(JSON.map(json.dumps).map(str.encode) | st.binary())
def test_a_body_is_an_object_that_can_be_stored_or_is_refused(body):
    try:
        found = json_object(body)
    except UsageError as error:
        assert is_clean(str(error))
    else:
        assert isinstance(found, dict)
        json.dumps(found, ensure_ascii=False).encode()


@pytest.mark.slow
def test_every_route_with_odd_arguments(termdeck, api):
    random = Random(FUZZ_SEED)
    known = dict.fromkeys(("session", "transcript"), termdeck.new("cat"))
    api.post("/v1/checkpoints", name="first")
    known |= {"checkpoint": "first", "run": api.post("/v1/runs")["id"]}

    def in_path(name):
        word = known[name] if name in known and random.random() < 0.7 else random.choice(TEXTS)
        return quote(word[:2000], safe="", errors="surrogatepass")

    def ask(route, arguments):
        names = ("session", "transcript", "checkpoint", "run", "request", "artifact")
        path = route.path.format(**{name: in_path(name) for name in names})
        if route.method == "GET":
            query = urlencode(arguments, doseq=True, errors="surrogatepass")
            reply = api.ask("GET", f"{path}?{query[:4000]}")
        else:
            reply = api.ask("POST", path, arguments)
        assert reply.status < 500, (path, ascii(arguments)[:300], termdeck.log())
        assert reply.status < 400 or is_clean(reply.body["error"]), (path, reply)
        return reply.status

    routes = sorted(all_routes(Registry()), key=lambda one: one.path.endswith(("cancel", "close")))
    for route in routes:
        params = [one for one in route.params if one.name not in LEFT_OUT]
        for _ in range(examples(2)):
            ask(route, extreme(random, params, known))
        for param in route.params if route.method == "POST" else ():
            assert ask(route, {param.name: ill_typed(random, param)}) in (400, 404, 405)

    socket = api.socket(f"/v1/sessions/{termdeck.new('cat')}/terminal")
    for kind in ("input", "resize", "submit", *TEXTS[:3]):
        for name in ("text", "cols", "key"):
            socket.send(type=kind, **{name: {"of": "no kind"}})
            refusal = socket.await_message("error")
            assert (refusal["status"], is_clean(refusal["message"])) == (400, True)
    with suppress(ConnectionError):
        socket.send(b"x" * (BODY_LIMIT + 1))
    assert socket.await_close() in (1006, 1009)
