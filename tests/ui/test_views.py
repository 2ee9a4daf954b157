import re

import pytest

from termdeck.config.keymap import default_modes
from termdeck.ui.feature import all_features
from termdeck.ui.visits.rule import actions_of
from tests.harness.agents import await_request, install_fake, start_agent, submit


def test_every_deck_key_has_its_action():
    modes = default_modes()
    bound = {
        b.action for name in ("deck", "empty", "ended", "guarded") for b in modes[name].bindings
    }
    assert bound == set(actions_of(all_features()))


@pytest.mark.slow
def test_the_dialog_starts_an_agent_with_every_choice(termdeck):
    install_fake(termdeck)
    for name in ("service-api", "service-web"):
        (termdeck.folder / name).mkdir()
    console = termdeck.attach()
    console.see("No sessions yet")
    console.type("N")
    console.see("New session")
    console.type("SAY: first")
    console.press("alt+enter")
    console.type("SAY: second\tfak\t\t/x\r")
    console.see("there is no folder")
    console.press("backspace")
    console.type("se\t")
    console.see("service-api/  service-web/")
    console.type("w\t")
    console.see("service-web/")
    console.type("\tsmall\task\tparser\r")
    console.see("┏ parser", "second")
    console.prefix("N")
    console.see("New session", "What should it do?")
    console.type("a long thought")
    console.prefix("a")
    console.see("Inbox")
    console.prefix("N")
    console.see("a long thought")
    assert termdeck.session("parser")["cwd"] == str(termdeck.folder / "service-web")


@pytest.mark.slow
def test_the_palette_finds_actions_sessions_and_commands(termdeck):
    termdeck.new(name="alpha")
    termdeck.new(name="omega", tab=True)
    console = termdeck.attach()
    console.prefix(":")
    console.type("go alpha\r")
    console.see("┏ alpha")
    console.prefix(":")
    console.type("zm pane\r")
    console.see("zoomed")
    console.prefix(":")
    console.type("tab list\r")
    console.see("NUMBER")
    console.press("esc")
    console.prefix(":")
    console.type("config get\r")
    console.see("Print one setting")
    console.type("sidebar.hide_below\r")
    console.see("config get: 76")
    console.prefix(":")
    console.type("server restart\r")
    console.see("Run `server restart`?")
    console.press("enter")
    console.lose("server restart")
    (termdeck.folder / "steps.md").write_text("- [ ] Water the plants\n")
    console.prefix(":")
    console.type("plan check\rsteps.md\r")
    console.see("Water the plants")
    console.prefix("E")
    console.see("Explain alpha", "reason")
    console.type("/source\ry")
    console.see("to copy")
    console.type("/no such thing\r")
    console.see("not found on this page")


def test_a_reload_rebinds_keys_and_a_wrong_one_changes_nothing(termdeck):
    termdeck.new()
    console = termdeck.attach(env={"COLORTERM": "truecolor"})
    console.see("^Space")
    termdeck.configure('theme = "paper"\n[keys]\nprefix = "ctrl+a"\n[keys.deck]\nhelp = "f1"')
    console.prefix("R")
    console.see("^A  F1 help")
    console.until(lambda: b"48;2;251;250;246" in console.output)
    termdeck.configure('theme = "midnight"\n[keys.deck]\nhlep = "?"')
    console.press("ctrl+a", "R")
    console.see("keys.deck.hlep", "`help`")
    console.press("ctrl+a", "f1")
    console.see("The prefix is ^A", "Start an agent")


def test_no_color_means_no_colour(termdeck):
    termdeck.configure('theme = "midnight"')
    termdeck.new("sh", "-c", r"printf '\033[1;31mred\033[m'; read x")
    console = termdeck.attach(env={"NO_COLOR": "1"})
    console.see("red", "SESSIONS")
    codes = {
        code for sgr in re.findall(rb"\x1b\[([\d;]*)m", console.output) for code in sgr.split(b";")
    }
    assert codes <= {b"", b"0", b"1", b"2", b"3", b"4", b"7"}


