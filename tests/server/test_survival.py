"""The server may die at any moment; no program, and no line of its output, goes with it."""

import os
import re
import shutil
import signal
import sqlite3
from contextlib import closing

import psutil
import pytest

from termdeck.keeper import protocol
from termdeck.keeper.log_reader import read_log
from tests.harness.waiting import until

COUNTER = """
import os, time
number = 0
while not os.path.exists("stop"):
    number += 1
    # Colours, wide characters and a split write leave the parser in the middle of things.
    line = f"\\x1b[3{number % 8}mline {number} 漢字\\x1b[0m\\n".encode()
    os.write(1, line[:number % len(line)])
    os.write(1, line[number % len(line):])
    time.sleep(0.001)
print("last", number)
input()
"""


def numbers(text):
    return [int(number) for number in re.findall(r"line (\d+) 漢字", text)]


@pytest.mark.slow
@pytest.mark.cold
def test_every_line_is_there_exactly_once_after_many_kills(termdeck):
    termdeck.configure("[terminal]\nscrollback = 1000000")
    sessions = [termdeck.python(COUNTER) for _ in range(2)]
    pids = [termdeck.session(session)["pid"] for session in sessions]
    for number in range(6):
        before = termdeck.screen(sessions[0])
        until(lambda: termdeck.screen(sessions[0]) != before)  # noqa: B023
        if number in (1, 3):
            termdeck.run("server", "restart")  # Leaves a snapshot for later replays to start from.
        termdeck.kill_server()
    (termdeck.folder / "stop").touch()

    for session, pid in zip(sessions, pids, strict=True):
        termdeck.see(session, "last")
        shown = termdeck.screen(session, scrollback=True)
        expected = list(range(1, int(re.search(r"last (\d+)", shown)[1]) + 1))
        log = read_log(termdeck.paths.session_folder(session))
        logged = b"".join(record.payload for record in log if record.kind == protocol.OUTPUT)
        assert numbers(shown) == expected
        assert numbers(logged.decode()) == expected
        assert termdeck.session(session)["pid"] == pid


def test_a_flood_goes_on_with_no_server_and_a_rotated_log_is_marked(termdeck):
    termdeck.configure("[terminal]\nlog_megabytes = 1\nscrollback = 100000")
    session = termdeck.python(
        """
import os, signal, time
signal.signal(signal.SIGWINCH, lambda *_: print("redrawn"))
print("ready")
while not os.path.exists("go"): time.sleep(0.01)
for n in range(30): print(("x" * 99 + "\\n") * 1000, end="")
open("done", "w")
while True: time.sleep(1)
"""
    )
    termdeck.see(session, "ready")
    termdeck.kill_server()
    (termdeck.folder / "go").touch()
    until((termdeck.folder / "done").exists)

    termdeck.see(session, "redrawn")
    assert "output is missing here" in termdeck.screen(session, scrollback=True)
    logs = termdeck.paths.session_folder(session).glob("*.log")
    assert sum(log.stat().st_size for log in logs) < 1.2 * 2**20


def test_an_exit_while_the_server_is_away_is_kept(termdeck):
    script = "until [ -e go ]; do sleep 0.01; done; echo bye; exit 7"
    session, stored = (termdeck.new("sh", "-c", script) for _ in range(2))
    pids = [termdeck.session(one)["pid"] for one in (session, stored)]
    keeper = termdeck.call("server status")["keeper_pid"]
    termdeck.kill_server()
    (termdeck.folder / "go").touch()
    until(lambda: not any(map(psutil.pid_exists, pids)))
    # As if that server had stored this end, and died before it could tell the keeper.
    with closing(sqlite3.connect(termdeck.paths.database)) as database, database:
        ending = "UPDATE session SET ended_at = 1, exit_code = 7, end_reason = 'failed'"
        database.execute(f"{ending} WHERE id = ?", [stored])

    termdeck.await_state(session, "exited")
    os.kill(keeper, signal.SIGKILL)
    until(lambda: termdeck.call("server status")["keeper_pid"] not in (keeper, None))
    assert [termdeck.session(one)["exit_code"] for one in (session, stored)] == [7, 7]
    termdeck.kill_server()
    assert termdeck.session(session)["exit_code"] == 7
    assert termdeck.screen(session).count("bye") == 1


def test_a_replay_answers_no_query_again(termdeck):
    session = termdeck.python(
        """
import os, tty
tty.setraw(0)
os.write(1, b"\\x1b[6n")
got = b""
while not got.endswith(b"!"):
    got += os.read(0, 100)
    os.write(1, b"\\rreplies: %d" % got.count(b"R"))
os.write(1, b" end")
input()
"""
    )
    termdeck.see(session, "replies: 1")
    termdeck.kill_server()
    termdeck.call("send", session=session, text="!")
    termdeck.see(session, "replies: 1 end")


@pytest.mark.slow
def test_both_screens_come_back_even_from_a_damaged_snapshot(termdeck):
    script = r"echo main; printf '\033[?1049hfull'; read x; printf '\033[?1049l'; read x"
    session = termdeck.new("sh", "-c", script)
    termdeck.see(session, "full")
    termdeck.run("server", "stop")
    snapshot = termdeck.paths.session_folder(session) / "screen"
    snapshot.write_bytes(snapshot.read_bytes()[:-9])

    assert termdeck.screen(session).strip() == "full"
    termdeck.run("server", "restart")
    termdeck.call("send", session=session, enter=True)
    termdeck.see(session, "main")


def test_a_session_keeps_its_age_and_runs_even_if_its_log_was_deleted(termdeck):
    session = termdeck.new()
    termdeck.see(session, "$")
    termdeck.await_state(session, "idle")
    since = termdeck.session(session)["state_since"]
    termdeck.kill_server()
    shutil.rmtree(termdeck.paths.session_folder(session))
    termdeck.await_state(session, "idle")
    assert termdeck.session(session)["state_since"] == since
    termdeck.call("send", session=session, text="echo $((6 * 7))", enter=True)
    termdeck.see(session, "42")
