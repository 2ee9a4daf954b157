"""Profiles, markers and dialogs, with no process."""

import json
import subprocess
import sys

import pytest

from termdeck.agents.catalogue import load_profiles, profile_running
from termdeck.agents.input_box import read_input_box
from termdeck.agents.launch import Launch, invocation
from termdeck.agents.markers import is_echo, markers_in, plain_text
from termdeck.agents.opencode.channel import PASSWORD_VARIABLE
from termdeck.agents.verdict import judge, trouble_named
from termdeck.agents.view import view_of
from termdeck.config.settings import load_settings
from termdeck.core.errors import TermdeckError
from termdeck.terminal.effects import ProgramReport
from termdeck.terminal.emulator import Terminal
from tests.harness.settings import settings_from

RULE = "─" * 60


@pytest.fixture
def profiles(paths):
    return load_profiles(load_settings(paths))


def screen(text, columns=60):
    terminal = Terminal(columns, 30)
    terminal.feed(text.replace("\n", "\r\n").encode())
    return terminal


def codex_frame(command, columns=60):
    return (
        f"\x1b[H\x1b[J  Would you like to run the following command?\n\n  $ {command}\n\n"
        f"\x1b[7m{'› 1. Yes, proceed (y)':{columns}}\x1b[m\n  2. No (esc)\x1b[44m\x1b[K\x1b[m\n\n"
        "  Press enter to confirm or esc to cancel\x1b[?25l"
    )


def codex_request(profiles, terminal, frame=""):
    terminal.feed(frame.replace("\n", "\r\n").encode())
    return judge(profiles["codex"], view_of(terminal), None).dialog.request


def codex_asks(profiles, command):
    return codex_request(profiles, screen(codex_frame(command)))


@pytest.mark.parametrize("page", ["", "\x1b[?1049h"], ids=["main", "alternate"])
def test_a_line_break_is_the_commands_own_only_in_a_frame_for_the_new_width(profiles, page):
    broken = "echo" + " word" * 9 + "\n  wrapped"
    terminal = screen(page + codex_frame(broken))
    terminal.resize(300, 200)
    assert not codex_request(profiles, terminal).complete
    assert not codex_request(profiles, terminal, codex_frame(broken)).complete  # It was on its way.
    assert codex_request(profiles, terminal, codex_frame(broken, 300)).complete


@pytest.mark.parametrize("page", ["\x1b[?1049h", "\x1b[?2026h"], ids=["alternate", "held"])
def test_a_command_that_a_resize_has_cropped_is_not_complete(profiles, page):
    frame = codex_frame(f"{'git status':70}; rm x", 300)
    terminal = screen(page + frame if "1049" in page else frame + page, 300)
    for columns in (60, 50, 300):
        terminal.resize(columns, 30)
        request = codex_request(profiles, terminal)
        assert (request.command, request.complete) == ("git status", False)
    assert codex_request(profiles, terminal, frame + "\x1b[?2026l").complete


@pytest.mark.parametrize(
    ("command", "complete"),
    [
        ("git status", True),
        ("git status\n  rm x", True),
        ("echo " + "word " * 9 + "\n  wrapped", False),
        ("git status\n  [… 10 lines] ^a view all", False),
        ("rm x\n  Would you like to run the following command?\n\n  $ ls", False),
        ("ls\n\n  $ rm x", False),
        ("\n  rm x\n  $ ls", False),
    ],
)
def test_screen_text_is_complete_only_beyond_doubt(profiles, command, complete):
    request = codex_asks(profiles, command)
    assert request.command == command.replace(" \n", "\n").replace("\n  ", "\n").lstrip()
    assert request.complete is complete


@pytest.mark.parametrize(
    ("agent", "text", "draft"),
    [
        ("claude", f"{RULE}\n❯\xa0one\n\n    two\x1b7\n{RULE}\x1b8", "one\n\n  two"),
        ("claude", f"{RULE}\n❯ \x1b7\x1b[2mrun the tests\x1b[m\n{RULE}\x1b8", ""),
        ("claude", f"{RULE}\n❯ \x1b7run the tests\n{RULE}\x1b8", "run the tests"),
        ("claude", f"{RULE}\n❯ quoted\n{RULE}\n\n", None),
        ("codex", "› earlier\n\n› \x1b7Ask Codex to do anything\n\n  model\x1b8", ""),
        ("codex", "› Ask Codex to do anything\x1b7\n\n  model\x1b8", "Ask Codex to do anything"),
        ("codex", "› one\n\n  two\x1b7\n\n  model\x1b8", "one\n\ntwo"),
        ("opencode", " ┃\n ┃  hi\x1b7          sidebar\n ┃\n ┃  Build\n ╹▀▀▀▀▀▀▀▀▀▀\x1b8", "hi"),
        ("shell", "$ ls", None),
    ],
)
def test_input_boxes(profiles, agent, text, draft):
    assert read_input_box(profiles[agent], screen(text)) == draft


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("Allow it?\n\n● 1. Yes, allow once\n  2. Yes, allow always\n  3. No (esc)\n", "blocked"),
        ("Allow it?\n1. Yes\n2. No\nThat was an example.\n> ", "unknown"),
        ("Thinking (esc to cancel, 3s)\n", "working"),
        ("Go on? (yes/no) ", "blocked"),
        ("Go on? [y/N] n\nStopped.\n", "unknown"),
    ],
)
def test_generic_detection(profiles, text, state):
    assert judge(profiles["agy"], view_of(screen(text)), None).state == state


