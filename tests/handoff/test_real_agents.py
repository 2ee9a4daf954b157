"""The mock follows the script in a brief too, so `LIMIT_ON` stops only the first agent."""

import subprocess

import pytest

from tests.harness.agents import ModelLog, made, prepare_real, signals_of, start_agent, type_agent
from tests.harness.waiting import until

pytestmark = pytest.mark.agents


def test_codex_meets_a_limit_in_mid_task_and_claude_finishes_unattended(termdeck):
    prepare_real(termdeck)
    task = "Write both files.\nWRITE: one.txt 1\nPAUSE: 3\nLIMIT_ON: codex 7200\nWRITE: two.txt 2"
    codex = start_agent(termdeck, "codex", permission="edits", fallback_agent="claude")
    model = ModelLog()
    termdeck.call("prompt", session=codex, text=task)
    termdeck.call("prompt", session=codex, text="WRITE: three.txt 3")

    made(termdeck, "two.txt")
    made(termdeck, "three.txt")

    first, claude = termdeck.call("ls")
    assert (first["state"], claude["agent"], claude["handed_from"]) == ("exited", "claude", codex)
    assert [one["text"][:11] for one in signals_of(termdeck, codex)] == ["usage limit"]
    assert "accept edits on" in termdeck.screen(claude["id"])
    assert "- one.txt" in str(model.news("which met a usage limit")[-1])
    assert termdeck.call("transcript show", transcript=codex)["handed_to"] == claude["conversation"]
    (copy,) = termdeck.folder.glob(".termdeck-handoff-*/transcript.md")
    read = f'CALL: Read {{"file_path": "{copy}"}}'
    termdeck.call("prompt", session=claude["id"], text=read, wait=True, timeout=60)
    assert until(lambda: model.news(f"Conversation: {first['conversation']}"))


def test_from_an_agent_in_a_shell_that_retries_to_one_that_reads_no_ignored_file(termdeck):
    subprocess.run(["git", "init", "-q"], cwd=termdeck.folder, check=True)
    shell = type_agent(termdeck, "opencode")
    termdeck.call("prompt", session=shell, text="Count the zebras.\nLIMIT_ON: opencode 7200")
    until(lambda: termdeck.session(shell)["at_reset"] == "itself")

    gemini = termdeck.call("handoff", session=shell, agent="gemini")

    until(lambda: termdeck.session(shell)["agent"] == "shell")
    termdeck.call("send", session=shell, text="echo status: $(git status -s) ends", enter=True)
    termdeck.see(shell, "status: ends")
    (copy,) = termdeck.folder.glob(".termdeck-handoff-*/transcript.md")
    model, read = ModelLog(), f'CALL: read_file {{"file_path": "{copy}"}}'
    termdeck.call("prompt", session=gemini, text=read, wait=True, timeout=90)
    assert until(lambda: model.news("Agent: opencode"))
