import re
import socket
import ssl
import subprocess
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import aiohttp
import pytest

from termdeck.commands.registry import Registry
from termdeck.config.sections.http import HttpSettings
from termdeck.core.address import Address
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.http_flag import HttpFlag
from termdeck.server.http.routes.table import all_routes
from termdeck.server.http.switch import chosen_address
from tests.harness.product import PROGRAM
from tests.harness.waiting import until

ROUTES = all_routes(Registry())


@pytest.mark.slow
def test_every_route_with_no_token_and_with_the_read_only_one(termdeck, api):
    session = termdeck.new("sh", "-c", "echo ready; exec cat")
    termdeck.see(session, "ready")
    api.post("/v1/checkpoints", name="first")
    names = {"session": session, "transcript": session, "checkpoint": "first"}
    names |= {"run": api.post("/v1/runs")["id"], "request": "sig-0", "artifact": "none"}
    queries = {"wait": "?state=idle&state=working&state=unknown", "search": "?words=ready"}

    def check(changer, cause):
        for route in ROUTES:
            path = route.path.format(**names) + queries.get(route.path.rpartition("/")[2], "")
            for token in (None, "wrong", api.token[:-1]):
                status = api.ask(route.method, path, token=token).status
                assert status == (200 if path == "/health" else 401), path
            if route.status == 101:
                with pytest.raises(aiohttp.WSServerHandshakeError, match="401"):
                    api.socket(path, None)
                reader = api.socket(path, changer)
                reader.send(b"typed\r")
                refusal = reader.await_message("error")
                assert refusal["status"] == (403 if path.endswith("terminal") else 400)
                continue
            reply = api.ask(route.method, path, token=changer)
            if route.method == "GET":
                # The run is only a record, so it has no report.
                expected = {"none": 404, "report": 409}.get(path.rpartition("/")[2], 200)
                assert reply.status == expected, (path, reply)
            else:
                assert (reply.status, cause in reply.body["error"]) == (403, True), path

    check(api.reading_token, "this token is read-only")
    opened_before = api.socket(f"/v1/sessions/{session}/terminal")
    termdeck.configure("[http]\nread_only = true")
    termdeck.call("server reload")
    check(api.token, "http.read_only")
    opened_before.send(type="input", text="typed")
    assert opened_before.await_message("error")["status"] == 403
    assert termdeck.screen(session).strip() == "ready"


def test_the_description_and_the_docs_hold_exactly_the_routes_that_are_served(api):
    paths = api.get("/v1/openapi.json")["paths"]
    described = {(method.upper(), path) for path in paths for method in paths[path]}
    assert described == {(route.method, route.path) for route in ROUTES}
    docs = (Path(__file__).parents[3] / "docs" / "api.md").read_text()
    assert set(re.findall(r"`(GET|POST) (/\S+)`", docs)) == described
    for path in paths:
        for method in ("GET", "POST", "DELETE"):
            reply = api.ask(method, re.sub(r"\{\w+\}", "x", path) + "?unheard=1")
            assert reply.status == (400 if (method, path) in described else 405), (method, path)
    assert "takes POST" in api.get("/v1/sessions/x/cancel", 405)["error"]
    with urlopen(Request(f"{api.url}/health", method="HEAD")) as response:
        assert response.status == 200
    assert "no route" in api.get("/v1/nothing", 404)["error"]


