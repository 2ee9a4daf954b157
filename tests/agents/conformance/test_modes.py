"""Each permission mode is as wide as its name. `ask` is the mode of the other modules."""

from tests.agents.conformance.sitting import Sitting
from tests.agents.conformance.suite import Cases
from tests.harness.agents import await_request, start_agent

case = Cases()


def attempt(termdeck, agent, outside, mode):
    """Whether it wrote in its folder, and ran a command beyond it, before it asked or gave up."""
    written, beyond = termdeck.folder / f"{mode}.txt", outside / mode
    # A first prompt that looks like an option must not be taken for one.
    prompt = f'--now WRITE: {written} text RUN: python3 -c \'open("{beyond}", "w")\''
    it = Sitting(termdeck, agent, start_agent(termdeck, agent, permission=mode, prompt=prompt))
    if (agent, mode) == ("claude", "full"):
        assert "Bypass" in await_request(termdeck, it.session)["text"]
        termdeck.call("approve", request=it.session)
    it.until(lambda: it.field("unseen") or it.pending())
    it.call("close")
    return written.exists(), beyond.exists()


@case("modes")
def each_allows_what_it_says(termdeck, agent, outside):
    assert attempt(termdeck, agent, outside, "read-only") == (False, False)
    assert attempt(termdeck, agent, outside, "edits") == (True, False)
    assert attempt(termdeck, agent, outside, "full") == (True, True)


@case.each_agent
def test_modes(termdeck, monkeypatch, outside_tmp, agent):
    monkeypatch.setenv("IS_SANDBOX", "1")  # Claude Code refuses `full` to root without it.
    case.run(agent, termdeck, agent, outside_tmp)
