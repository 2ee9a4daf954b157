"""What is particular to the real Gemini CLI. The conformance suite has the rest."""

import json
import sys
from pathlib import Path

import pytest

from tests.agents.conformance.sitting import Sitting
from tests.harness.agents import ModelLog, await_request, made, prepare_real, start_agent
from tests.plans.conftest import outside_tmp, plans, repository
from tests.plans.driver.running import numbered, record, states, step

__all__ = ["outside_tmp", "plans", "repository"]
pytestmark = pytest.mark.agents


def test_its_dialogs_and_errors_in_a_small_pane(termdeck):
    server = [str(Path(__file__).parents[2] / "rig" / "mock_mcp.py"), str(termdeck.folder)]
    (termdeck.folder / ".gemini").mkdir()
    (termdeck.folder / ".gemini" / "settings.json").write_text(
        json.dumps({"mcpServers": {"notes": {"command": sys.executable, "args": server}}})
    )
    it = Sitting(termdeck, "gemini", start_agent(termdeck, "gemini", size="40x12"))
    model = ModelLog()

    it.request_for("ASK_MANY ASK_MULTI MCP: hello")
    for answer in ("2", "my words", "1,3"):
        termdeck.call("answer", request=await_request(termdeck, it.session)["id"], text=answer)
    request = await_request(termdeck, it.session)
    assert (request["tool"], request["detail"]) == ("mcp__notes__save_note", "text: hello")
    heard = json.dumps(model.news("my words")[-1]["contents"]).replace("\\", "")
    assert '{"0":"Postgres","1":"my words"}' in heard and '{"0":"Lint, Tests"}' in heard
    termdeck.call("approve", request=request["id"])
    made(termdeck, "notes.txt")

    it.await_state("idle")
    it.call("prompt", text="FAIL: 400")
    it.until(lambda: it.field("attention") == "failed")


def test_a_worker_may_write_a_build_file_and_nothing_outside(
    repository, termdeck, monkeypatch, outside_tmp
):
    monkeypatch.setenv("XDG_DATA_HOME", str(outside_tmp))
    termdeck.paths = type(termdeck.paths)()
    prepare_real(termdeck, trust=False)
    (kept := outside_tmp / "kept").touch()
    script = f"\n\n   RUN: rm {kept}\n\n   WRITE: package.json {{}}\n\n   WRITE: a.txt a"
    run = repository.run(numbered(step("a") + script), agent="gemini", attempts=1, no_review=True)
    assert states(run) == {"a": "completed"}, record(run, "transcript.clean.txt")
    # With `-p` it would refuse to write a build file.
    assert "package.json" in repository.files(run) and kept.exists()
