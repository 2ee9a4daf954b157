"""Have one turn with an agent over ACP, and let the guard answer what it asks.

The arguments are a dialect's name and the agent's command, and the prompt is on stdin. It prints
the agent's messages, and a `denied` line for each call that it refuses.
"""

import os
import sys

from termdeck.agents.headless.acp import AcpDialect
from termdeck.agents.headless.dialects import dialect_named
from termdeck.agents.headless.driver import WorkerDriver
from termdeck.agents.logs.fields import Json, mapping, mappings

_INITIALIZE, _NEW_SESSION, _PROMPT = "initialize", "session/new", "session/prompt"
"""Each is sent once, so its name also serves as its id."""
_NO_SUCH_METHOD = -32601


class _Client(WorkerDriver):
    def __init__(self, dialect: AcpDialect) -> None:
        super().__init__()
        self._dialect = dialect

    def prepared(self, command: list[str]) -> tuple[list[str], dict[str, str]]:
        return self._dialect.asking(command, self.rights), {}

    def begin(self) -> None:
        self.call(_INITIALIZE, protocolVersion=1, clientCapabilities={})

    def call(self, method: str, **params: object) -> None:
        self._send(id=method, method=method, params=params)

    def take(self, message: Json) -> None:
        id, answer = message.get("id"), mapping(message.get("result"))
        if id is None:
            return
        if message.get("method") == "session/request_permission":
            self._send(id=id, result={"outcome": self._decide(mapping(message.get("params")))})
        elif "method" in message:
            self._send(id=id, error={"code": _NO_SUCH_METHOD, "message": "Method not found"})
        elif "error" in message or id == _PROMPT:
            self.hang_up()
        elif id == _INITIALIZE:
            self.call(_NEW_SESSION, cwd=os.getcwd(), mcpServers=[])
        elif id == _NEW_SESSION:
            text = {"type": "text", "text": self.prompt}
            self.call(_PROMPT, sessionId=answer.get("sessionId"), prompt=[text])

    def _decide(self, request: Json) -> Json:
        call = mapping(request.get("toolCall"))
        if why := self._dialect.refusal_of(call, self.rights):
            refused = {name: call.get(name) for name in ("title", "kind")}
            self.report(denied=refused, why=why)
        for option in mappings(request.get("options")):
            if option.get("kind") == ("reject_once" if why else "allow_once"):
                return {"outcome": "selected", "optionId": option.get("optionId")}
        return {"outcome": "cancelled"}

    def _send(self, **message: object) -> None:
        self.send(jsonrpc="2.0", **message)


if __name__ == "__main__":
    named = dialect_named(sys.argv[1])
    assert isinstance(named, AcpDialect)
    sys.exit(_Client(named).run(sys.argv[2:]))
