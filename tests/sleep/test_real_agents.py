"""What was chosen inside a real agent is still so after a sleep, and its jobs keep it awake."""

import psutil
import pytest

from tests.agents.conformance.sitting import Sitting
from tests.harness.agents import ModelLog, add_mcp_server, start_agent

pytestmark = pytest.mark.agents

# The mode at launch, the key that cycles it, and what a narrower one shows.
NARROWING = {
    "claude": ("edits", "shift+tab", "plan mode on"),
    "opencode": ("full", "tab", "Plan"),
    "gemini": ("edits", "shift+tab", " plan Shift+Tab"),
    "qwen": ("full", "shift+tab", "plan mode ("),
    "copilot": ("full", "shift+tab", "Plan · "),
}


def sleep_and_wake(it):
    it.call("send", key=["right"])
    it.call("sleep")
    it.call("wait", state=["idle"], timeout=60)


def command(it, text, sign):
    it.call("prompt", text=text)
    it.until(lambda: sign in it.screen())


@pytest.mark.parametrize("agent", NARROWING)
def test_a_mode_that_a_key_has_narrowed_stays_so(termdeck, agent):
    mode, key, sign = NARROWING[agent]
    add_mcp_server(termdeck)
    it = Sitting(termdeck, agent, start_agent(termdeck, agent, permission=mode))
    assert it.reply_to("SAY: hello") == "hello"
    it.call("send", key=[key])
    it.until(lambda: sign in it.screen())
    sleep_and_wake(it)
    if agent == "opencode":  # Before it shows its messages, it would use its default model.
        assert "SAY: hello" in it.screen()
    it.until(lambda: sign in it.screen())


def test_a_wrapper_that_would_widen_the_mode_keeps_it_awake(termdeck):
    wrapper = termdeck.folder.parent / "mine"
    wrapper.write_text('#!/bin/sh\nexec claude "$@" --permission-mode acceptEdits\n')
    wrapper.chmod(0o755)
    it = Sitting(termdeck, "claude", start_agent(termdeck, "claude", str(wrapper)))
    assert it.reply_to("SAY: hello") == "hello"
    sleep_and_wake(it)
    it.until(lambda: "accept edits on" in it.screen())
    it.call("send", key=["shift+tab"])
    it.until(lambda: "plan mode on" in it.screen())
    said = termdeck.run("sleep", it.session, status=1).stderr
    assert "`--permission-mode acceptEdits`, which its wrapper adds" in said


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_job_keeps_it_awake_and_its_new_model_is_kept(termdeck, agent):
    add_mcp_server(termdeck)
    launched = {"claude": "sonnet", "codex": "gpt-6.2-sol"}[agent]
    it = Sitting(termdeck, agent, start_agent(termdeck, agent, permission="edits", model=launched))
    it.finish("RUN_BG: touch began; sleep 987", termdeck.folder / "began")
    it.call("send", key=["right"])

    def refusal():
        said = termdeck.run("sleep", it.session, status=1).stderr
        return "only just been submitted" not in said and said

    said = it.until(refusal)
    assert "background job: `sleep 987`" in said and "mock_mcp" not in said
    psutil.Process(int(said.rpartition("pid ")[2].rstrip(")\n"))).kill()
    if agent == "claude":  # The job's end starts a reply.
        it.until(lambda: it.field("unseen"))
        command(it, "/model haiku", "Switch model?")
        it.call("send", key=["enter"])
        it.until(lambda: "Set model to" in it.screen())
    else:
        command(it, "/permissions", "4. Read Only")
        it.call("send", text="4")
        it.await_state("idle")
        command(it, "/model", "1. GPT-6.3-Astra")
        it.call("send", text="1")
        it.until(lambda: "Reasoning Level" in it.screen())
        it.call("send", key=["enter"])
        it.until(lambda: "Model changed" in it.screen())
    it.await_state("idle")
    sleep_and_wake(it)
    asked = ModelLog()
    assert it.reply_to("SAY: which one") == "which one"
    assert {"claude": "haiku", "codex": "astra"}[agent] in asked.news("which one")[0]["model"]
    if agent == "codex":
        assert "read-only" in psutil.Process(it.field("pid")).cmdline()
