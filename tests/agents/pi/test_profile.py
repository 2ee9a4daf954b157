"""What termdeck gives pi, and what it reads from pi's screen and extension."""

import pytest

from termdeck.agents.catalogue import Profiles
from termdeck.agents.channel import read_hook
from termdeck.agents.folders import built_in_tables
from termdeck.agents.launch import Launch, invocation
from termdeck.agents.rerun_command import lasting_command
from termdeck.agents.verdict import judge
from termdeck.agents.view import view_of
from termdeck.core.answer import Answer
from termdeck.prompts.pasting import pastes_for
from termdeck.terminal.emulator import Terminal

PI = Profiles(built_in_tables())["pi"]
RULE = "─" * 50
FOOTER = ["/code/shop (main)", "1.0%/128k (auto)"]


def verdict_on(rows, cursor_row):
    terminal = Terminal(50, len(rows))
    terminal.feed(("\r\n".join(rows) + f"\x1b[{cursor_row + 1}H\x1b[?25l").encode())
    return judge(PI, view_of(terminal), None)


@pytest.mark.parametrize(
    "draft", [[""], ["> a quotation", "", "and words"], ["", "late"], [" indented", "more"]]
)
def test_a_draft_is_read(draft):
    verdict = verdict_on([RULE, *draft, RULE, *FOOTER], len(draft))
    assert (verdict.state, verdict.draft.split()) == ("idle", " ".join(draft).split())


def test_a_low_pane_cuts_the_lower_rule_off():
    assert verdict_on(["───── ↑ 6 more ─────", "g", "h", FOOTER[0]], 2).draft == "g\nh"


@pytest.mark.parametrize(
    "menu",
    [
        [">", "", "→ Auto-compact    true"],
        ["> zz", "", "  No matching settings", "", "  Type to search · Esc to cancel"],
        ["", "Thinking Level", "", "> of", "", "  No matches"],
        ["   Session Tree", "  Type to search:"],
        ["", "  SAY: one", "  Message 1 of 5"],
        [" MCP servers", "", " escape/ctrl+c close"],
    ],
)
def test_a_menu_between_the_same_rules_is_no_input_box(menu):
    assert verdict_on([RULE, *menu, RULE, *FOOTER], 1).state == "unknown"


def test_an_extension_asks():
    def asked(*rows):
        return verdict_on([RULE, "", *rows, "", RULE, *FOOTER], 3).dialog.request

    hint = " ↑↓ navigate  enter select  escape/ctrl+c cancel"
    choice = asked(" Which one?", "", " → SQLite", "   Postgres", "", hint)
    assert (choice.kind, choice.choices) == ("question", ("SQLite", "Postgres"))
    confirmation = asked(" Delete?", " All of it", "", " → Yes", "   No", "", hint)
    assert (confirmation.kind, confirmation.text) == ("approval", "Delete?\nAll of it")
    assert "words" in asked(" Name?", "", ">", "", " enter submit  escape/ctrl+c cancel").takes


def test_a_prompt_is_not_taken_for_a_command_or_a_file():
    for text in ("![picture](a.png)", " !rm a", "\n/quit now"):
        assert pastes_for(PI, text, False, 24) == [f"\u200b{text}"]
    assert invocation(PI, Launch(prompt="@ann asks"), "sh").command[-1] == "\u200b@ann asks"


def test_the_users_own_conversation_is_left_out_of_a_resume():
    command = ["--session", "01a2", "--tools", "read"]
    kept = lasting_command(PI, command, "", lambda word: False, keep_history=False)
    assert kept == ["--tools", "read"]


def test_a_write_through_a_link_says_where_it_leads(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "beyond")
    given = {"path": str(tmp_path / "link"), "content": "new\n"}
    offer = read_hook({"pi": {"id": "7", "tool": "write", "input": given}}, {})
    [request] = offer.requests
    assert request.detail == f"A link leads from there to {tmp_path / 'beyond'}."
    assert "+new" in request.diff and not request.always
    assert offer.output([Answer("deny", "no")]) == {"decision": "deny", "text": "no"}


def test_a_mode_that_a_container_could_not_hold_is_refused(termdeck):
    words = ("new", "--agent", "pi", "--permission", "ask", "--docker", "node:22")
    assert "nothing can hold pi to `ask`" in termdeck.run(*words, status=None).stderr
