"""The real Claude Code goes on with a conversation in another folder."""

from pathlib import Path

import pytest

from tests.harness.agents import await_request, start_agent
from tests.harness.waiting import until
from tests.prompts.conversing import ask
from tests.workspace.checkouts import repository

pytestmark = [pytest.mark.agents, pytest.mark.timeout(200)]


def test_a_fork_works_in_its_worktree(termdeck):
    repository(termdeck.folder)
    session = start_agent(termdeck, "claude")
    ask(termdeck, session, "SAY: shared past")
    copy = termdeck.call("fork", session=session, worktree=True)
    termdeck.see(copy, "shared past")
    termdeck.call("prompt", session=copy, text="RUN: touch proof")
    await_request(termdeck, copy)
    termdeck.call("approve", request=copy)
    proofs = [Path(termdeck.session(copy)["cwd"], "proof"), termdeck.folder / "proof"]
    until(lambda: any(proof.exists() for proof in proofs), lambda: termdeck.screen(copy))
    assert not (termdeck.folder / "proof").exists()
