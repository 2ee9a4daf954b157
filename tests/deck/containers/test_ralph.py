import json
import os
import uuid

import pytest

from termdeck.agents.logs.formats import log_format
from termdeck.core.errors import TermdeckError
from termdeck.deck.containers.agent_logs import container_home
from tests.harness.agents import await_request
from tests.harness.product import PROGRAM
from tests.harness.waiting import until
from tests.ralph.scripted import Scripted, call
from tests.turns.checkpoints.turning import history_of


@pytest.mark.slow
def test_ralph_runs_from_the_images_path_and_its_turns_can_be_reverted(termdeck, engine):
    with Scripted() as model:
        commands = ("touch denied", "touch proof", "rm -rf proof")
        model.script(call("ask_user", question="Which colour?"))
        model.script(*(call("run_command", cmd=command) for command in commands))
        words = ("--agent", "ralph", "--docker", "box:1", "--prompt", "Prove it")
        env = {"PATH": f"{os.environ['PATH']}:{os.path.dirname(PROGRAM)}"}
        session = termdeck.run("new", *words, "--", "--base-url", model.url, env=env).stdout.strip()
        for kind, text, decision, more in [
            ("question", "Which colour?", "answer", {"text": "Deep blue"}),
            ("approval", "touch denied", "deny", {}),
            ("approval", "touch proof", "approve", {}),
            ("question", "rm -rf proof", "deny", {}),
        ]:
            request = await_request(termdeck, session)
            assert request["kind"] == kind and request["text"].endswith(text)
            assert not request["complete"]
            termdeck.call(decision, request=request["id"], **more)
        termdeck.await_state(session, "error")
        assert model.results()[:2] == ["Deep blue", "Denied. The user said no."]
        model.shutdown()
    assert engine.asked("run")[0]["command"][:2] == ["termdeck", "ralph"]
    assert (termdeck.folder / "proof").exists()
    until(lambda: [one.files for one in history_of(termdeck).checkpoints()] == [1, 0])


def test_a_conversation_from_a_containers_home_never_goes_on_outside(termdeck):
    conversation = str(uuid.uuid4())
    home = {"HOME": str(container_home(termdeck.paths))}
    log = log_format("ralph").folder("", home) / f"{conversation}.jsonl"
    log.parent.mkdir(parents=True)
    records = [
        {"type": "start", "workspace": str(termdeck.folder)},
        {"type": "prompt", "text": "x"},
    ]
    log.write_text("".join(json.dumps(one | {"time": 1}) + "\n" for one in records))
    started = termdeck.new("--help", agent="ralph", docker="box:1")
    termdeck.await_state(started, "exited")
    with pytest.raises(TermdeckError, match="goes on only in one"):
        termdeck.call("transcript resume", transcript=conversation)
