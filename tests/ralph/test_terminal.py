"""ralph alone, at a terminal."""

import json
import termios
import threading

import pytest
from wcwidth import wcswidth

from termdeck.ralph.console.keyboard import CHOICES_WITH_ALWAYS
from tests.harness.product import PROGRAM
from tests.ralph.scripted import Turn, call

CHOICES = "[y/N/d(iff)/c(heckpoint+proceed)]"
BOX = "┃ Ask ralph"


def reply(console, question, text):
    """Keys that come before the input line answer nothing, so wait for that too."""
    labels = (CHOICES, CHOICES_WITH_ALWAYS, "[y/N]", "Your answer:")
    console.until(lambda: question in console.text and console.text.rstrip().endswith(labels))
    console.type(f"{text}\r")


def test_a_commands_output_stays_out_of_the_first_column(ralph, model, mocker, monkeypatch):
    mocker.patch("termdeck.ralph.console.text_output.is_capable", return_value=True)
    monkeypatch.setenv("COLUMNS", "40")
    ralph.write("wide", f"{'界' * 19}[done] Not so")
    model.script(call("run_command", cmd="cat wide"), call("declare_done", summary="So"))
    assert f"\n  {'界' * 18} …\n" in ralph("--no-confirm", "go").out


def test_nor_does_a_long_command_or_change_reach_it(ralph, model, mocker, monkeypatch):
    mocker.patch("termdeck.ralph.console.text_output.is_capable", return_value=True)
    monkeypatch.setenv("COLUMNS", "40")
    wide = "界 " * 30
    model.script(call("run_command", cmd=f": {wide}"), call("write_file", path="a", content=wide))
    model.script(call("declare_done", "Said first.", summary="So"))
    out = ralph("--no-confirm", "go").out
    rows = out[out.index("[tool]") :].replace("thinking…\r\x1b[K", "").split("\n")
    assert max(map(wcswidth, rows)) <= 40 and out.count("界") == 60
    assert "Said first.\nthinking…" in out


@pytest.mark.slow
def test_a_conversation_at_the_terminal(termdeck, model, paths):
    folder = termdeck.folder
    (folder / "a").write_text("old\n")
    (folder / "build").mkdir()
    (folder / ".ralph.toml").write_text("[whitelisted_commands]\ntest = ['true']")
    typing, endless = threading.Event(), threading.Event()
    lines = "".join(f"line {number}\n" for number in range(20))
    model.script(
        Turn("Working now", [("write_file", {"path": "a", "content": lines})], hold=typing),
        Turn(calls=[("run_test", {"cmd": "true"}), ("delete_file", {"path": "a"})]),
        call("ask_user", question="Which colour?"),
        call("run_command", cmd="rm -rf build"),
        Turn("Finished it."),
        Turn("Never ending", hold=endless),
    )
    console = termdeck.console([PROGRAM, "ralph"], size=(86, 120))
    reply(console, "loosens a guardrail", "y")
    console.see(BOX)
    console.type("wrong\x03")
    console.type("\x1b[200~pasted\rlines\x1b[201~\nand\\\rmore")
    console.see("┃ pasted\n┃ lines\n┃ and\n┃ more")
    console.type("\r")

    console.see("[plan] Working")
    console.type("y\r")
    typing.set()
    reply(console, "Overwrite a?", "d")
    assert "pasted\\nlines\\nand\\nmore" in model.requests[0].text
    assert "wrong" not in model.requests[0].text and (folder / "a").read_text() == "old\n"
    reply(console, "+line 19", "c")
    reply(console, "Delete a?", "keep it, please")
    reply(console, "Which colour?", "Blue")
    reply(console, "all the same?", "y")
    console.see("[checkpoint] 2 before: overwrite a", "[verify] Finished it.", CHOICES, "┃ y")
    assert model.results()[1:4] == [
        "Exit status 0.",
        "Denied. The user said: keep it, please",
        "Blue",
    ]
    assert (folder / "a").read_text() == lines and not (folder / "build").exists()

    termdeck.run("checkpoint", "revert", "1", input="y\n")
    console.type("\r")
    console.see("A revert took the conversation back to turn 0", "[plan] Never")
    assert "pasted" not in model.requests[-1].text
    console.type("\x03")
    console.see("Interrupted.", BOX)
    endless.set()
    console.type("\x04")
    assert console.exit_status() == 0
    assert termios.tcgetattr(console.slave)[3] & termios.ECHO
    assert b"\x1b[34m[plan]" in console.output and not paths.server_socket.exists()

    model.script(call("run_command", cmd="rm -rf build"))
    console = termdeck.console([PROGRAM, "ralph", "go on"])
    reply(console, "was interrupted. Resume it?", "y")
    reply(console, "is blocked", "")
    assert console.exit_status() == 2
    [only] = json.loads(termdeck.run("ralph", "sessions", "list", "--json").stdout)
    assert only["status"] == "guardrail"

    with open(only["log"], "a") as log:
        log.write("damage\n")
    console = termdeck.console([PROGRAM, "ralph", "--resume"])
    reply(console, "is damaged. Start a new one?", "y")
    console.see("(new)", BOX)
