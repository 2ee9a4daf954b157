"""Copy mode, the mouse and the labels, through a client."""

import pytest

from termdeck.terminal.effects import Clipboard
from tests.harness.agents import REAL_AGENTS, install_fake, start_agent
from tests.harness.waiting import until
from tests.ui.test_desktop import StandIns
from tests.workspace.checkouts import git, repository

WHEEL_UP, WHEEL_DOWN, SHIFT = 64, 65, 4


def copied(console):
    return [one.text for one in console.effects if isinstance(one, Clipboard)]


def label_of(console, text):
    """It stands in the blank before the text."""
    console.see("A-Z")
    x, y = console.find(text)
    return console.rows[y][x - 1]


def test_three_clicks_copy_a_whole_wrapped_line(termdeck):
    line = "start " + "word " * 40 + "end"
    termdeck.new("sh", "-c", f"echo {line}; cat", name="words")
    console = termdeck.attach()
    x, y = console.find("start word")
    console.type(f"\x1b[<0;{x + 2};{y + 1}M\x1b[<0;{x + 2};{y + 1}m" * 3)
    console.until(lambda: copied(console) == ["start", line])


def test_a_selection_is_a_commands_input_and_never_its_text(termdeck):
    termdeck.configure('[terminal]\ncopy_command = "cat >> copies"')
    (termdeck.folder / "text").write_text("b $(touch ran)\na 漢\n")
    termdeck.new("sh", "-c", "cat text; cat")
    console = termdeck.attach()
    console.see("a 漢")
    console.prefix("[")
    console.type("gVj!sort | tr ab AB\r")
    console.see("A 漢", "B $(touch rAn)")
    console.press("q")
    for line, told in [
        ("wc -w", "`wc -w`: 3"),
        ("echo no good >&2; exit 3", "exited with 3: no good"),
        ("yes", "printed over 256 KB"),
    ]:
        console.prefix("[")
        console.type(f"g!\x15{line}\r")
        console.see(told)
    console.prefix("[")
    console.type("gy")
    until(lambda: [one.read_text() for one in termdeck.folder.glob("copies")] == ["b $(touch ran)"])
    assert not (termdeck.folder / "ran").exists()

    watcher = termdeck.attach("attach", "--read-only")
    watcher.see("a 漢")
    watcher.prefix("[", "!")
    watcher.see("read-only, so it runs no command")


def test_prompts_are_found_again_after_the_server_is_killed(termdeck):
    shell = termdeck.new("env", "PS1=~ ", "bash", "--norc")
    for command in ("seq 300", "seq 1001 1300"):
        until(lambda: termdeck.screen(shell).rstrip().endswith("~"))
        termdeck.call("send", session=shell, text=command, enter=True)
        termdeck.see(shell, f"{command[-4:].strip()}\n~")
    termdeck.kill_server()
    console = termdeck.attach()
    console.see("1300")
    console.prefix("[")
    console.type("[[y")
    console.until(lambda: copied(console) == ["~ seq 300"])


