"""Prompts and turns with the real Claude Code, Codex and OpenCode."""

import os
import re
from pathlib import Path

import pytest

from termdeck.core.errors import TermdeckError
from termdeck.prompts.cut_off import GO_ON
from tests.deck.restore.rebooting import await_stored, reboot
from tests.harness.agents import REAL_AGENTS, RESTARTED_AGENTS, signals_of, start_agent
from tests.harness.waiting import until
from tests.prompts.conversing import ask, prompts_of

pytestmark = pytest.mark.agents
each_agent = pytest.mark.parametrize("agent", REAL_AGENTS)
ONE_PIXEL = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
    "0000000c49444154789c63606060000000040001f61738550000000049454e44ae426082"
)
ONE_PIXEL_GIF = bytes.fromhex(
    "47494638396101000100800000000000ffffff2c00000000010001000002024401003b"
)


@each_agent
def test_prompts_arrive_as_written_and_commands_answer(termdeck, agent):
    picture = termdeck.folder / "dot.png"
    picture.write_bytes(ONE_PIXEL)
    session = start_agent(termdeck, agent)
    long = "\n".join(f"line {number} of a tall prompt" for number in range(60))
    texts = ["ask @do", "use $open", "in C:\\temp\\", "/api returns 500", str(picture), long]
    for text in texts:
        assert ask(termdeck, session, text) == "Done."
    assert prompts_of(termdeck, session) == texts
    assert "<pasted_content id" not in last_request_with("of a tall prompt")

    assert ask(termdeck, session, "/compact") == "The conversation was compacted."
    for command in ("/co", "/nosuch"):
        with pytest.raises(TermdeckError, match=f"was not submitted.*{command}"):
            termdeck.call("prompt", session=session, text=command, wait=True, timeout=60)

    termdeck.call("send", session=session, key=["ctrl+z"])
    assert ask(termdeck, session, "SAY: awake") == "awake"


@each_agent
def test_the_composer_attaches_images(termdeck, agent):
    for name, data in (("dot.png", ONE_PIXEL), ("it's a shot (2)\u202fé.gif", ONE_PIXEL_GIF)):
        (termdeck.folder / name).write_bytes(data)
    session = start_agent(termdeck, agent)
    console = termdeck.attach()
    console.prefix("i")
    console.type(f"compare {agent}'s marmot in @dot.png with @shot")
    console.see("it's a shot (2)")
    console.press("tab")
    console.see("2 images")
    console.press("enter")
    until(lambda: "Done." in termdeck.screen(session), lambda: termdeck.call("queue list"))
    termdeck.await_state(session, "idle")
    assert max(images_in_requests(f"{agent}'s marmot")) == 2
    long = "a line\n" * 40 + f"{agent}'s otter"
    termdeck.run("prompt", session, long, "--image", "dot.png", "--wait")
    assert max(images_in_requests(f"{agent}'s otter")) == 3


def images_in_requests(text):
    lines = Path(os.environ["MOCK_MODEL_LOG"]).read_text().splitlines()
    image = r'"type": ?"(image|input_image|image_url)"'
    return [len(re.findall(image, line)) for line in lines if text in line]


def last_request_with(text):
    """Its messages alone: the instructions around them may name any tag."""
    lines = Path(os.environ["MOCK_MODEL_LOG"]).read_text().splitlines()
    request = next(line for line in reversed(lines) if text in line)
    return request[request.index(text) - 100 :][:2000]


@each_agent
def test_a_subagents_edit_is_undone_and_an_interrupt_holds_the_queue(termdeck, agent):
    session = start_agent(termdeck, agent, permission="edits")
    directive = "SUBAGENT" if agent == "opencode" else "SUBAGENT_BG"
    first = {"text": f"{directive}: pause: 5 write: late.txt hi SAY: launched", "once": "first"}
    termdeck.call("prompt", session=session, **first)
    termdeck.kill_server()
    assert termdeck.call("prompt", session=session, wait=True, timeout=90, **first) == "launched"
    assert (termdeck.folder / "late.txt").exists()
    until(lambda: termdeck.json("checkpoint", "list"))
    termdeck.run("checkpoint", "undo", input="y\n")
    assert not (termdeck.folder / "late.txt").exists()

    termdeck.call("prompt", session=session, text="SLOW: 60")
    termdeck.call("prompt", session=session, text="SAY: pushed")
    termdeck.see(session, "tick 1")
    termdeck.call("send", session=session, key=["esc"])
    if agent == "opencode":
        termdeck.see(session, "esc again")
        termdeck.call("send", session=session, key=["esc"])
    assert ask(termdeck, session, "SAY: instead") == "instead"
    assert [one["problem"] for one in termdeck.call("queue list")] == ["a turn was interrupted"]


def test_claude_is_prompted_off_the_alternate_screen(termdeck, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN", "1")
    session = start_agent(termdeck, "claude")
    assert ask(termdeck, session, "and\n" * 100 + "SAY: heard") == "heard"
    with pytest.raises(TermdeckError, match="has no command /co, and would run"):
        termdeck.call("prompt", session=session, text="/co", wait=True, timeout=60)


def test_claudes_background_shell_holds_nothing(termdeck):
    session = start_agent(termdeck, "claude")
    assert ask(termdeck, session, "RUN_BG: sleep 600 SAY: it is up") == "it is up"
    termdeck.see(session, "1 shell still running")
    assert ask(termdeck, session, "SAY: next") == "next"


def test_opencode_asleep_on_a_usage_limit_is_signalled(termdeck):
    session = start_agent(termdeck, "opencode", prompt="USAGE_LIMIT: 7200")
    (signal,) = until(lambda: signals_of(termdeck, session))
    assert signal["kind"] == "stalled" and signal["text"].startswith("usage limit: ")


@pytest.mark.parametrize("agent", RESTARTED_AGENTS)
def test_after_a_reboot_a_turn_goes_on_and_a_dropped_picture_is_back(termdeck, agent):
    working, drafting = start_agent(termdeck, agent), start_agent(termdeck, agent)
    (picture := termdeck.folder / "dot.png").write_bytes(ONE_PIXEL)
    termdeck.call("send", session=drafting, text="look at ")
    termdeck.call("send", session=drafting, text=f"\x1b[200~{picture}\x1b[201~")
    termdeck.see(drafting, "[Image")
    await_stored(termdeck, drafting, "dot.png")
    termdeck.call("prompt", session=working, text="SLOW: 300")
    until(lambda: termdeck.session(working)["conversation"] and prompts_of(termdeck, working))
    termdeck.call("rename", session=working, name="cut")  # Its answer waits for earlier writes.

    reboot(termdeck)

    termdeck.await_state(working, "idle")
    assert termdeck.session(working)["attention"] == "interrupted"
    termdeck.run("go-on")
    until(lambda: prompts_of(termdeck, working) == ["SLOW: 300", GO_ON])
    assert termdeck.session(working)["attention"] != "interrupted"
    termdeck.see(drafting, "dot.png")
