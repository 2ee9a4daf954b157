"""The real agents of another machine take what is dropped and answered here."""

import json
import os
import shlex
from pathlib import Path

import pytest

from tests.harness.agents import prepare_real
from tests.harness.waiting import until
from tests.prompts.test_real_agents import ONE_PIXEL, ONE_PIXEL_GIF, images_in_requests

pytestmark = pytest.mark.agents


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_dropped_images_reach_the_model_and_a_reason_its_agent(termdeck, new_machine, agent):
    Path(os.environ["MOCK_MODEL_LOG"]).touch()
    lab = new_machine("lab", delay=0.025)
    lab.env = {**os.environ, **{key: one for key, one in lab.env.items() if key.startswith("XDG")}}
    (lab.cable / "env.json").write_text(json.dumps(lab.env))
    with lab.logged_in():
        prepare_real(lab)
    session = lab.new(agent=agent, permission="ask", name="far")
    termdeck.configure("[inbox]\nsettle_seconds = 0\n")
    lab.add_to(termdeck).await_state(session, "idle")
    files = {termdeck.folder / "dot.png": ONE_PIXEL, termdeck.folder / "a shot.gif": ONE_PIXEL_GIF}
    for file, data in files.items():
        file.write_bytes(data)
    termdeck.run("focus", "lab/far")
    console = termdeck.attach(size=(180, 45))
    console.see("lab/far")

    def images_sent(word):
        until(lambda: images_in_requests(f"{agent}'s {word}"), lambda: console.text)
        lab.await_state(session, "idle")
        return max(images_in_requests(f"{agent}'s {word}"))

    console.type(f"{agent}'s heron \x1b[200~{shlex.join(map(str, files))} \x1b[201~\r")
    assert images_sent("heron") == 2
    console.prefix("i")
    console.type(f"{agent}'s vole \x1b[200~{termdeck.folder / 'dot.png'}\x1b[201~\r")
    assert images_sent("vole") == 3
    termdeck.run("prompt", "lab/far", f"{agent}'s wren", "--image", "dot.png")
    assert images_sent("wren") == 4

    termdeck.run("prompt", "lab/far", "RUN: touch unwanted")
    console.prefix("a")
    console.see("on lab", "$ touch unwanted", "1 waiting")
    console.type("r")
    console.see("What to do instead?")
    console.type(f"feed {agent}'s stoat\r")
    until(lambda: images_in_requests(f"feed {agent}'s stoat"), lambda: console.text)
    assert not (lab.folder / "unwanted").exists()
