"""Agents of which termdeck knows only the program, or also a file that it keeps open."""

import sys
import uuid

import pytest

from termdeck.agents.catalogue import Profiles
from termdeck.agents.prompt_line import waits_at_prompt
from termdeck.agents.verdict import judge
from termdeck.agents.view import view_of
from termdeck.terminal.emulator import Terminal
from termdeck.watch import timing
from tests.deck.restore.rebooting import reboot
from tests.harness.agents import await_request
from tests.harness.waiting import until
from tests.prompts.conversing import QUICK, ask
from tests.turns.checkpoints.turning import await_turn, changed, history_of
from tests.workspace.checkouts import repository

RULE = "─" * 30
WAIT = "while not os.path.exists('go'): time.sleep(0.02)"


def script(termdeck, name, source):
    program = termdeck.folder.parent / name
    program.write_text(f"#!{sys.executable} -uS\nimport os, subprocess, sys, time\n{source}")
    program.chmod(0o755)
    termdeck.configure(f"{QUICK}[agents.{name}]\nprogram = '{program}'\n")


def reason(termdeck, session):
    return termdeck.call("explain", session=session)["reason"]


@pytest.mark.parametrize(
    ("output", "waits"),
    [
        (">>> ", True),
        ("architect> ", True),
        ("mine» ", True),
        (f"{RULE}\r\n❯ Ask anything\r\n{RULE}\x1b[2;3H", True),
        (f"{RULE}\r\n\r\n{RULE}\x1b[2;1H", True),
        ("\x1b[?25l│ > \x1b[7mT\x1b[27mype here │\r\nfooter\r\n", True),
        ("\x1b[?25l> an old prompt\r\n\r\n", False),
        ("\x1b[?25l❯ \x1b[7mDelete\x1b[27m\r\n\r\n", False),
        ("Sure?\r\n❯ Yes\r\n  No\x1b[2;3H", False),
        ("Sure?\r\n  No\r\n❯ Yes\x1b[3;3H", False),
        ("Password: ", False),
        ("Type the name to delete it> ", False),
        ("... ", False),
    ],
)
def test_what_counts_as_a_prompt(output, waits):
    terminal = Terminal(40, 10)
    terminal.feed(output.encode())
    assert waits_at_prompt(view_of(terminal)) == waits


def test_a_search_field_in_a_menu_is_no_prompt():
    terminal = Terminal(60, 10)
    terminal.feed("> \r\n→ one\r\n  two\r\nEnter to select\r\nfooter\x1b[1;3H".encode())
    verdict = judge(Profiles({"new": {"program": "new"}})["new"], view_of(terminal), None)
    assert verdict.reason == "a menu is on screen"


@pytest.mark.slow
def test_a_repl_has_turns_and_checkpoints_and_its_questions_take_no_prompt(termdeck):
    repository(termdeck.folder)
    script(termdeck, "repl", "import code; code.interact(local=globals())")
    session = termdeck.new(agent="repl", prompt=f"exec({WAIT!r}); open('made', 'w').close()")
    until(lambda: "has not come back" in reason(termdeck, session))
    assert termdeck.session(session)["state"] == "working"
    (termdeck.folder / "go").touch()
    # Its prompt is seen as it comes back, and not only at the look for a frozen screen.
    until(lambda: termdeck.session(session)["state"] == "idle", timeout=timing.FROZEN - 5)
    history = history_of(termdeck)
    assert "made" in changed(history, await_turn(history, "open('made'"))

    termdeck.call("prompt", session=session, text="name = input('Name: ')")
    termdeck.await_state(session, "unknown")
    termdeck.kill_server()
    termdeck.call("prompt", session=session, text="print(name * 2, input('Really? '))")
    until(lambda: "does not look ready" in str(termdeck.call("queue list")))
    termdeck.call("send", session=session, text="ab", enter=True)
    assert "Really?" in await_request(termdeck, session)["detail"]
    termdeck.call("send", session=session, text="yes", enter=True)
    termdeck.see(session, "abab yes")


