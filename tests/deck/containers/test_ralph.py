import os

from tests.deck.checkpoints.turning import history_of
from tests.harness.agents import await_request
from tests.harness.product import PROGRAM
from tests.harness.waiting import until
from tests.ralph.scripted import Scripted, call, done


def test_ralph_runs_from_the_images_path_and_its_turns_can_be_reverted(termdeck, engine):
    with Scripted() as model:
        model.script(call("run_command", cmd="touch proof"), done())
        words = ("--agent", "ralph", "--docker", "box:1", "--prompt", "Prove it")
        env = {"PATH": f"{os.environ['PATH']}:{os.path.dirname(PROGRAM)}"}
        session = termdeck.run("new", *words, "--", "--base-url", model.url, env=env).stdout.strip()
        assert "touch proof" in await_request(termdeck, session)["text"]
        termdeck.see(session, "[y/N/")
        termdeck.run("send", session, "y", "--enter")
        termdeck.await_state(session, "idle")
        model.shutdown()
    assert engine.asked("run")[0]["command"][:2] == ["termdeck", "ralph"]
    assert (termdeck.folder / "proof").exists()
    until(lambda: [one.files for one in history_of(termdeck).checkpoints()] == [1, 0])
