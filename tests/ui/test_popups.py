import psutil
import pytest

from termdeck.terminal.effects import Bell
from tests.harness.agents import await_request, install_fake, submit, write_fake
from tests.harness.product import is_running
from tests.harness.waiting import until

CONFIG = """
[keys.direct]
new-tab = "ctrl+t"

[commands.vim]
run = "exec vim -u NONE -N -n -i NONE --cmd 'set mouse=a ttymouse=sgr ttimeoutlen=0' notes.txt"
key = "G"
direct = "alt+g"

[inbox]
settle_seconds = 0
"""


@pytest.fixture
def console(termdeck):
    install_fake(termdeck, CONFIG)
    termdeck.new(name="below")
    return termdeck.attach()


def open_vim(termdeck, console):
    console.prefix("G")
    console.see('"notes.txt" [New]')
    (vim,) = [one for one in termdeck.processes() if is_running(one.pid) and one.name() == "vim"]
    return vim


def size_in_shell(console, expected):
    def said():
        console.type("clear; stty size\r")
        console.see("$")
        return f"┃{expected} " in console.text

    console.until(said)


def test_vim_gets_keys_a_paste_and_the_mouse_and_leaves_no_trace(termdeck, console):
    open_vim(termdeck, console)
    console.type("ione\x14")  # Ctrl+T indents here, although it is a direct key.
    console.see("-- INSERT --")
    console.type("\x1b[200~\rtwo\rthree\x1b[201~")
    console.see("three")
    console.press("esc")
    console.lose("-- INSERT --")
    console.click(*console.find("two"))
    console.click(0, 0)
    console.type("~:set columns?\r")
    console.see("Two", "columns=100")
    console.resize_deck(160, 50)
    console.until(lambda: console.type(":set columns?\r") or "columns=134" in console.text)
    assert [one["name"] for one in termdeck.call("ls", all=True)] == ["below"]
    console.type(":wq\r")
    console.lose("vim · shop")
    assert (termdeck.folder / "notes.txt").read_text() == "\tone\nTwo\nthree\n"

    below = termdeck.session("below")["id"]
    assert [one["id"] for one in termdeck.call("ls", all=True)] == [below]
    assert termdeck.screen(below).strip() == "$"
    assert termdeck.call("signals") == []
    assert {event["session"] for event in termdeck.call("events")} == {below}
    until(lambda: [folder.name for folder in termdeck.paths.sessions.iterdir()] == [below])
    termdeck.run("server", "stop")
    stored = (path.read_bytes() for path in termdeck.paths.data.glob("*.db*"))
    assert not any(b"popup-" in content or b"notes.txt" in content for content in stored)


def test_a_popup_that_is_put_away_is_named_and_its_key_brings_it_back(termdeck, console):
    vim = open_vim(termdeck, console)
    console.type("iunsaved")
    console.see("unsaved")
    console.prefix("c")
    console.lose("unsaved")
    console.see("□ vim")
    console.press("alt+g")
    console.see("unsaved")
    console.press("alt+g")
    console.lose("unsaved")
    console.prefix("~")
    console.see("unsaved")
    console.prefix("x")
    console.see("vim is still running")
    console.press("y")
    until(lambda: not is_running(vim.pid))
    console.lose("vim")
    assert len(termdeck.call("ls")) == 2


@pytest.mark.slow
@pytest.mark.parametrize("how", ["detach", "restart", "crash", "stop"])
def test_a_popup_outlives_its_client_and_its_server(termdeck, console, how):
    vim = open_vim(termdeck, console)
    console.type("ibefore")
    console.see("before")
    server = termdeck.call("server status")["pid"]
    if how == "detach":
        console.prefix("d")
    elif how == "crash":
        psutil.Process(server).kill()
    else:
        termdeck.run("server", how)
    if how in ("detach", "stop"):
        console.exit_status()
        console = termdeck.attach()
    if how != "detach":
        console.see("kept running")
    console.see("vim · shop", "before")
    console.type(" after")
    console.see("before after")
    assert is_running(vim.pid)
    assert [one["name"] for one in termdeck.call("ls", all=True)] == ["below"]


def test_a_failure_while_no_server_runs_is_still_shown(termdeck):
    line = "echo $$ > pid; until [ -e go ]; do sleep 0.05; done; echo no good; exit 4"
    termdeck.run("command", "exec", line, "--place", "background")
    termdeck.run("server", "stop")
    written = termdeck.folder / "pid"
    pid = int(until(lambda: written.exists() and written.read_text()))
    (termdeck.folder / "go").touch()
    until(lambda: not is_running(pid))
    console = termdeck.attach()
    console.see("failed")
    console.prefix("~")
    console.see("┃no good", "exit 4")


