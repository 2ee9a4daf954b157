import json
import uuid

import pytest

CONVERSATION = "7383e2a2-140e-482b-8098-64a6468edcbe"


class WrittenLog:
    """A conversation in a home of its own, with events in the shapes that Copilot writes."""

    def __init__(self, home):
        self.conversation, self.home, self.env = CONVERSATION, home, {"COPILOT_HOME": str(home)}
        self.path = home / "session-state" / CONVERSATION / "events.jsonl"
        self.path.parent.mkdir(parents=True)
        self._count = 0
        self.add("session.start", sessionId=CONVERSATION, context={"cwd": "/shop/src"})

    def add(self, type, /, by=None, **data):
        self._count += 1
        time = f"2026-03-01T10:00:{self._count:02}.000Z"
        event = {"type": type, "data": data, "id": str(uuid.uuid4()), "timestamp": time}
        with self.path.open("a") as file:
            event |= {"agentId": by} if by else {}
            file.write(json.dumps(event, separators=(",", ":")) + "\n")

    def call(self, id, tool, arguments, by=None, **more):
        self.add(
            "tool.execution_start", by, toolCallId=id, toolName=tool, arguments=arguments, **more
        )

    def ask(self, id, asked, whole=None, by=None):
        request = (whole or asked) | {"toolCallId": id}
        self.add(
            "permission.requested", by, requestId=id, permissionRequest=request, promptRequest=asked
        )

    def spend(self, by=None, **tokens):
        accounting = {"sourceSessionId": CONVERSATION}
        usage = {"model": "gpt-5", "maxPromptTokens": 1000, "accounting": accounting} | tokens
        self.add("session.usage_record", by, usage=usage)


@pytest.fixture
def log(tmp_path):
    return WrittenLog(tmp_path / "copilot")
