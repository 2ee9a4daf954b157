"""Screens, markers and hook payloads that nobody wrote by hand."""

import json
import textwrap
from dataclasses import asdict
from functools import cache
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from termdeck.agents.catalogue import load_profiles
from termdeck.agents.channel import read_hook
from termdeck.agents.markers import KINDS, markers_in, may_hold_marker, plain_text
from termdeck.agents.opencode.requests import permission_request
from termdeck.agents.ralph.channel import hook_payload
from termdeck.agents.verdict import judge
from termdeck.agents.view import view_of
from termdeck.config.policy import rules
from termdeck.config.sections.policy import Rule
from termdeck.core.answer import Answer
from termdeck.terminal.emulator import Terminal
from termdeck.watch.marker_signals import markers_among
from tests.harness.settings import settings_from

pytestmark = pytest.mark.fuzz

COLUMNS = 70
RULE, DASHES = "─" * COLUMNS, "╌" * COLUMNS
DIALOGS = {
    "claude": (
        f"{RULE}\n Bash command\n Run it\n{DASHES}\n@\n{DASHES}\n Do you want to proceed?\n"
        " ❯ 1. Yes\n   2. No\n\n tab to amend · esc to cancel"
    ),
    "codex": (
        "  Would you like to run the following command?\n\n@\n\n"
        "› 1. Yes, proceed (y)\n  2. No (esc)\n\n  Press enter to confirm or esc to cancel"
    ),
    "opencode": (
        "  ┃  △ Permission required\n  ┃    # Shell command\n  ┃\n@\n  ┃\n"
        "  ┃   Allow once   Allow always   Reject\n  ┃"
    ),
}
MARGINS = {"claude": (" ", " "), "codex": ("  $ ", "  "), "opencode": ("  ┃  $ ", "  ┃  ")}
BOXES = {
    "claude": f"{RULE}\n❯ \x1b7\n{RULE}\x1b8",
    "codex": "› \x1b7Ask Codex to do anything\n\n  model\x1b8",
    "opencode": f"  ┃\n  ┃  \x1b7\n  ┃\n  ┃  Build\n  ╹{'▀' * 66}\x1b8",
}
FORGED = [line.strip()[:50] for text in DIALOGS.values() for line in text.split("\n")]
LINES = st.one_of(
    st.sampled_from([*FORGED, "$ ls", "│ ls", "┃ ls", "Go on? [y/N]", "echo" + " word" * 20]),
    st.text("ab $#", max_size=5),
)


@cache
def profiles():
    return load_profiles(settings_from({}, Path("config.toml")))


def judged(agent, text):
    terminal = Terminal(COLUMNS, 40)
    terminal.feed(text.replace("\n", "\r\n").encode())
    return judge(profiles()[agent], view_of(terminal), None)


def drawn(lines, first, later):
    rows = [row for line in lines for row in textwrap.wrap(line, COLUMNS - 8) or [""]]
    return first + f"\n{later}".join(rows)


@given(st.sampled_from(sorted(DIALOGS)), st.lists(LINES, min_size=1, max_size=6))
def test_a_command_that_is_read_as_complete_is_the_command(agent, lines):
    """Whatever parts of a dialog it imitates."""
    screen = DIALOGS[agent].replace("@", drawn(lines, *MARGINS[agent]))
    dialog = judged(agent, f"{screen}\x1b[?25l").dialog
    if dialog and dialog.request.complete and not lines[0].startswith("│"):
        read = dialog.request.command.replace("│ ", "").split("\n")
        assert [x.strip() for x in read if x.strip()] == [
            x.replace("│ ", "").strip() for x in lines if x.strip()
        ]


@given(st.sampled_from(sorted(DIALOGS)), st.lists(LINES, max_size=3), st.lists(LINES, max_size=3))
def test_a_reply_that_quotes_a_dialog_asks_nothing(agent, before, after):
    quoted = [*before, *DIALOGS[agent].replace("@", "$ ls").split("\n"), *after]
    verdict = judged(agent, f"{drawn(quoted, '     ', '     ')}\n\n{BOXES[agent]}")
    assert (verdict.state, verdict.dialog) == ("idle", None)