def test_foreign_callers_bad_requests_and_limits(termdeck, api):
    def status(**headers):
        return api.ask("GET", "/health", headers=headers).status

    page = "http://localhost:3000"
    assert [status(Host="shop.example"), status(Origin=page), status(Origin="null")] == [403] * 3
    assert [status(Host="localhost:1"), status(Origin=api.url)] == [200] * 2
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        api.socket("/v1/events", origin=page)

    for body, cause in [
        ("{", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        (b"\xff", "not valid JSON"),
        ("[]", "JSON object"),
        ({}, "`agent` or `command`"),
        ({"agent": "clod"}, "claude"),
        ({"agent": "shell", "colls": 1}, "colls"),
        ({"agent": "shell", "cols": "wide"}, "`cols` must be a whole number"),
        ({"agent": "shell", "rows": 0}, "from 1 to"),
        ({"agent": "shell", "cwd": "nowhere"}, "no folder"),
        ({"command": "a\0b"}, "NUL"),
    ]:
        reply = api.ask("POST", "/v1/sessions", body)
        assert (reply.status, cause in reply.body["error"]) == (400, True), reply
    huge = api.ask("POST", "/v1/sessions", headers={"Content-Length": str(2 << 20)})
    assert (huge.status, api.get("/v1/sessions")) == (413, [])

    termdeck.configure(
        f'[http]\nhosts = "Shop.example"\norigins = "{page}"\nmax_sessions = 1\nmax_connections = 3'
    )
    termdeck.call("server reload")
    assert status(Host="shop.example") == 200
    preflight = api.ask("OPTIONS", "/v1/sessions", token=None, headers={"Origin": page})
    assert (preflight.status, preflight.headers["Access-Control-Allow-Origin"]) == (204, page)
    api.start(command="cat")
    assert "max_sessions" in api.post("/v1/sessions", 429, command="cat")["error"]
    for _ in range(3):
        browser = api.socket("/v1/events", None, protocols=["termdeck", f"bearer.{api.token}"])
        assert browser.next()["type"] == "sessions"
    assert "max_connections" in api.get("/health", 503)["error"]


@pytest.mark.slow
def test_it_is_off_until_asked_for_and_outlasts_a_restart_but_not_a_stop(termdeck, connect):
    assert termdeck.call("server status")["http"] is None
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = "{}:{}".format(*taken.getsockname())
        assert "in use" in termdeck.run("server", "start", "--http", address, status=1).stderr
    api = connect(termdeck.run("server", "start", "--http", "127.0.0.1:0").stdout.strip())
    assert termdeck.run("server", "token").stdout.strip() == api.token
    assert (termdeck.paths.data / "api" / "token").stat().st_mode & 0o077 == 0

    old, kept = api.socket("/v1/events"), api.socket("/v1/events", api.reading_token)
    fresh = termdeck.run("server", "token", "--rotate").stdout.strip()
    assert (old.await_close(), api.ask("GET", "/v1/sessions").status) == (1008, 401)
    api.token = fresh
    session = api.start(command="cat")
    kept.await_message("started")

    termdeck.run("server", "restart")
    assert kept.await_close() == 1001
    until(lambda: termdeck.call("server status")["http"] == api.url)
    assert api.get(session)["status"] == "running"
    termdeck.run("server", "stop")
    assert termdeck.call("server status")["http"] is None


@pytest.mark.slow
def test_the_foreground_and_the_config_and_tls(termdeck):
    termdeck.console([PROGRAM, "server", "start", "--foreground", "--http", "127.0.0.1:0"])
    until(termdeck.paths.server_socket.exists)
    assert until(lambda: termdeck.call("server status")["http"]).startswith("http://127.0.0.1:")
    termdeck.run("server", "stop")

    pem = termdeck.folder / "both.pem"
    termdeck.configure(f'[http]\nenabled = true\naddress = "127.0.0.1:0"\ncertificate = "{pem}"')
    assert "both.pem" in until(lambda: termdeck.call("server status").get("http_problem"))
    words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "-"]
    pem.write_bytes(subprocess.check_output(["openssl", *words.split(), *names]))
    termdeck.call("server reload")
    url = until(lambda: termdeck.call("server status")["http"])
    with urlopen(f"{url}/health", context=ssl.create_default_context(cafile=pem)) as response:
        assert (url[:6], response.read()) == ("https:", b'{"ok": true}')
    assert termdeck.call("server http", address="off") is None
    with socket.create_server(("127.0.0.1", urlsplit(url).port)):
        assert termdeck.call("server status")["http_problem"] is None


@pytest.mark.parametrize("address", ["0.0.0.0:7878", "[::]:1", "192.0.2.1:1", "shop.example:1"])
def test_beyond_loopback_needs_tls(address):
    with pytest.raises(TermdeckError, match="needs TLS"):
        chosen_address(HttpFlag(address, "/"), HttpSettings())
    with pytest.raises(TermdeckError, match="needs TLS"):
        chosen_address(None, HttpSettings(enabled=True, address=address))
    assert str(chosen_address(HttpFlag(address, "/"), HttpSettings(certificate="/a"))) == address


def test_addresses():
    assert chosen_address(None, HttpSettings()) is None
    assert chosen_address(HttpFlag("", "/"), HttpSettings()) == ("127.0.0.1", 7878)
    assert Address.parse(":80") == Address.parse(" 80") == ("127.0.0.1", 80)
    assert chosen_address(HttpFlag("[::1]:9", "/"), HttpSettings()) == ("::1", 9)
    for wrong in ("localhost", "a:70000", "http://a:1"):
        with pytest.raises(UsageError):
            Address.parse(wrong)