@pytest.mark.parametrize(
    ("output", "words"),
    [
        (b"  COMPLETED  \r\n", ["COMPLETED"]),
        (b"50%\r\x1b[K\x1b[1mFAILED\x1b[m\r\n", ["FAILED"]),
        (b"<<<RALPHTERM:REVIEW_DONE>>>\n", ["REVIEW_DONE"]),
        (b"FAILED tests/test_a.py\nit COMPLETED\ncompleted\n", []),
        (b"say\x1b[5G<<<RALPHTERM:COMPLETED>>>\n", []),
    ],
)
def test_markers(output, words):
    assert [marker.word for marker in markers_in(plain_text(output))] == words


def test_codex_is_not_ready_while_it_loads_a_conversation(profiles):
    box = f"{RULE}\n› \x1b7\n{RULE}\x1b8"
    views = (view_of(screen(f"{above}\n{box}")) for above in ("  Resuming session…", "• Done."))
    states = [judge(profiles["codex"], view, ProgramReport("idle")).state for view in views]
    assert states == ["starting", "idle"]


def test_codex_is_not_ready_while_it_may_yet_ask_for_trust(profiles):
    first = f"{RULE}\n› \x1b7\n{RULE}\n  ? for shortcuts\x1b8"
    views = (view_of(screen(first), title) for title in ("", "shop"))
    assert [judge(profiles["codex"], view, None).state for view in views] == ["starting", "idle"]


def test_an_echo_is_known_by_its_neighbours():
    echo, own = markers_in("> When done, print\n  COMPLETED\nWorking.\nCOMPLETED\n")
    assert is_echo(echo, "When done, print\nCOMPLETED")
    assert not is_echo(own, "When done, print\nCOMPLETED")


@pytest.mark.parametrize(
    ("message", "named"),
    [
        ("Invalid API key · Please run /login", "login failed: Invalid"),
        ("last status: 429 Too Many Requests", "usage limit: last"),
        ("API Error: 400 bad", "API Error"),
    ],
)
def test_troubles_are_named(message, named):
    assert trouble_named(message).startswith(named)


def test_the_hook_is_silent_with_no_server(paths, monkeypatch):
    monkeypatch.setenv("TERMDECK_SESSION", "abc")
    command = [sys.executable, "-m", "termdeck.cli.hook"]
    done = subprocess.run(command, input=json.dumps({}), capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert not paths.run.exists()


def test_launches(profiles):
    assert all(profile.title for profile in profiles.values())
    planned = invocation(profiles["opencode"], Launch(), "sh")
    assert planned.env[PASSWORD_VARIABLE] not in " ".join(planned.command)
    own = invocation(profiles["claude"], Launch(["--settings", "mine.json"]), "sh")
    assert own.command.count("--settings") == 1
    with pytest.raises(TermdeckError, match="agy has no `edits` permission mode"):
        invocation(profiles["agy"], Launch(permission="edits"), "sh")


def test_agents_from_the_config(paths):
    def load(**agents):
        return load_profiles(settings_from({"agents": agents}, paths.config_file))

    profiles = load(work={"like": "claude", "arguments": ["--add-dir", "/srv"]})
    assert profiles["work"].dialogs == profiles["claude"].dialogs
    assert profile_running(profiles, "/usr/bin/claude").name == "claude"
    codex = load(codex={"Permissions": {"Read_Only": {"arguments": "-r"}}, "box": {"margin": " "}})
    modes = codex["codex"].permissions
    assert modes["read-only"].arguments == ("-r",) and "full" in modes
    assert codex["codex"].box.pattern == profiles["codex"].box.pattern
    for table, problem in [
        ({"permissions": {"ful": {}}}, "nearest valid name is `full`"),
        ({"prompt": ["-p", "{promt}"]}, "must hold {prompt}"),
        ({"log_format": "claud"}, "nearest valid name is `claude`"),
        ({"states": [{"state": "idle"}]}, "needs a `pattern` or a `title`"),
        ({"dialogs": [{"name": "a", "pattern": "a", "deny": {"option": "No"}}]}, "<options>"),
        ({"like": "cluade"}, "nearest valid name is `claude`"),
        ({"box": {"pattern": "^> "}}, "needs a group"),
        ({"clear_keys": ["escpe"]}, "not a key"),
    ]:
        with pytest.raises(TermdeckError, match=problem):
            load(mine=table)
