"""A real agent's life on another machine, by the deck's keys alone."""

import json
import os

import pytest

from tests.harness.agents import prepare_real
from tests.harness.waiting import until

pytestmark = pytest.mark.agents


def by_palette(console, words, entry):
    console.prefix(":")
    console.type(words)
    console.see(entry)
    console.press("enter")


def test_it_is_metered_put_to_sleep_forked_ended_and_handed_over(
    termdeck, new_machine, monkeypatch
):
    # Claude Code tells its windows only to a subscriber. The mock takes any token.
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "dummy-token-for-the-mock-model")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    lab = new_machine("lab", delay=0.05)
    lab.env = {**os.environ, **{key: one for key, one in lab.env.items() if key.startswith("XDG")}}
    (lab.cable / "env.json").write_text(json.dumps(lab.env))
    with lab.logged_in():
        prepare_real(lab)
    far = lab.new(agent="claude", name="far")
    lab.add_to(termdeck).await_state(far, "idle")
    console = termdeck.attach(size=(180, 45))
    console.see("lab/far")
    console.type("WINDOW: 62 SAY: heron-$one")
    console.see("heron-$one")
    console.press("enter")
    console.see("lab/claude 62%")
    console.prefix("U")
    console.see("USAGE WINDOWS", "BY PROJECT", "lab/train", " today")
    assert "lab/lab" not in console.text
    console.press("esc")
    console.lose("BY PROJECT")

    lab.await_state(far, "idle")
    console.prefix("Z")
    console.see("asleep")
    console.type("vole")
    console.see("vole")
    console.press("ctrl+u")
    console.prefix("E")
    console.see("Explain lab/far")
    console.press("esc")
    console.lose("Explain lab/far")

    pid = lab.session(far)["pid"]
    by_palette(console, "kill stop", "End this pane's program")
    console.see("Enter resume")
    console.press("enter")
    until(lambda: lab.session(far)["pid"] not in (None, pid))
    lab.await_state(far, "idle")
    console.see("○ idle")
    pid = lab.session(far)["pid"]
    by_palette(console, "restart", "Restart this session")
    until(lambda: lab.session(far)["pid"] not in (None, pid), lambda: console.text)
    lab.await_state(far, "idle")

    console.prefix("F")
    until(lambda: len(termdeck.call("ls")) == 2 and termdeck.focused() != "far")
    fork = termdeck.focused()
    lab.await_state(fork, "idle")
    console.prefix("$")
    console.type("\x15twin\r")
    console.see("lab/twin")
    console.type("USAGE_LIMIT: 7200")
    console.see("USAGE_LIMIT: 7200")
    console.press("enter")
    console.see("1 limited", "hand over")
    console.prefix("A")
    console.see("lab: twin")
    console.prefix("X")
    console.see("Hand over", "Brief")
    console.press("enter")
    until(
        lambda: len(termdeck.call("ls")) == 3 and termdeck.focused() != "twin", lambda: console.text
    )
