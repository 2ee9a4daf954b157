"""Have one turn with an agent over ACP, and let the guard answer what it asks.

The arguments are a dialect's name and the agent's command, and the prompt is on stdin. It prints
the agent's messages, and a `denied` line for each call that it refuses.
"""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import IO

from termdeck.agents.headless.acp import AcpDialect
from termdeck.agents.headless.base import WorkerRights
from termdeck.agents.headless.dialects import dialect_named
from termdeck.agents.logs.fields import Json, mapping, mappings, parse_object

_INITIALIZE, _NEW_SESSION, _PROMPT = "initialize", "session/new", "session/prompt"
"""Each is sent once, so its name also serves as its id."""
_NO_SUCH_METHOD = -32601


class _Client:
    def __init__(self, pipe: IO[bytes], dialect: AcpDialect, rights: WorkerRights) -> None:
        self._pipe, self._dialect, self._rights = pipe, dialect, rights

    def call(self, method: str, **params: object) -> None:
        self._send(id=method, method=method, params=params)

    def take(self, message: Json, prompt: str) -> None:
        id, answer = message.get("id"), mapping(message.get("result"))
        if id is None:
            return
        if message.get("method") == "session/request_permission":
            self._send(id=id, result={"outcome": self._decide(mapping(message.get("params")))})
        elif "method" in message:
            self._send(id=id, error={"code": _NO_SUCH_METHOD, "message": "Method not found"})
        elif "error" in message or id == _PROMPT:
            with suppress(BrokenPipeError):
                self._pipe.close()
        elif id == _INITIALIZE:
            self.call(_NEW_SESSION, cwd=os.getcwd(), mcpServers=[])
        elif id == _NEW_SESSION:
            text = {"type": "text", "text": prompt}
            self.call(_PROMPT, sessionId=answer.get("sessionId"), prompt=[text])

    def _decide(self, request: Json) -> Json:
        call = mapping(request.get("toolCall"))
        if why := self._dialect.refusal_of(call, self._rights):
            refused = {name: call.get(name) for name in ("title", "kind")}
            print(json.dumps({"denied": refused, "why": why}), flush=True)
        for option in mappings(request.get("options")):
            if option.get("kind") == ("reject_once" if why else "allow_once"):
                return {"outcome": "selected", "optionId": option.get("optionId")}
        return {"outcome": "cancelled"}

    def _send(self, **message: object) -> None:
        # If the agent has gone, its exit status tells why.
        with suppress(BrokenPipeError, ValueError):
            self._pipe.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self._pipe.flush()


def drive(dialect_name: str, command: list[str]) -> int:
    dialect, rights = dialect_named(dialect_name), WorkerRights.given_in(os.environ)
    if not (isinstance(dialect, AcpDialect) and rights):
        sys.exit("termdeck: this is only for a plan's worker")
    prompt = sys.stdin.buffer.read().decode(errors="replace")
    try:
        agent = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr)
        return 127
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The agent hears it too, and decides.
    assert agent.stdin and agent.stdout
    client = _Client(agent.stdin, dialect, rights)
    client.call(_INITIALIZE, protocolVersion=1, clientCapabilities={})
    for line in agent.stdout:
        sys.stdout.buffer.write(line)
        sys.stdout.flush()
        client.take(parse_object(line.decode(errors="replace")), prompt)
    status = agent.wait()
    return 128 - status if status < 0 else status


if __name__ == "__main__":
    sys.exit(drive(sys.argv[1], sys.argv[2:]))
