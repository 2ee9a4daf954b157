"""Move through each list of a real deck that has 200 waiting sessions and 50,000 files."""

import statistics
import subprocess
import time

import psutil

from tests.bench.scratch import scratch_product
from tests.harness.waiting import until

SESSIONS, FILES, COMMITS = 200, 50_000, 100
SIZE = (200, 50)
MOVES = 40
REST_SECONDS = 0.04
"""A held key repeats about this often."""
ASKING = "seq 60; printf 'Delete the build of %s? [y/N] ' $0; read answer"

LISTS = {
    "Inbox": ("a", "", "its pane, live"),
    "Overview": ("O", "", "its pane, live"),
    "Session finder": ("j", "", "its pane, live"),
    "Sidebar": ("s", "", "Esc back"),
    "Tree of files": ("e", "", "value_"),
    "File finder": ("f", "module", "value_"),
    "Search in files": ("ctrl+f", "value_", "the first 5,000"),
    "Git changes": ("g", "", "+ value_"),
    "Git log": ("g", "\t", "Commit 99"),
}
"""The key after the prefix, what is typed next, and what shows that the list is ready."""


def make_workspace(folder):
    """The files are in one folder and untracked, which is the worst case for the tree and git."""

    def git(*words):
        identity = ("-c", "user.name=Ada", "-c", "user.email=ada@example.com")
        subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True)

    git("init")
    for number in range(COMMITS):
        (folder / "notes.py").write_text("".join(f"note = {n * number}\n" for n in range(60)))
        git("add", ".")
        git("commit", "-m", f"Commit {number}")
    source = "".join(f"value_{line} = max({line}, 1)\n" for line in range(60))
    for number in range(FILES):
        (folder / f"module_{number}.py").write_text(source)


def loop_seconds(server):
    """The CPU time of the thread that reads keys and draws."""
    loop = min(server.threads(), key=lambda thread: thread.id)
    return loop.user_time + loop.system_time


def moved_through(console, server):
    """The loop's CPU time for a key, and the median time until the terminal hears of it."""
    waits, before = [], loop_seconds(server)
    for _ in range(MOVES):
        sent, began = len(console.output), time.perf_counter()
        console.press("down")
        while len(console.output) == sent and time.perf_counter() - began < 1:
            time.sleep(0.0002)
        waits.append(time.perf_counter() - began)
        time.sleep(REST_SECONDS)
    return (loop_seconds(server) - before) / MOVES, statistics.median(waits)


def measure():
    """Yields each list's name and its two times."""
    with scratch_product() as termdeck:
        make_workspace(termdeck.folder)
        for number in range(SESSIONS):
            termdeck.new("sh", "-c", ASKING, f"part-{number}", tab=True)
        until(lambda: len(termdeck.call("signals", pending=True)) == SESSIONS, timeout=120)
        server = psutil.Process(termdeck.call("server status")["pid"])
        console = termdeck.attach(size=SIZE)
        console.see(f"{SESSIONS}")
        for name, (key, typed, ready) in LISTS.items():
            console.prefix(key)
            console.see("Esc ")
            console.type(typed)
            console.see(ready)
            yield name, *moved_through(console, server)
            console.press("esc")
            console.see("new agent")
