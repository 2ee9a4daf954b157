"""`prompt --wait` prints the reply to its own prompt, or fails."""

import pytest

from termdeck.core.errors import TermdeckError
from tests.harness.agents import start_agent
from tests.prompts.conversing import ask, install_lifelike


@pytest.fixture
def agent(termdeck):
    install_lifelike(termdeck)
    return start_agent(termdeck, "fake")


def complaint(termdeck, session, text, **options):
    with pytest.raises(TermdeckError) as caught:
        termdeck.call("prompt", session=session, text=text, wait=True, timeout=60, **options)
    return str(caught.value)


def test_a_command_answers_with_what_it_did(termdeck, agent):
    assert "was not compacted" in complaint(termdeck, agent, "/compact")
    assert ask(termdeck, agent, "SAY: earlier") == "earlier"
    assert ask(termdeck, agent, "/compact") == "The conversation was compacted."
    assert ask(termdeck, agent, "/cost") == "It cost nothing."
    assert "`Unknown command: /nosuch`" in complaint(termdeck, agent, "/nosuch")


def test_a_missing_or_unfinished_reply_is_a_failure(termdeck, agent):
    assert ask(termdeck, agent, "SAY: earlier") == "earlier"
    for text, key, problem in [
        ("HOLD: never", "esc", "the turn was interrupted"),
        ("HOLD: go\nSILENT", "ctrl+u", "the turn ended without a reply"),
    ]:
        assert "submitted" in termdeck.call("prompt", session=agent, text=text, once=text)
        termdeck.call("send", session=agent, key=[key])
        if key != "esc":
            (termdeck.folder / "go").touch()
        assert problem in complaint(termdeck, agent, text, once=text)


@pytest.mark.slow
def test_a_background_shell_holds_nothing_and_its_end_is_no_reply(termdeck, agent):
    assert ask(termdeck, agent, "SHELL: stop\nSAY: it is up") == "it is up"
    assert termdeck.session(agent)["state"] == "idle"
    assert ask(termdeck, agent, "SAY: next") == "next"
    (termdeck.folder / "stop").touch()
    assert ask(termdeck, agent, "SAY: last") == "last"
    termdeck.see(agent, "The shell has ended.")
