import json
import os
import shutil
from pathlib import Path

import pytest

from tests.harness.agents import RESTARTED_AGENTS, prepare_real, start_agent
from tests.harness.waiting import until
from tests.prompts.conversing import ask

pytestmark = pytest.mark.agents


@pytest.mark.parametrize("agent", RESTARTED_AGENTS)
def test_a_conversation_that_has_no_session_goes_on(termdeck, paths, agent):
    first = start_agent(termdeck, agent, prompt="SAY: Remember **this**.")
    conversation = until(lambda: termdeck.session(first)["conversation"])
    until(
        lambda: "● Remember this." in termdeck.run("transcript", "show", first, status=None).stdout
    )
    termdeck.run("server", "stop", "--kill")
    for file in paths.data.glob(f"{paths.database.name}*"):
        file.unlink()

    for command in ("fork", "resume"):
        session = termdeck.call(f"transcript {command}", transcript=conversation)
        termdeck.see(session, "Remember this.")
    assert termdeck.session(session)["conversation"] == conversation


def served():
    log = Path(os.environ["MOCK_MODEL_LOG"])
    return len(log.read_text().splitlines()) if log.exists() else 0


@pytest.mark.parametrize("agent", RESTARTED_AGENTS)
def test_a_wrapped_agents_subagent_is_found_counted_and_resumed(termdeck, tmp_path, agent):
    prepare_real(termdeck)
    account = tmp_path / "account"
    account.mkdir()
    for file in (".claude.json", ".codex/config.toml"):
        shutil.copy(Path.home() / file, account)
    wrapper = tmp_path / "wrapper"
    # With no `exec`, the agent is the wrapper's child.
    wrapper.write_text(
        f"#!/bin/sh\nexport CLAUDE_CONFIG_DIR={account} CODEX_HOME={account} "
        f'OPENCODE_DB={account}/own.db\n{agent} "$@"\nexit\n'
    )
    wrapper.chmod(0o755)
    termdeck.configure(f'[agents.{agent}]\nprogram = "{wrapper}"')
    before, session = served(), start_agent(termdeck, agent)
    assert ask(termdeck, session, "SUBAGENT: say: quokka seen SAY: over") == "over"

    def tokens():
        return termdeck.call("usage")["total"]["tokens"]

    # No log has the request that names the conversation, until Claude Code exits.
    until(lambda: tokens() == (served() - before - 1) * 1280, tokens)
    conversation = termdeck.session(session)["conversation"]
    termdeck.run("server", "stop", "--kill")
    exported = json.loads(termdeck.run("transcript", "export", session, "--format", "json").stdout)
    [work] = (entry["entries"] for entry in exported["entries"] if "entries" in entry)
    assert work[-1]["text"] == "quokka seen"
    termdeck.call("resume", session=session)
    termdeck.await_state(session, "idle")
    assert ask(termdeck, session, "SAY: again") == "again"
    assert termdeck.session(session)["conversation"] == conversation
