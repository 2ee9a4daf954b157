"""Markers, [y/N] prompts and exits of programs that are no agents."""

import os
import sqlite3
from contextlib import closing
from signal import SIGKILL

import pytest

from termdeck.core.errors import TermdeckError
from termdeck.core.locks import is_locked
from tests.harness.agents import await_request, signals_of
from tests.harness.waiting import until


def kinds(termdeck, session):
    return [one["kind"] for one in signals_of(termdeck, session)]


def test_markers_are_raised_once_even_from_a_flood_or_an_absence(termdeck):
    program = termdeck.python(
        """
import os, time
print("the build COMPLETED at last\\nPLAN_READY\\n" + "filler\\n" * 30000, end="")
input("ready"); input(); input()
print("Which port?\\n<<<RALPHTERM:QUESTION>>>")
print("port", input())
while not os.path.exists("go"): time.sleep(0.02)
print("\\x1b[32mCOMPLETED\\x1b[0m")
open("printed", "w"); raise SystemExit(3)
"""
    )
    termdeck.see(program, "ready")
    termdeck.call("send", session=program, text="when it breaks, say\rFAILED\rand stop\r")
    assert await_request(termdeck, program)["text"] == "Which port?"
    termdeck.call("answer", request=program, text="8080")
    termdeck.see(program, "port 8080")

    termdeck.kill_server()
    (termdeck.folder / "go").touch()
    until((termdeck.folder / "printed").exists)
    until(lambda: "exited" in kinds(termdeck, program))
    termdeck.kill_server()
    assert kinds(termdeck, program) == ["plan-ready", "question", "completed", "exited"]
    assert {signal["answer"] for signal in termdeck.call("signals")} == {""}


def test_a_last_unfinished_line_counts_and_endless_markers_do_not(termdeck):
    brief = termdeck.new("printf", "REVIEW_DONE")
    endless = termdeck.python("print('FAILED\\n' * 5000)")
    for session in (brief, endless):
        until(lambda session=session: "exited" in kinds(termdeck, session))
    assert kinds(termdeck, brief) == ["review-done", "exited"]
    assert kinds(termdeck, endless).count("failed") == 20


def test_yes_or_no_prompts(termdeck):
    program = termdeck.python(
        """
import os, sys, termios, tty
print("got", input("Overwrite? [y/N] "))
print("got", input("Overwrite? [y/N] "))
tty.setcbreak(0)
print("One key (y/n)? ", end="")
print("got", os.read(0, 1))
print("Wipe the disk? [Y/n] ", end="")
print("got", os.read(0, 1))
input()
""",
        size="12x40",
    )
    for decision in ("approve", "deny", "approve"):
        request = await_request(termdeck, program)
        assert not request["complete"]
        termdeck.await_state(program, "blocked")
        termdeck.call(decision, request=request["id"])
        termdeck.call("wait", session=program, state=["blocked"], timeout=40)
        assert signals_of(termdeck, program, pending=True)
    last = await_request(termdeck, program)
    assert last["text"] == "Wipe the disk? [Y/n]"
    got = [line for line in termdeck.screen(program).splitlines() if "got" in line]
    assert got[:2] == ["got y", "got n"]

    with pytest.raises(TermdeckError, match="cannot be approved always"):
        termdeck.call("approve", request=program, always=True)
    own = termdeck.run("approve", program, env={"TERMDECK_SESSION": program}, status=1)
    assert "its own request" in own.stderr
    termdeck.call("kill", session=program)
    assert signals_of(termdeck, program)[-1]["decision"] == "gone"


def test_an_answer_never_reaches_a_shell_s_prompt(termdeck):
    shell = termdeck.new()
    script = "echo QUESTION; until [ -e go ]; do sleep 0.05; done"
    termdeck.call("send", session=shell, text=f"sh -c '{script}'", enter=True)
    question = await_request(termdeck, shell)
    termdeck.await_state(shell, "working")  # Or the `idle` below may be the one from before.
    (termdeck.folder / "go").touch()
    termdeck.await_state(shell, "idle")
    with pytest.raises(TermdeckError, match="nothing was sent"):
        termdeck.call("answer", request=question["id"], text="touch oops")


@pytest.mark.parametrize("unstored", ["completed", "exited"])
def test_a_crash_just_after_an_exit_costs_no_signal_and_repeats_none(termdeck, unstored):
    program = termdeck.new("sh", "-c", "echo ready; read go; printf COMPLETED; exit 3")
    termdeck.see(program, "ready")
    server = termdeck.call("server status")["pid"]
    with closing(sqlite3.connect(termdeck.paths.database, isolation_level=None)) as database:

        def count(rows):
            return database.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]

        # The server's write of that signal never returns, so the kill falls exactly there.
        database.execute(
            f"""CREATE TRIGGER stall BEFORE INSERT ON signal
            WHEN json_extract(NEW.content, '$.kind') = '{unstored}' BEGIN SELECT count(*) FROM (
                WITH RECURSIVE endless(n) AS (SELECT 1 UNION ALL SELECT n FROM endless)
                SELECT n FROM endless
            ); END"""
        )
        termdeck.call("send", session=program, text="\r")
        until(lambda: count("session WHERE ended_at") and count("signal") == (unstored == "exited"))
        os.kill(server, SIGKILL)
        database.execute("DROP TRIGGER stall")
    until(lambda: not is_locked(termdeck.paths.server_lock))

    until(lambda: "exited" in kinds(termdeck, program))
    assert kinds(termdeck, program) == ["completed", "exited"]
    termdeck.kill_server()
    termdeck.see(program, "COMPLETED")
    assert kinds(termdeck, program) == ["completed", "exited"]
