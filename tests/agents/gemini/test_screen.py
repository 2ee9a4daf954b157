import pytest

from termdeck.agents.catalogue import Profiles
from termdeck.agents.folders import built_in_tables
from termdeck.agents.verdict import judge
from termdeck.agents.view import view_of
from termdeck.terminal.emulator import Terminal
from termdeck.watch.limits import is_limit, limit_ends_at
from tests.agents.test_recordings import verdicts

GEMINI = Profiles(built_in_tables())["gemini"]
RULE = "─" * 60
BOXES = {
    "true colour": ("▄" * 60, " >", "▀" * 60),
    "few colours": ("", " >", ""),
    "no colour": (RULE, ">", RULE),
}


def verdict(above, title="◇  Ready (shop)", box="true colour", draft="\x1b7  Type your message"):
    """The cursor ends where `draft` saves it."""
    top, mark, bottom = BOXES[box]
    rows = [*above, RULE, " Shift+Tab to accept edits", top, f"{mark} {draft}", bottom, " ~"]
    terminal = Terminal(60, 30)
    terminal.feed(("\r\n".join(rows) + "\x1b8").encode())
    return judge(GEMINI, view_of(terminal, title), None)


def test_what_the_dialogs_ask(paths):
    found = [one for _, _, one in verdicts(paths, "gemini-day")]
    trust, command, edit, question = (one.dialog for one in found if one.dialog)
    assert (trust.rule.name, trust.request.complete) == ("folder trust", False)
    assert command.request.command == "touch notes.txt"
    assert (edit.request.paths, edit.request.detail) == (("hello.py",), '1 print("hello")')
    assert question.request.text == "Which checks should run?"
    assert question.rule.folded.search(question.shown)
    limits = [one.message for one in found if one.state == "error" and is_limit(one.message)]
    assert [bool(limit_ends_at(message, "UTC")) for message in limits] == [True, True]


def test_an_error_shows_its_message_and_not_the_response(paths):
    errors = [one.message for _, _, one in verdicts(paths, "gemini-day") if one.state == "error"]
    assert errors[0] == "[API Error: Scripted failure 400]"


def test_a_command_that_a_low_screen_leaves_out_is_read_at_a_larger_size(paths):
    [dialog] = [one.dialog for _, _, one in verdicts(paths, "gemini-narrow") if one.dialog]
    assert (dialog.rule.name, dialog.cramped) == ("shell command", True)


@pytest.mark.parametrize("box", BOXES)
def test_each_look_of_its_box(box):
    assert verdict([""], box=box).draft == ""
    assert verdict([""], box=box, draft="half\r\n\r\n   of it\r\n\x1b7").draft == "half\n\nof it"
    assert verdict([" ⠋ Thinking... (esc to cancel, 1s)"], box=box).state == "working"
    assert verdict(["✕ [API Error: 400]", ""], box=box).state == "error"


@pytest.mark.parametrize(
    ("above", "state"),
    [
        (["✦ Done.", "", "    ? for shortcuts"], "idle"),
        (["✦ It shows", "  ⠋ Thinking... (esc to cancel, 1s)", ""], "idle"),
        (["✕ [API Error: 400]", "", " > again", "", "✦ Done.", ""], "idle"),
        (["? for shortcuts the spinner's row, drawn over"], "working"),
        ([], "working"),
    ],
)
def test_its_title_counts_unless_the_spinners_row_is_empty(above, state):
    assert verdict(above, title="✦  Working… (shop)").state == state