WORDS = st.sampled_from(sorted(KINDS))
DRESSES = [
    "{}",
    "  {} ",
    "\x1b[1m{}\x1b[m",
    "● {}",
    "**{}**",
    "<<<RALPHTERM:{}>>>",
    "50%\r\x1b[K{}",
]
DISGUISES = [
    "{} tests/a.py",
    "it {}",
    "{}.",
    "x{}",
    "é" * 600 + "{}",
    "a\x1b[9G{}",
    "{}" + " a" * 600,
]


@example([("{}", "FAILED"), (DISGUISES[4], "FAILED")], "\x1b[5;1H", [222, 300])
@given(
    st.lists(st.tuples(st.sampled_from(DRESSES + DISGUISES), WORDS), max_size=8),
    st.sampled_from(["\r\n", "\n", "\x1b[5;1H"]),
    st.lists(st.integers(0, 300), max_size=10),
)
def test_each_marker_is_found_once_however_the_output_is_cut(lines, end, sizes):
    output = "".join(form.format(word) + end for form, word in lines).encode()
    expected = [word for form, word in lines if form in DRESSES]
    assert [marker.word for marker in markers_in(plain_text(output))] == expected
    assert may_hold_marker(output) or not expected
    pieces = []
    for size in sizes:
        pieces, output = [*pieces, output[:size]], output[size:]
    assert [marker.word for marker in markers_among([*pieces, output], b"")[0]] == expected


TEXTS = st.sampled_from(
    ["", "ls", "ls a", "rm a", "src/a", "/a", "~a\0", "\ud800", "\x1b[2J", "bash"]
)
NAMES = st.sampled_from(
    [
        *("command", "description", "file_path", "path", "content", "old_string", "edits", "id"),
        *("questions", "question", "options", "label", "filepath", "sandbox", "text", "paths"),
    ]
)
VALUES = st.recursive(
    TEXTS | st.none() | st.booleans() | st.integers(0, 9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=5,
)
ARGUMENTS = st.dictionaries(NAMES, TEXTS | VALUES, max_size=3)
ALLOWED = [Rule("allow", command=("ls *",)), Rule("allow", path=("src/",))]


@given(st.sampled_from(["Bash", "Write", "AskUserQuestion", "mcp__a__b", ""]), ARGUMENTS, ARGUMENTS)
def test_no_payload_gets_more_allowed_than_the_rules_name(tool, usual, more):
    arguments = {"Bash": {"command": "ls"}, "Write": {"file_path": "src/a"}}.get(tool, usual) | more
    payload = {"tool_name": tool, "tool_input": arguments}
    call = read_hook(payload, {})
    requests = call.requests if call else []
    for one in requests:
        facts = one.tool, one.command, one.paths, bool(one.diff), one.complete
        if (
            rules.judge(
                ALLOWED, rules.PolicyQuestion("a", "/shop", *facts, mcp_tool=one.mcp_tool)
            ).decision
            == "allow"
        ):
            if tool == "Bash":
                assert arguments["command"].startswith("ls") and not arguments.get("sandbox")
            else:
                assert (tool, set(one.paths)) == ("Write", {"src/a"})
    if tool == "AskUserQuestion" and requests:
        decision = call.output([Answer("answer", "yes")] * len(requests))["hookSpecificOutput"][
            "decision"
        ]
        assert decision["updatedInput"]["answers"] == {one.text: "yes" for one in requests}


@given(st.sampled_from(["bash", "edit", "read", None]), ARGUMENTS, VALUES)
def test_any_event_makes_requests_that_survive_the_wire(permission, metadata, patterns):
    asked = {"permission": permission, "metadata": metadata, "patterns": patterns}
    request = permission_request(asked, {}, [])
    assert request.command == (metadata["command"] if request.command else "")
    assert not (request.complete and permission == "bash" and not request.command)
    call = read_hook(json.loads(hook_payload("a", request)), {})
    assert (call.id, asdict(*call.requests)) == (
        "a",
        asdict(request) | {"source": "hook", "complete": True},
    )