def test_the_sidebar_hides_and_gives_way(termdeck):
    termdeck.new(name="one")
    termdeck.new(name="two", tab=True)
    console = termdeck.attach()
    console.see("SESSIONS", "SIGNALS", "TRANSCRIPTS", "CHECKPOINTS")
    console.prefix("b")
    console.lose("SESSIONS")
    console.prefix("b")
    console.see("SESSIONS")
    console.resize(60, 20)
    console.until(lambda: termdeck.session("two")["size"] == [58, 16])
    console.prefix("s")
    console.see("SESSIONS")
    console.press("up", "enter")
    console.see("┏ one")
    console.lose("SESSIONS")


@pytest.mark.slow
def test_every_view_survives_every_size(termdeck):
    install_fake(termdeck)
    termdeck.new("sh", "-c", r"printf '\033]2;漢字漢字\007'; yes 漢字🚀 | head -99; read x")
    agent = start_agent(termdeck, "fake", name="代理", split="right")
    submit(termdeck, agent, "RUN: echo 漢字")
    await_request(termdeck, agent)
    console = termdeck.attach()
    console.see("echo 漢字")
    for size in ((1, 1), (2, 2), (3, 7), (7, 3), (11, 6), (30, 8), (200, 1), (1, 60)):
        console.resize_deck(*size)
        for key in "?N:s[$maiQUqtu/P":
            console.prefix(key, "down", "漢")
            console.mouse(0, 0, button=65)  # A wheel, then a press: that draws what is open.
            console.mouse(0, 0, button=1)
            console.press("esc")
    console.resize(120, 36)
    console.prefix("c")
    console.type("echo $((6 * 7))\r")
    console.see("42")


def test_the_keys_of_the_view_in_front_come_first(termdeck):
    termdeck.new("cat", name="job")
    console = termdeck.attach(size=(80, 24))
    console.prefix("y")
    console.see("y does nothing after the prefix")
    console.prefix()
    console.see("After the prefix", "d detach")
    console.press("[")
    console.see("F1 keys")
    console.press("f1")
    console.see("In copy mode", "To the oldest line")
    console.type("G")
    console.see("Redraw the screen")
    console.type("/x\r")
    console.see("[keys.deck]", "Close this pane", "[keys.ended]")
    console.type("qqq")
    console.prefix("N")
    console.see("New session")
    console.press("f1")
    console.see("In a dialog", "In a text field")
    console.press("esc")
    console.see("New session")


def test_the_sidebar_follows_the_focus_among_many_sessions(termdeck):
    for number in range(1, 19):
        termdeck.new("cat", name=f"job{number:02}", tab=True)
    console = termdeck.attach(size=(80, 24))
    console.until(lambda: any(row.startswith(" ▌") and "job18" in row[:26] for row in console.rows))
    console.see("‹1")
    console.prefix("s", "/")
    console.type("job02\r")
    console.until(lambda: any(row.startswith(" ▌") and "job02" in row[:26] for row in console.rows))
    console.see("┏ job02")


def test_the_keys_are_grouped_after_the_prefix_with_the_user_s_own(termdeck):
    termdeck.configure(
        '[keys.direct]\nzoom = "alt+z"\n[commands.lazygit]\nrun = "true"\nkey = "G"\n'
    )
    termdeck.new("cat")
    console = termdeck.attach(size=(80, 24))
    console.prefix()
    for group, entry in {"GIT AND FILES": "B worktrees", "YOUR COMMANDS": "G lazygit"}.items():
        (x, y), (column, line) = console.find(group), console.find(entry)
        assert (column, line > y) == (x, True)
    console.see("g git", "←→↑↓ focus", "1…9 go to")
    console.type(":zoom")
    console.see("Alt+z")
    console.press("ctrl+c")
    console.prefix("?")
    console.see("With no prefix", "Alt+z")
