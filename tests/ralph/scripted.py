"""A model and a search service on loopback. It refuses the histories that the real APIs refuse."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

from tests.ralph.scripted_responses import check_responses, response_events

SUMMARY = "Task: summarised."


@dataclass
class Turn:
    text: str = ""
    calls: list = field(default_factory=list)
    """Each is a name, and arguments as a dict or as raw text."""
    status: int = 200
    tokens: int | None = None
    broken: bool = False
    """The stream ends early."""
    hold: threading.Event | None = None
    """The stream stops after its text, until this is set."""
    code: str = ""
    """An error's code. With the status 200, the Responses API fails in the stream."""
    retry_after: str = "0"


def call(name, text="", **arguments):
    return Turn(text, [(name, arguments)])


def done(summary="All done."):
    return call("declare_done", summary=summary)


@dataclass
class Received:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        return json.dumps(self.body.get("messages") or self.body["input"], ensure_ascii=False)


class Scripted(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.turns, self.requests, self.summaries = [], [], []
        self.searches, self.refused = [], []
        self.search_answer = (200, {})
        self.models = []
        """What `/models` lists."""
        self.has_responses = True
        self.ids = count()
        self.reasoned = {}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def script(self, *turns):
        self.turns += turns

    def handle_error(self, request, client_address):
        """ralph may be killed in the middle of a stream."""

    def results(self):
        """The tool results in the latest request."""
        messages = self.requests[-1].body["messages"]
        blocks = [b for m in messages if isinstance(m["content"], list) for b in m["content"]]
        found = [b["content"] for b in blocks if b["type"] == "tool_result"]
        return found + [m["content"] for m in messages if m["role"] == "tool"]


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        url = urlsplit(self.path)
        if url.path.endswith("/models"):
            return self._json(200, {"data": self.server.models})
        self.server.searches.append(Received(url.path, self._headers(), dict(parse_qsl(url.query))))
        return self._json(*self.server.search_answer)

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        anthropic = self.path.endswith("/v1/messages")
        responses = self.path.endswith("/responses")
        if responses and not server.has_responses:
            return self._json(404, {"error": {"message": "No such route"}})
        check = _check_anthropic if anthropic else check_responses if responses else _check_openai
        try:
            assert body["stream"], "it must stream"
            check(body, server.reasoned)
            summarising = "tools" not in body
            assert summarising or server.turns, "the script has run out"
        except (AssertionError, KeyError, ValueError) as problem:
            server.refused.append(repr(problem))
            return self._json(400, {"error": {"message": repr(problem)}})
        turn = Turn(SUMMARY) if summarising else server.turns.pop(0)
        received = Received(self.path, self._headers(), body)
        turn = turn(received) if callable(turn) else turn
        (server.summaries if summarising else server.requests).append(received)
        if turn.status != 200:
            error = {"message": turn.text or "Scripted failure", "code": turn.code or None}
            return self._json(turn.status, {"error": error}, turn.retry_after)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        tokens = len(received.text) // 4 if turn.tokens is None else turn.tokens
        calls = [
            (
                f"call_{next(server.ids)}",
                name,
                given if isinstance(given, str) else json.dumps(given),
            )
            for name, given in turn.calls
        ]
        thought = f"thought {next(server.ids)}" * (anthropic or "deepseek" in body["model"])
        if responses and "reasoning" in body:
            thought = f"rs_{next(server.ids)}"
        server.reasoned |= {id: thought for id, _, _ in calls}
        events = (
            _anthropic_events if anthropic else response_events if responses else _openai_events
        )
        for event in events(turn, calls, thought, tokens):
            if event is not None:
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            elif turn.broken:
                return None
            elif turn.hold:
                turn.hold.wait(60)
        return self.wfile.write(b"" if anthropic or responses else b"data: [DONE]\n\n")

    def _headers(self):
        return {name.lower(): value for name, value in self.headers.items()}

    def _json(self, status, content, retry_after="0"):
        data = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After", retry_after)
        self.send_header("Location", f"{self.server.url}/elsewhere")
        self.end_headers()
        self.wfile.write(data)


def _halves(text):
    return filter(None, [text[: len(text) // 2], text[len(text) // 2 :]])


def _openai_events(turn, calls, thought, tokens):
    def chunk(finish=None, **delta):
        return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    yield from (chunk(reasoning_content=piece) for piece in _halves(thought))
    yield from (chunk(content=piece) for piece in _halves(turn.text))
    yield None
    for index, (id, name, arguments) in enumerate(calls):
        yield chunk(tool_calls=[{"index": index, "id": id, "function": {"name": name}}])
        for piece in _halves(arguments):
            yield chunk(tool_calls=[{"index": index, "function": {"arguments": piece}}])
    yield chunk("tool_calls" if calls else "stop")
    if tokens:
        yield {"choices": [], "usage": {"prompt_tokens": tokens, "completion_tokens": 10}}


def _anthropic_events(turn, calls, thought, tokens):
    def block(index, start, *deltas):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        yield {"type": "content_block_stop", "index": index}

    usage = {"input_tokens": tokens, "output_tokens": 1}
    yield {"type": "message_start", "message": {"role": "assistant", "content": [], "usage": usage}}
    yield from block(
        0,
        {"type": "thinking", "thinking": "", "signature": ""},
        {"type": "thinking_delta", "thinking": thought},
        {"type": "signature_delta", "signature": f"signed {thought}"},
    )
    pieces = ({"type": "text_delta", "text": piece} for piece in _halves(turn.text))
    yield from block(1, {"type": "text", "text": ""}, *pieces)
    yield None
    for index, (id, name, arguments) in enumerate(calls, 2):
        pieces = ({"type": "input_json_delta", "partial_json": p} for p in _halves(arguments))
        yield from block(index, {"type": "tool_use", "id": id, "name": name, "input": {}}, *pieces)
    stop = {"stop_reason": "tool_use" if calls else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 10}}
    yield {"type": "message_stop"}


def _check_openai(body, reasoned):
    waiting = []
    for message in body["messages"]:
        if message["role"] == "tool":
            waiting.remove(message["tool_call_id"])
            continue
        assert not waiting, f"no result for {waiting}"
        assert message["content"] or message["tool_calls"], "an empty message"
        for one in message.get("tool_calls", []):
            assert isinstance(json.loads(one["function"]["arguments"]), dict)
            waiting.append(one["id"])
        if message["role"] == "assistant" and "deepseek" in body["model"]:
            sent = message["reasoning_content"]
            assert all(reasoned[id] == sent for id in waiting), "other reasoning_content"
    assert not waiting, f"no result for {waiting}"
    assert body["messages"][-1]["role"] != "assistant", "it ends with the assistant"


def _check_anthropic(body, _):
    waiting, messages = [], body["messages"]
    assert [one["role"] for one in messages] == [
        "user",
        *["assistant", "user"] * (len(messages) // 2),
    ]
    for message in messages:
        blocks = message["content"]
        assert blocks, "an empty message"
        results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        assert sorted(results) == sorted(waiting), f"the results {results} for the calls {waiting}"
        assert all(block["type"] == "tool_result" for block in blocks[: len(results)])
        waiting = [block["id"] for block in blocks if block["type"] == "tool_use"]
        assert all(re.fullmatch(r"[\w-]+", id) for id in waiting)
        for block in blocks:
            assert block["type"] != "text" or block["text"].strip(), "an empty text"
            assert block["type"] != "tool_use" or isinstance(block["input"], dict)
            assert (
                block["type"] != "thinking" or block["signature"] == f"signed {block['thinking']}"
            )