@pytest.mark.slow
def test_labels_copy_and_open_what_any_pane_shows(termdeck, tmp_path_factory):
    root = repository(termdeck.folder, {"src/cart.py": "one\ntwo\n"})
    commit = git(root, "rev-parse", "HEAD").strip()[:9]
    address = "https://shop.example/$(touch,ran);" + "x" * 70
    (root / "left").write_text(f"- {address}\n- src/cart.py:2\n- {commit}\n- vscode://run/it\n")
    programs = StandIns(tmp_path_factory.mktemp("desktop"))
    programs.install("xdg-open", "open")
    termdeck.new("sh", "-c", "cat left; cat")
    link = r"- \033]8;;https://b.example/\033\\the guide\033]8;;\033\\ in src"
    termdeck.new("sh", "-c", f"printf -- '{link}'; cat", split="right", name="right")
    console = termdeck.attach(env=programs.env | {"DISPLAY": ":stand-in"})
    console.see("the guide", "vscode:")

    def pick(text, opens):
        console.lose("A-Z")
        console.prefix("V")
        label = label_of(console, text)
        console.type(label.upper() if opens else label)

    pick("https://shop", opens=False)
    pick("the guide", opens=False)
    console.until(lambda: copied(console) == [address, "https://b.example/"])
    pick("https://shop", opens=True)
    console.see("opened https://shop")
    pick("vscode:", opens=True)
    console.see("only http and https addresses are opened")
    assert [call[1] for call in programs.calls()] == [address]
    for text, shows in (("src/cart.py", "line 2 of 2"), (commit, "two"), ("src ", "▾ src/")):
        pick(text, opens=True)
        console.see(shows)
        console.press("q")
        console.see("the guide")
    assert not list(root.glob("*ran*"))

    console.prefix("`")
    console.see("put away")
    console.type("echo - 1a2b''3c4d\r")
    console.see("- 1a2b3c4d")
    pick("1a2b3c4d", opens=False)
    console.until(lambda: copied(console)[-1] == "1a2b3c4d")


def test_scrolling_back_in_a_full_screen_agent_opens_its_transcript(termdeck):
    program = install_fake(termdeck)
    wrapped = program.read_text().replace('"""\n', '"""\nprint("\\x1b[?1049h", flush=True)\n', 1)
    program.write_text(wrapped)
    agent = start_agent(termdeck, "fake")
    termdeck.call("prompt", session=agent, text="SAY: hello", wait=True)
    console = termdeck.attach()
    x, y = console.find("fake: hello")
    console.prefix("[")
    console.see("turn 1 of 1", "its screen")
    console.prefix("[")
    console.see(" 0/0 ", "v select")
    console.press("q")
    console.lose(" 0/0 ")

    console.mouse(x, y, button=WHEEL_UP)
    console.see("turn 1 of 1")
    console.mouse(x, y, button=WHEEL_DOWN)
    console.lose("turn 1 of 1")
    console.mouse(x, y, button=WHEEL_UP)
    console.see("turn 1 of 1")
    console.type("fork this")
    termdeck.see(agent, "> fork this")


@pytest.mark.agents
@pytest.mark.parametrize("agent", REAL_AGENTS)
def test_real_agents_keep_the_wheel_and_the_key_opens_their_transcript(
    termdeck, agent, monkeypatch
):
    # Late in a home that many tests have used, Claude Code may draw inline, with scrollback.
    monkeypatch.setenv("CLAUDE_CODE_NO_FLICKER", "1")
    session = start_agent(termdeck, agent)
    console = termdeck.attach()
    prompt = "\n".join([*(f"row-{number}." for number in range(80)), "SAY: the end"])
    termdeck.call("prompt", session=session, text=prompt, wait=True, timeout=90)
    console.see("the end")
    before = {word for word in console.text.split() if word.startswith("row-")}
    for _ in range(8):
        console.mouse(70, 10, button=WHEEL_UP)
    console.until(lambda: {word for word in console.text.split() if word[:4] == "row-"} - before)
    assert "its screen" not in console.text
    console.mouse(70, 10, button=WHEEL_UP + SHIFT)
    console.see("turn 1 of 1")
    console.press("esc")
    console.lose("turn 1 of 1")
    console.prefix("[")
    console.see("turn 1 of 1", "its screen")
    assert termdeck.session(session)["ports"] == []


def test_a_phone_reaches_all_of_a_pane_that_the_desk_keeps_wide(termdeck):
    address = "https://shop.example/" + "x" * 50 + "/end"
    termdeck.new("sh", "-c", f"echo - {address} last; cat", name="words")
    termdeck.attach(size=(160, 40)).see("/end last")
    phone = termdeck.attach(size=(40, 20))
    phone.see("last")
    phone.prefix("V")
    phone.see("a-z copy")
    phone.type("a")
    phone.until(lambda: copied(phone) == [address])
    phone.prefix("[")
    phone.see("- https://shop")
    phone.lose("last")
    phone.type("k$")
    phone.see("/end last")
