import re
import socket
import subprocess
import time
from types import SimpleNamespace

import pytest

from termdeck.config.keymap import build_keymap
from termdeck.ui.badges import BY_ATTENTION, FINISHED
from termdeck.ui.feature import StatusFigure
from termdeck.ui.hint_bar import HintBar
from termdeck.ui.text.spans import plain, width
from tests.harness.product import is_running
from tests.harness.waiting import until

TROUBLES = [one for one in BY_ATTENTION.values() if one is not FINISHED]


@pytest.mark.parametrize("in_view", [False, True])
@pytest.mark.parametrize("after_prefix", [False, True])
def test_the_counts_of_what_needs_the_user_are_never_crowded_out(in_view, after_prefix):
    counts = [
        StatusFigure([("text", f"12 {one.word}")], [("text", f"{one.shape}12")], vital=True)
        for one in TROUBLES
    ]
    figures = [StatusFigure([("text", "x" * 30)]), *counts, StatusFigure([("text", "12:00")])]
    client = SimpleNamespace(
        after_prefix=after_prefix,
        waiting_for=["landing the worktree"],
        keymap=build_keymap({}),
        keyboard_view=lambda: in_view,
    )
    hints = [("^Space", ""), ("?", "help"), ("N", "new agent"), ("Esc", "back")]
    for columns in range(32, 200):
        (line,) = HintBar(client, lambda: figures, hints.copy).lines(columns, 1)
        text = plain(line)
        assert width(line) == columns
        assert all(f"12 {one.word}" in text or f"{one.shape}12" in text for one in TROUBLES), text
        assert "12 interrupted" in text or columns < 160


def test_segments_stand_in_order_and_follow_a_reload(termdeck):
    subprocess.run(["git", "init", "-qb", "totals", termdeck.folder], check=True)
    termdeck.new()
    console = termdeck.attach()
    console.see(" ^Space  ? help  N new agent  a inbox")
    termdeck.configure(
        """
        [status]
        segments = ["project", "branch", "where", "host", "clock"]
        clock = "%Y"
        commands.where.run = '''printf 'first\\n\\033[2J\\033]0;x\\007%s\\n\\n' "${PWD##*/}"'''
        """
    )
    termdeck.run("server", "reload")
    host = socket.gethostname().partition(".")[0][:20]
    wanted = f"shop · ⎇ totals · shop · {re.escape(host)}.* · {time.strftime('%Y')}$"
    console.until(lambda: re.search(wanted, console.rows[-1].rstrip()))
    assert b"\x1b]0;x" not in console.output


def test_a_clock_with_seconds_moves_by_itself(termdeck):
    termdeck.configure('[status]\nsegments = "clock"\nclock = "at %T"')
    console = termdeck.attach()
    console.see("at ")
    for _ in range(2):
        console.lose(console.rows[-1].strip()[-11:])


@pytest.mark.slow
def test_a_command_never_overlaps_itself_and_runs_only_for_a_client(termdeck, tmp_path):
    runs = tmp_path / "runs"
    line = f"mkdir {runs}.lock || touch {runs}.overlap; echo >> {runs}; sleep 0.2; "
    line += f"rmdir {runs}.lock; echo run $(wc -l < {runs})"
    termdeck.configure(
        f'[status.commands.slow]\nrun = "{line}"\nevery = 0.1\n'
        f'[status.commands.stuck]\nrun = "sleep 600 & echo $! > {runs}.pid; yes"\ntimeout = 600'
    )
    termdeck.await_state(termdeck.new(), "idle")
    assert not runs.exists()
    consoles = [termdeck.attach(), termdeck.attach()]
    termdeck.run("server", "reload")
    for console in consoles:
        console.until(lambda: re.search(r"run ([4-9]|\d\d)", console.rows[-1]))  # noqa: B023
    assert not runs.with_suffix(".overlap").exists()
    stuck = int(runs.with_suffix(".pid").read_text())
    consoles[0].prefix("d")
    consoles[0].exit_status()
    assert is_running(stuck)
    consoles[1].prefix("d")
    until(lambda: not is_running(stuck))


def test_a_command_that_fails_is_told_of_and_marked(termdeck):
    termdeck.configure('[status.commands.battery]\nrun = "echo no battery >&2; exit 1"')
    console = termdeck.attach()
    console.see("the segment battery exited with 1: no battery", "✗ battery")
