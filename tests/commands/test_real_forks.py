"""The real Claude Code goes on with a conversation in another folder."""

from pathlib import Path

import pytest

from tests.harness.agents import await_request, start_agent
from tests.harness.waiting import until
from tests.prompts.conversing import ask
from tests.workspace.checkouts import repository

pytestmark = pytest.mark.agents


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


@pytest.mark.parametrize("parent_has_exited", [False, True])
def test_a_fork_does_not_count_its_parents_tokens(termdeck, parent_has_exited):
    def leave(session):
        termdeck.call("send", session=session, text="/exit", enter=True)
        termdeck.await_state(session, "exited")

    session = start_agent(termdeck, "claude")
    ask(termdeck, session, "SAY: one")
    ask(termdeck, session, "SAY: two")
    if parent_has_exited:  # Only then has it logged a total, which the fork takes over.
        leave(session)
        termdeck.call("resume", session=session)
        termdeck.await_state(session, "idle")
    copy = termdeck.call("fork", session=session)
    termdeck.await_state(copy, "idle")
    ask(termdeck, copy, "SAY: three")
    leave(copy)
    parent, fork = termdeck.json("usage")["sessions"]
    assert parent["tokens"] == 2 * fork["tokens"] > 0
