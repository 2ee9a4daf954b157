"""The git view and the search on a large repository, against `git status` and `rg`.

A view is timed from its last key until its result is on the screen. Key echo is timed on a second
client, first with nothing else going on, then while the first keeps opening a view. Needs Linux.
"""

import argparse
import math
import os
import statistics
import subprocess
import tempfile
import time
from itertools import count
from pathlib import Path

from termdeck.core.paths import Paths
from tests.bench import muxbench as mux
from tests.bench.deckbench import PROGRAM, timed
from tests.checkpoints.trees import git, write
from tests.harness.product import Product
from tests.workspace.changed_files import repository

NEEDLE = "needle_in_the_files"
PREFIX = "\0"
PASTED = f"\x1b[200~{NEEDLE}\x1b[201~"


def fill(root, files):
    """A thousandth of the files hold the needle, and as many have changed."""
    body = "".join(f"def step_{n}(value):\n    return value + {n}\n\n" for n in range(40))
    names = [f"pkg{n // 2500}/mod{n // 50}/file{n}.py" for n in range(files)]
    write(root, {name: f"# {name}\n{body}" for name in names})
    repository(root)
    git(root, "add", "-A")
    git(root, "-c", "gc.auto=0", "commit", "-qm", "start")
    write(root, dict.fromkeys(names[::1000], f"{NEEDLE} = 1\n"))
    time.sleep(1.1)  # Or git would distrust the times in its index, and read every file.
    git(root, "status")
    return len(names[::1000])


def until_shown(console, keys, text):
    console.type(keys)
    deadline = time.monotonic() + 60
    while text not in console.text:
        assert time.monotonic() < deadline, console.text
        seen = len(console.output)
        while len(console.output) == seen and time.monotonic() < deadline:
            time.sleep(0.001)


def compare(product, hits, rounds):
    """Median seconds. The first round is left out: it imports the views."""

    def outside(*command):
        subprocess.run(command, cwd=product.folder, check=True, stdout=subprocess.DEVNULL)

    console, rows = product.attach(), []
    for _ in range(rounds + 1):
        row = {"git status": timed(lambda: outside("git", "status"))}
        row["git view"] = timed(lambda: until_shown(console, f"{PREFIX}g", f"Not staged {hits}"))
        until_shown(console, f"{PREFIX}\x06", "type a capital")
        row["rg"] = timed(lambda: outside("rg", NEEDLE, "."))
        row["search"] = timed(lambda: until_shown(console, PASTED, f" in {hits} file"))
        rows.append(row)
    console.close()
    return {name: statistics.median(row[name] for row in rows[1:]) for name in rows[0]}


def echo(typist, glyphs, other, keys, every, samples):
    """Milliseconds, while `other` is sent `keys` every so many seconds."""
    times, due = [], 0.0
    for _ in range(samples):
        if keys and time.monotonic() >= due:
            other.send(keys.encode())
            due = time.monotonic() + every
        other.drain(0.01)
        began = time.monotonic()
        typist.send(b"x")
        times.append((typist.wait_for(next(glyphs)) - began) * 1000)
    times.sort()
    return statistics.median(times), times[math.ceil(0.99 * samples) - 1]


def report(product, options):
    hits = fill(product.folder, options.files)
    product.python(mux.ECHO_PROGRAM)
    took = compare(product, hits, options.rounds)
    for ours, theirs in (("git view", "git status"), ("search", "rg")):
        print(
            f"{ours}: {took[ours] * 1000:.0f} ms, {took[ours] / took[theirs]:.2f} times {theirs} "
            f"({took[theirs] * 1000:.0f} ms)"
        )
    deadline = time.monotonic() + 600
    typist, other = (
        mux.Terminal([PROGRAM], dict(os.environ), product.folder, deadline) for _ in range(2)
    )
    for terminal in (typist, other):
        terminal.wait_for(mux.READY)
        terminal.drain(0.5)
    glyphs = (mux.ECHO_GLYPHS[n % len(mux.ECHO_GLYPHS)] for n in count())
    quiet = echo(typist, glyphs, other, "", 0, options.keys)
    print(f"echo, quiet: median {quiet[0]:.2f} ms, p99 {quiet[1]:.2f} ms")
    for name, keys in (("git view", f"{PREFIX}g"), ("search", f"{PREFIX}\x06{PASTED}")):
        busy = echo(typist, glyphs, other, keys, took[name], options.keys)
        print(
            f"echo, {name}: median {busy[0]:.2f} ms ({busy[0] / quiet[0]:.2f} times), "
            f"p99 {busy[1]:.2f} ms ({busy[1] / quiet[1]:.2f} times)"
        )
    for terminal in (typist, other):
        terminal.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=50_000)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--keys", type=int, default=300)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="wb", ignore_cleanup_errors=True) as home:
        os.environ |= {"HOME": home, "TERM": "xterm-256color"}
        os.environ.pop("TERMDECK_SESSION", None)
        for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
            os.environ[f"XDG_{kind}_HOME"] = f"{home}/{kind.lower()}"
        product = Product(Paths(), Path(home, "large"))
        try:
            report(product, options)
        finally:
            product.clean_up()


if __name__ == "__main__":
    main()
