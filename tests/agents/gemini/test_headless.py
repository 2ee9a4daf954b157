import json
import os
import subprocess
import sys

import pytest

from termdeck.agents.gemini.headless import DIALECT
from termdeck.agents.headless import relay
from termdeck.agents.headless.base import HeadlessResult, WorkerRights
from termdeck.agents.headless.dialects import OutputReader
from termdeck.agents.headless.trouble import trouble_in
from termdeck.core.conversation import Usage

# It asks about each call in its prompt, and replies with the options that were picked.
AGENT = """
import json, sys
def send(**message): print(json.dumps(message), flush=True)
def heard(): return json.loads(sys.stdin.readline())
send(id=heard()["id"], result={})
send(id=heard()["id"], result={"sessionId": "s1"})
prompt = heard()
send(id=0, method="fs/read_text_file", params={})
assert "error" in heard()
options = [{"kind": one, "optionId": one} for one in ("allow_always", "allow_once", "reject_once")]
for call in json.loads(prompt["params"]["prompt"][0]["text"]):
    send(id=1, method="session/request_permission", params={"toolCall": call, "options": options})
    content = {"text": heard()["result"]["outcome"]["optionId"] + " "}
    send(method="session/update",
         params={"update": {"sessionUpdate": "agent_message_chunk", "content": content}})
usage = {"inputTokens": 100, "cachedReadTokens": 60, "outputTokens": 7, "thoughtTokens": 3}
send(id=prompt["id"], result={"stopReason": "end_turn", "usage": usage})
sys.stdin.read()
"""


@pytest.mark.parametrize(
    ("mode", "allowed"),
    [
        ("read-only", ["ls"]),
        ("edits", ["ls", "mkdir new", "inside"]),
        ("full", ["ls", "mkdir new", "rm ../kept", "inside", "beyond", "hook", "a server's tool"]),
    ],
)
def test_the_guard_answers_what_it_asks(tmp_path, mode, allowed):
    (work := tmp_path / "work").mkdir()
    (tmp_path / "handoff").mkdir()
    calls = [{"kind": "execute", "title": one} for one in ("ls", "mkdir new", "rm ../kept")]
    edits = {"inside": work / "a", "beyond": tmp_path / "a", "hook": work / ".git/hooks/a"}
    calls += [
        {"kind": "edit", "title": title, "locations": [{"path": str(path)}]}
        for title, path in edits.items()
    ]
    calls.append({"kind": "other", "title": "a server's tool"})
    (prompt := tmp_path / "prompt").write_text(json.dumps(calls))
    wanted = {"command": [sys.executable, "-c", AGENT], "dialect": "gemini", "prompt": str(prompt)}
    (tmp_path / relay.COMMAND_FILE).write_text(json.dumps(wanted))
    rights = WorkerRights(mode, str(tmp_path / "handoff"), workspace=str(work))
    command = [sys.executable, "-m", relay.__name__, tmp_path]
    subprocess.run(command, env=os.environ | rights.variables(), check=True, timeout=60)

    reader = OutputReader(tmp_path / relay.OUTPUT_FILE, DIALECT)
    reader.advance(ended=True)
    result, titles = reader.result, [call["title"] for call in calls]
    picked = ["allow_once" if title in allowed else "reject_once" for title in titles]
    assert (result.text.split(), result.finished, result.error) == (picked, True, "")
    assert [one.removeprefix("$ ") for one in result.denied] == [
        title for title in titles if title not in allowed
    ]
    assert (result.conversation, result.usage) == ("s1", Usage(40, 10, 60))


@pytest.mark.parametrize(
    ("event", "trouble"),
    [
        ({"error": {"code": -32000, "message": "Gemini API key is missing."}}, "login"),
        ({"error": {"code": -32000, "message": "Authentication required."}}, "login"),
        ({"error": {"code": 429, "message": "Rate limit exceeded. Try again later."}}, "limit"),
        ({"error": {"code": 503, "message": "The service is down"}}, "outage"),
        ({"error": {"code": 400, "message": "Bad argument"}}, None),
        ({"result": {"stopReason": "max_tokens"}}, "context"),
    ],
)
def test_its_errors_are_told_apart(event, trouble):
    result = HeadlessResult()
    DIALECT.read({"id": "session/prompt", **event}, result)
    assert result.finished and result.error and trouble_in(result.error) == trouble


def test_trust_is_needed_where_it_would_load_something(tmp_path):
    (project := tmp_path / "code" / "shop").mkdir(parents=True)
    (own := tmp_path / ".gemini").mkdir()

    def needed(rules):
        (own / "trustedFolders.json").write_text(f"// mine\n{json.dumps(rules)}")
        return DIALECT.needs_trust(project, {"HOME": str(tmp_path)}, headless=True)

    assert not needed({})
    assert needed({str(tmp_path): "TRUST_FOLDER", str(project): "DO_NOT_TRUST"})
    (project / ".gemini").mkdir()
    assert needed({str(tmp_path / "other"): "TRUST_FOLDER"})
    assert not needed({str(project.with_name("blog")): "TRUST_PARENT"})
    (own / "settings.json").write_text('{"security": {"folderTrust": {"enabled": false}}}')
    assert not needed({})
