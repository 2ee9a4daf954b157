"""What is particular to the real pi: termdeck's extension, and a log that branches."""

import json
import time

import pytest

from tests.agents.conformance.sitting import Sitting
from tests.harness.agents import ModelLog, await_request, made, start_agent

pytestmark = pytest.mark.agents


def test_edits_mode_asks_for_all_but_plain_edits(termdeck, tmp_path_factory):
    folder, beyond = termdeck.folder, tmp_path_factory.mktemp("beyond")
    (folder / "link").symlink_to(beyond)
    (folder / "dangling").symlink_to(beyond / "new")
    session = start_agent(termdeck, "pi", "--tools", "+codemode", permission="edits")
    it = Sitting(termdeck, "pi", session)

    paths = ["link/a", "dangling", ".pi/extensions/a.js", ".GIT/hooks/a", f"file://{beyond}/b"]
    it.call("prompt", text="PARALLEL " + " ".join(f"WRITE: {one} x" for one in [*paths, "plain"]))
    for _ in paths:
        request = await_request(termdeck, session)
        assert not request["always"]
        termdeck.call("deny", request=request["id"], reason="leave it")
    made(termdeck, "plain")
    assert not any(beyond.iterdir()) and not (folder / ".pi").exists()

    # A script's calls are asked one by one, and `always` covers the same command again.
    script = (
        "await Promise.all(['touch a', 'touch a', 'touch b'].map(c => tools.bash({command: c})))"
    )
    first = it.request_for(f"CALL: codemode {json.dumps({'code': script})}")
    assert first["command"] == "touch a"
    termdeck.call("approve", request=first["id"], always=True)
    assert await_request(termdeck, session)["command"] == "touch b"
    termdeck.see(session, "→ Yes")
    it.call("send", key=["enter"])
    made(termdeck, "b")
    it.until(lambda: not it.pending())

    it.request_for("RUN: touch never")
    it.call("send", key=["esc"])
    it.until(lambda: it.field("attention") == "interrupted")
    assert not it.pending() and not (folder / "never").exists()


def test_a_conversation_branches_and_meets_a_limit(termdeck):
    model = ModelLog()
    it = Sitting(termdeck, "pi", start_agent(termdeck, "pi", prompt="@nobody SAY: one"))
    assert it.reply_to("![picture](a.png) SAY: two") == "two"
    sent = [
        one["content"][0]["text"] for one in model.news()[-1]["messages"] if one["role"] == "user"
    ]
    assert sent == ["@nobody SAY: one", "![picture](a.png) SAY: two"]

    it.call("prompt", text="/tree")
    it.await_state("unknown")
    it.call("send", key=["up", "up", "enter"])
    question = await_request(termdeck, it.session)
    termdeck.call("answer", request=question["id"], text="No summary")
    assert it.reply_to("SAY: instead") == "instead"
    it.until(lambda: "Rewound" in termdeck.run("transcript", "show", it.session).stdout)

    it.call("prompt", text="USAGE_LIMIT: 7200")
    assert it.until(lambda: it.field("resets_at")) == pytest.approx(time.time() + 7200, abs=120)
