"""A prompt arrives as written, and counts as submitted only when there is a sign of that."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck.agents.catalogue import load_profiles
from termdeck.agents.verdict import shows_menu
from termdeck.agents.view import view_of
from termdeck.config.settings import load_settings
from termdeck.core.errors import TermdeckError
from termdeck.prompts.pasting import pastes_for
from termdeck.terminal.emulator import Terminal
from tests.harness.agents import start_agent
from tests.harness.waiting import until
from tests.prompts.conversing import QUICK, ask, install_lifelike, prompts_of

# It knows no rule: its profile has only `program`.
BARE = r"""#!/usr/bin/env python3
import os, sys, tty
tty.setraw(0)
habit, enters = sys.argv[1], 0
say = lambda text: os.write(1, text.replace("\n", "\r\n").encode())
say("\x1b[?2004h" + ("\x1b]7501;state=idle\x07" if "reports" in habit else ""))
if "menu" in habit:
    say("Pick a release\n\n❯ 1. Tonight\n  2. Monday\n")
    with open("menu-got", "wb") as file:
        file.write(os.read(0, 65536))
say("\x1b[2J\x1b[H> ")
while data := os.read(0, 65536):
    if data != b"\r":
        say(data[6:-6].decode().replace("\r", "\n  "))
    elif "new-line" in habit:
        say("\n  ")
    elif (enters := enters + 1) > 1:
        open("taken", "w").close()
        say("\x1b]7501;state=working\x07" if "reports" in habit else "\nThinking")
"""


def start_bare(termdeck, habit):
    program = termdeck.folder / "bare"
    program.write_text(BARE)
    program.chmod(0o755)
    termdeck.configure(f"{QUICK}[agents.bare]\nprogram = '{program}'")
    return termdeck.new(str(program), habit)


def submit(termdeck, session, text):
    """Returns its fate, once it has left the queue or has failed."""
    given = {"session": session, "text": text, "once": "it"}
    termdeck.call("prompt", **given)
    until(lambda: all(one["status"] != "queued" for one in termdeck.call("queue list")))
    return termdeck.call("prompt", **given)


@pytest.mark.slow
@pytest.mark.parametrize("habit", ["reports", "silent"])
def test_a_swallowed_enter_is_pressed_again(termdeck, habit):
    session = start_bare(termdeck, habit)
    # In the input box, this text looks like a menu.
    assert "was submitted" in submit(termdeck, session, "1. build\n2. test")
    assert (termdeck.folder / "taken").exists()


@pytest.mark.slow
def test_an_enter_that_only_makes_a_new_line_submits_nothing(termdeck):
    session = start_bare(termdeck, "new-line")
    with pytest.raises(TermdeckError, match="was not submitted"):
        submit(termdeck, session, "hello")


@pytest.mark.parametrize("habit", ["menu reports", "menu"])
def test_a_prompt_waits_for_a_menu_to_close(termdeck, habit):
    session = start_bare(termdeck, habit)
    termdeck.call("prompt", session=session, text="hello")
    until(lambda: termdeck.call("queue list")[0]["problem"] == "the agent shows a menu")
    assert termdeck.session(session)["state"] == "unknown"
    termdeck.call("send", session=session, text="2")
    termdeck.see(session, "> hello")
    assert (termdeck.folder / "menu-got").read_text() == "2"


@pytest.mark.parametrize(
    ("screen", "is_menu"),
    [
        ("Theme\n  1. Dark\n› 2. Light\n\nenter select · esc to cancel", True),
        ("│ ● 1. Google │\n│      Uses a browser │\n│   2. API key │\n╰────╯", True),
        ("Model\n❯ small\n  large\n\n↑/↓ to move", True),
        ("1) small\n2) large\nChoose one:", True),
        ("Steps:\n1. build\n2. test\n> ", False),
        ("> 1. build\n  2. test\nDone.\n> ", False),
        ("❯ 1. Tonight\n  2. Monday\n\n> ", False),
        ("───\n❯ Type a message\n───\n  enter to send", False),
    ],
)
def test_what_passes_for_a_menu(paths, screen, is_menu):
    terminal = Terminal(60, 20)
    terminal.feed(screen.replace("\n", "\r\n").encode())
    profile = load_profiles(load_settings(paths))["agy"]
    assert shows_menu(profile, view_of(terminal)) == is_menu


@pytest.mark.slow
def test_enter_picks_no_completion_and_a_path_is_no_command(termdeck):
    install_lifelike(termdeck)
    agent = start_agent(termdeck, "fake")
    texts = ["then ask @docs", "/tmp", "/api returns 500"]
    for text in texts:
        assert ask(termdeck, agent, text) == "Done."
    assert prompts_of(termdeck, agent) == texts


@pytest.mark.parametrize("agent", ["claude", "codex", "opencode"])
def test_the_pastes_add_up_to_the_prompt(paths, agent):
    profile = load_profiles(load_settings(paths))[agent]
    parts = st.sampled_from(["a", " ", "\n", "/", "!", "@", "\\", "/p.png", "x" * 699, "漢"])

    @given(st.lists(parts, min_size=1).map("".join))
    def check(text):
        pastes = pastes_for(profile, text, is_command=False, screen_lines=40)
        assert "".join(pastes) in (text, f" {text}", f"{text} ", f" {text} ")
        assert all(pastes) and pastes[0][0] not in "/!"

    check()
