"""Stand-ins take the place of the desktop's programs, and note what they are given."""

import asyncio
import json
import os
import sys

import pytest

from termdeck.terminal.effects import Clipboard, Notice
from termdeck.ui.desktop import Desktop, Handover

_NOTING = """
import json, os, sys
given = [os.path.basename(sys.argv[0]), *sys.argv[1:], sys.stdin.buffer.read().decode()]
with open(os.path.dirname(sys.argv[0]) + "/calls", "a") as calls:
    print(json.dumps(given), file=calls)
"""
LOCAL = {"SSH_CONNECTION": "", "SSH_CLIENT": "", "SSH_TTY": ""}


class StandIns:
    def __init__(self, folder):
        self.folder = folder
        (folder / "calls").touch()
        self.env = {"PATH": f"{folder}:{os.environ['PATH']}", **LOCAL}

    def install(self, *names, source=_NOTING):
        for name in names:
            (self.folder / name).write_text(f"#!{sys.executable} -IS\n{source}")
            (self.folder / name).chmod(0o755)

    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls").read_text().splitlines()]


@pytest.fixture
def programs(tmp_path_factory):
    return StandIns(tmp_path_factory.mktemp("desktop"))


def sent(console, kind):
    return [one.text for one in console.effects if isinstance(one, kind)]


def test_copied_is_said_only_once_the_systems_program_has_the_text(termdeck, programs):
    programs.install("pbcopy")
    script = r"printf 'é漢 line'; read x; printf '\033]52;c;aGk=\007'; cat"
    termdeck.new("sh", "-c", script)
    console = termdeck.attach(env=programs.env)
    console.see("line")
    console.prefix("[", "y")
    console.see("copied 7 characters")
    console.press("enter")
    console.until(lambda: programs.calls() == [["pbcopy", "é漢 line"], ["pbcopy", "hi"]])
    assert sent(console, Clipboard) == []

    programs.install("pbcopy", source="raise SystemExit('no pasteboard')")
    console.prefix("[", "k", "y")
    console.see("pbcopy failed (no pasteboard); asked your terminal to copy 7 characters")
    assert sent(console, Clipboard) == ["é漢 line"]


@pytest.mark.parametrize(
    ("env", "broken", "used"),
    [
        ({"WAYLAND_DISPLAY": "stand-in", "DISPLAY": "stand-in"}, (), ["wl-copy"]),
        ({"DISPLAY": "stand-in"}, (), ["xclip"]),
        ({"DISPLAY": "stand-in"}, ("xclip",), ["xsel"]),
        ({"DISPLAY": "stand-in", "SSH_TTY": "/dev/pts/1"}, (), []),
        ({}, (), []),
    ],
)
def test_the_clipboard_is_that_of_the_desktop_where_the_client_is(programs, env, broken, used):
    programs.install("wl-copy", "xclip", "xsel")
    programs.install(*broken, source="raise SystemExit(1)")
    written = []
    desktop = Desktop({"PATH": str(programs.folder), **env}, written.append)
    assert asyncio.run(desktop.copy("hi")) == Handover(taken=bool(used))
    assert [call[0] for call in programs.calls()] == used
    assert written == ([] if used else [b"\x1b]52;c;aGk=\x07"])


def test_a_flood_of_copies_starts_few_programs_and_the_last_one_stays(programs):
    programs.install("pbcopy")

    async def flood():
        desktop = Desktop(programs.env, print)
        await asyncio.gather(*(desktop.copy(str(number)) for number in range(50)))

    asyncio.run(flood())
    assert programs.calls() == [["pbcopy", "0"], ["pbcopy", "49"]]


def test_a_notice_is_shown_once_on_this_desktop_and_goes_to_a_remote_terminal(termdeck, programs):
    programs.install("osascript")
    termdeck.new()
    remote = termdeck.attach(env=programs.env | {"SSH_TTY": "/dev/pts/1"})
    here = [termdeck.attach(env=programs.env) for _ in range(2)]
    termdeck.call("notify test")
    remote.until(lambda: sent(remote, Notice) and programs.calls())
    for console in here:
        console.prefix("d")
        assert (console.exit_status(), sent(console, Notice)) == (0, [])
    assert [call[0] for call in programs.calls()] == ["osascript"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("osascript", ["termdeck: -e", '" & <b>\\n']),
        ("notify-send", ["--", "-e", '" &amp; &lt;b&gt;\\\\n']),
    ],
)
def test_a_notices_words_are_never_read_as_options_script_or_markup(programs, name, words):
    programs.install(name)
    desktop = Desktop({"PATH": str(programs.folder), "DISPLAY": "stand-in"}, print)
    assert asyncio.run(desktop.notify("-e", '" & <b>\\n', shown_here=False)).taken
    assert programs.calls()[0][-len(words) - 1 : -1] == words
