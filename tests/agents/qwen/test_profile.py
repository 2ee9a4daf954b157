import pytest

from termdeck.agents.catalogue import Profiles
from termdeck.agents.folders import built_in_tables
from termdeck.agents.verdict import judge
from termdeck.agents.view import view_of
from termdeck.terminal.emulator import Terminal
from termdeck.watch.limits import is_limit
from tests.agents.test_recordings import verdicts

PROFILE = Profiles(built_in_tables())["qwen"]


def judged(*rows, mark=">"):
    """The verdict on these rows, beside the scrollbar and above the input box."""
    terminal = Terminal(60, 12)
    above = "".join(f"{row:59}█\r\n" for row in (*rows, ""))
    box = f"{'─' * 60}\r\n{mark}   Type your message or @path/to/file\r\n{'─' * 60}\x1b[A\x1b[3G"
    terminal.feed(f"{above}{box}".encode())
    return judge(PROFILE, view_of(terminal), None)


def test_what_its_dialogs_ask(paths):
    found = (verdict.dialog for _, _, verdict in verdicts(paths, "qwen-day"))
    command, edit, question = (dialog.request for dialog in found if dialog)
    assert (command.command, command.complete) == ("touch notes.txt", False)
    assert command.always == "Always allow run 'touch *' commands in this project"
    assert edit.paths == ("hello.py",) and "print(42)" in edit.detail
    assert question.choices == ("SQLite", "Postgres")


def test_an_exhausted_quota_is_a_limit():
    verdict = judged("  ✕ Quota exhausted: Your quota is spent. It will", "    reset soon.")
    assert verdict.state == "error" and is_limit(verdict.message)
    assert (
        verdict.message.split()
        == "Quota exhausted: Your quota is spent. It will reset soon.".split()
    )


def test_a_retry_names_its_wait():
    verdict = judged("  ✕ Rate limit exceeded. (Retrying in 60s… (attempt 1/10))")
    assert (verdict.state, verdict.retrying) == ("working", True) and "in 60s" in verdict.message


def test_a_quoted_dialog_or_error_is_only_text():
    assert (
        judged("  ◆ It said:", "    ✕ [API Error: 400]", "    › 1. Yes, allow once").state == "idle"
    )


@pytest.mark.parametrize(("mark", "state"), [("*", "idle"), ("!", "unknown")])
def test_its_shell_mode_takes_no_prompt(mark, state):
    assert judged(mark=mark).state == state