def test_the_scratch_shell_keeps_running_and_two_clients_share_it(termdeck, console):
    other = termdeck.attach(size=(80, 24))
    console.prefix("`")
    console.type("kept=$((6 * 7))\r")
    size_in_shell(console, "27 100")
    assert "Scratch shell" not in other.text
    other.type("echo below-$((1 + 1))\r")
    termdeck.see("below", "below-2")
    console.prefix("`")
    console.lose("Scratch shell")
    other.prefix("`")
    size_in_shell(other, "21 78")
    console.prefix("`")
    # The keys may overtake the prompt, which the first line of output would then follow.
    console.type("echo; seq 100; echo kept-$kept\r")
    other.see("kept-42")
    console.prefix("[", "g")
    console.see("┃1 ")
    console.press("q")
    console.type("false; exit\r")
    for one in (console, other):
        one.lose("Scratch shell")


def test_the_panes_behind_a_popup_go_on_being_drawn(termdeck):
    behind = termdeck.new()
    console = termdeck.attach()
    console.prefix("b")
    console.prefix("`")
    console.see("Scratch shell")
    termdeck.call("send", session=behind, text="abcdef")
    console.see("$ abcdef")


def test_a_read_only_client_opens_no_popup(termdeck, console):
    open_vim(termdeck, console)
    console.prefix("d")
    console.exit_status()
    watcher = termdeck.attach("attach", "--read-only")
    for key in "`G~":
        watcher.press("esc")
        watcher.lose("this client is read-only; attach without --read-only to c")
        watcher.prefix(key)
        watcher.see("this client is read-only")
    assert "notes.txt" not in watcher.text


@pytest.mark.slow
def test_a_request_is_told_of_and_answered_while_a_popup_is_open(termdeck, console):
    agent = termdeck.new(agent="fake", permission="ask")
    termdeck.await_state(agent, "idle")
    open_vim(termdeck, console)
    submit(termdeck, agent, "RUN: touch made")
    await_request(termdeck, agent)
    console.see("1 waiting")
    console.until(lambda: Bell() in console.effects)
    console.type("iyy\r")
    console.see("┃yy")
    assert len(termdeck.call("signals", pending=True)) == 1
    console.prefix("a")
    console.see("touch made", "y once")
    console.press("y")
    until((termdeck.folder / "made").exists)
    console.lose("y once")
    console.press("esc")
    console.see("┃yy")


def hidden_agent(termdeck):
    def found():
        return [one for one in termdeck.call("ls") if one["agent"] == "fake"]

    return until(found)[0]["id"]


@pytest.mark.parametrize("how", ["scratch", "command"])
def test_a_popup_with_a_waiting_agent_becomes_a_session_when_it_is_put_away(termdeck, how):
    program = write_fake(termdeck)
    install_fake(termdeck, f'[commands.ask]\nrun = "{program} --mode ask"\nkey = "G"\n')
    termdeck.new(name="below")
    console = termdeck.attach()
    console.prefix("`" if how == "scratch" else "G")
    if how == "scratch":
        console.type(f"{program} --mode ask\r")
    console.see("┃---")
    console.type("RUN: touch made\r")
    console.see("Run this?")
    assert len(termdeck.call("ls")) == 1

    console.prefix("~")
    console.see("is now the session")
    agent = hidden_agent(termdeck)
    assert "touch made" in await_request(termdeck, agent)["text"]
    termdeck.run("server", "restart")
    termdeck.call("approve", request=await_request(termdeck, agent)["id"])
    until((termdeck.folder / "made").exists)
    termdeck.await_state(agent, "idle")
    assert "RUN: touch made" in termdeck.screen(agent)
    assert termdeck.session("below")["focused"]
    assert "□" not in console.text


def test_an_agent_that_starts_in_a_hidden_popup_becomes_a_session(termdeck, console):
    console.prefix("`")
    console.type(f"until test -e go; do sleep 0.1; done; {write_fake(termdeck)}\r")
    console.prefix("`")
    console.lose("Scratch shell")
    (termdeck.folder / "go").touch()
    termdeck.await_state(hidden_agent(termdeck), "idle")
    console.prefix("`")
    console.type("echo fresh-$((1 + 1))\r")
    console.see("Scratch shell", "fresh-2")


def test_popups_end_with_everything_else_and_their_output_is_removed(termdeck, console):
    vim = open_vim(termdeck, console)
    termdeck.run("server", "stop", "--kill")
    assert not is_running(vim.pid)
    (termdeck.paths.sessions / "popup-0ff0ff00").mkdir()  # As a power cut leaves it.
    termdeck.run("server", "start")
    until(lambda: not list(termdeck.paths.sessions.glob("popup-*")))


def test_a_popup_goes_with_the_keeper_and_the_user_is_told(termdeck, console):
    open_vim(termdeck, console)
    psutil.Process(termdeck.call("server status")["keeper_pid"]).kill()
    console.see("the keeper died")
    console.lose("vim · shop")