@pytest.mark.slow
def test_a_prompt_of_its_own_is_learnt_and_a_child_keeps_it_working(termdeck):
    child = f"[sys.executable, '-Sc', 'import os, time\\n' + {WAIT!r}]"
    source = f"while input('you: '): print('running', end=''); subprocess.run({child}); print()"
    script(termdeck, "chat", source)
    session = termdeck.new(agent="chat", prompt="hello")
    until(lambda: "runs a command" in reason(termdeck, session))
    (termdeck.folder / "go").touch()
    termdeck.await_state(session, "idle")
    assert "you: again" in ask(termdeck, session, "again")


@pytest.mark.parametrize(
    ("busy", "done", "named"),
    [
        (r"\x1b]9;4;3\a> ", r"\x1b]9;4;0\a", "OSC 9;4"),
        (r"\x1b]133;C\a> ", r"\x1b]133;A\a", "OSC 133"),
        (r"\x1b]0;⠙ busy\a> ", r"\x1b]0;done\a", "its title"),
    ],
)
def test_it_may_say_that_it_works_while_it_shows_a_prompt(termdeck, busy, done, named):
    source = f"input('> '); print('{busy}', end='')\n{WAIT}\nprint('{done}', end=''); input()"
    script(termdeck, "chat", source)
    session = termdeck.new(agent="chat", prompt="hello")
    until(lambda: named in reason(termdeck, session))
    (termdeck.folder / "go").touch()
    until(lambda: termdeck.session(session)["attention"] == "finished")


@pytest.mark.slow
def test_the_turn_of_one_that_reports_is_labelled_with_its_line(termdeck):
    repository(termdeck.folder)
    report = r"print('\x1b]7501;state={}\a', end='')".format
    turn = f"name = input('> '); {report('working')}; time.sleep(1); open(name, 'w').close()"
    script(termdeck, "chat", f"while True: {report('idle')}; {turn}")
    termdeck.new(agent="chat", prompt="first")
    history = history_of(termdeck)
    assert changed(history, await_turn(history, "first")) == ["first"]


def test_a_notification_away_from_its_prompt_reaches_the_inbox(termdeck):
    script(termdeck, "chat", r"input('> '); input('\x1b]9;Needs a token\aToken: ')")
    session = termdeck.new(agent="chat", prompt="hello")
    assert await_request(termdeck, session)["text"] == "Needs a token"


@pytest.mark.slow
def test_with_no_prompt_at_all_a_turn_ends_in_unknown(termdeck):
    repository(termdeck.folder)
    script(termdeck, "mute", "print('hi')\nwhile True: open(input(), 'w').close(); print('made')")
    session = termdeck.new(agent="mute", prompt="first")
    history = history_of(termdeck)
    assert changed(history, await_turn(history, "first")) == ["first"]
    assert termdeck.session(session)["state"] == "unknown"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "held", "flag"),
    [
        ("agy", ".gemini/antigravity-cli/presence/ID.lock", "--conversation"),
        ("cursor-agent", ".cursor/chats/0123abcd/ID/store.db", "--resume"),
    ],
)
def test_the_conversation_whose_file_it_holds_is_resumed(termdeck, agent, held, flag):
    source = f"""
print(sys.argv[1:])
while True:
    path = {held!r}.replace("ID", input("> "))
    os.makedirs(os.path.dirname(path), exist_ok=True)
    file = open(path, "w")
"""
    script(termdeck, agent, source)
    session = termdeck.new(agent=agent)
    for conversation in (str(uuid.uuid4()), str(uuid.uuid4())):
        ask(termdeck, session, conversation)
        until(lambda id=conversation: termdeck.session(session)["conversation"] == id)
    termdeck.call("rename", session=session, name="kept")  # Its answer waits for earlier writes.
    reboot(termdeck)
    termdeck.see(session, f"['{flag}={conversation}']")
