"""With real keys."""

import os
import subprocess
import tempfile

import pytest

from tests.commands.test_worktrees import finish, worktree
from tests.plans.driver.running import numbered, states, step
from tests.plans.landing.users import ONE_STEP, commit, sign_with_ssh, signatures, tip
from tests.workspace import checkouts

pytestmark = pytest.mark.slow


def unlock(key):
    subprocess.run(["ssh-keygen", "-qp", "-P", "sesame", "-N", "", "-f", key], check=True)


@pytest.fixture
def gpg_home(monkeypatch):
    # Not under pytest's folder: the agent takes no long path for its socket.
    with tempfile.TemporaryDirectory() as home:
        monkeypatch.setenv("GNUPGHOME", home)
        make = ["gpg", "-q", "--batch", "--passphrase", "", "--quick-gen-key", "t@example.com"]
        subprocess.run([*make, "ed25519"], check=True, capture_output=True)
        yield home
        subprocess.run(["gpgconf", "--kill", "all"], check=True, env=os.environ)


def test_steps_and_their_merge_are_signed_with_gpg(repository, gpg_home):
    plans = repository
    plans.git("config", "commit.gpgSign", "true")
    plans.git("config", "user.signingKey", "t@example.com")
    run = plans.run(ONE_STEP)
    commit(plans, mine="1")
    before = tip(plans)
    plans.call("merge")
    assert signatures(plans, f"{before}..main") == "GG"
    assert tip(plans, "main^2") == run["steps"][0]["commit"]


def test_a_key_that_is_locked_at_night_signs_at_the_merge(repository):
    plans, before = repository, tip(repository)
    key = sign_with_ssh(plans, "sesame")
    plans.script(c="if [ $TRY = 2 ]; then echo c > c.txt; fi; report")
    run = plans.run(numbered(step("a"), step("b"), step("c")), attempts=1)
    assert signatures(plans, f"main..{run['branch']}") == "NN"
    assert "could not sign" in plans.refusal("merge", partial=True) and tip(plans) == before

    unlock(key)
    authors = plans.git("log", "--format=%an %ad %B", run["branch"])
    plans.call("merge", partial=True)
    assert plans.git("log", "--format=%an %ad %B") == authors
    plans.call("retry")
    assert set(states(plans.wait()).values()) == {"completed"}
    plans.call("merge")
    assert signatures(plans, f"{before}..main") == "GGG"
    assert plans.call("prune") == "1 removed, 0 kept"


def test_in_place_a_locked_key_stops_the_run_before_an_unsigned_commit(repository):
    plans, before = repository, tip(repository)
    key = sign_with_ssh(plans, "sesame")
    assert "could not sign" in plans.run(ONE_STEP, in_place=True)["reason"]
    assert tip(plans) == before
    unlock(key)
    plans.call("resume")
    assert states(plans.wait()) == {"a": "completed"} and plans.calls() == ["a"]
    assert signatures(plans, f"{before}..main") == "G"


def test_an_agents_unsigned_commits_are_signed_as_they_land(repository):
    plans, before = repository, tip(repository)
    checkouts.commit(tree := worktree(plans.termdeck, "w"), {"w.txt": "w"})
    (tree / "loose").write_text("1")
    sign_with_ssh(plans)
    finish(plans.termdeck, tree, "merge")
    assert signatures(plans, f"{before}..main") == "GG" and not tree.exists()


def test_in_the_deck_a_passphrase_is_asked_for_in_a_pane(repository):
    plans, before = repository, tip(repository)
    checkouts.commit(tree := worktree(plans.termdeck, "w"), {"w.txt": "work"})
    sign_with_ssh(plans, "sesame")
    console = plans.termdeck.attach()
    console.see("w exited")
    console.prefix("M")
    console.see("w.txt")
    console.type("m")
    console.see("Merge w into main?")
    console.type("y")
    console.see("Enter passphrase")
    console.type("sesame\r")
    console.see("merged w into main")
    assert signatures(plans, f"{before}..main") == "G" and not tree.exists()
