"""A checkpoint after 3 edits in 50,000 files, beside `git status`. The aim is at most 3 times.

Usage: python -m tests.bench.checkpoints [FILES_PER_FOLDER]
"""

import os
import random
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from termdeck.checkpoints.folders import SETTLING_NS
from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.turns import Turns
from termdeck.core.paths import Paths
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS

FILES = 50_000
ROUNDS = 15
AIM = 3


def git(root, *arguments):
    settings = [
        "-c",
        "user.name=bench",
        "-c",
        "user.email=bench@example.invalid",
        "-c",
        "gc.auto=0",
    ]
    subprocess.run(["git", *settings, *arguments], cwd=root, check=True, capture_output=True)


def build(root, per_folder):
    files = []
    for number in range(FILES):
        folder = number // per_folder
        path = root / f"package{folder // 50}/module{folder % 50}/file{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"value = {number}\n" * 20)
        files.append(path)
    (root / ".gitignore").write_text("__pycache__/\n*.pyc\n.venv/\nbuild/\n")
    time.sleep(SETTLING_NS / 1e9)  # Neither side should meet files that it cannot yet trust.
    git(root, "init")
    git(root, "-c", "core.bigFileThreshold=0", "add", ".")
    git(root, "commit", "-m", "Start")
    return files


def cpu_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def measure(job):
    wall, cpu = time.perf_counter(), cpu_seconds()
    job()
    return time.perf_counter() - wall, cpu_seconds() - cpu


def main(scratch, per_folder):
    os.environ["XDG_DATA_HOME"] = str(scratch / "data")
    root, paths, chance = scratch / "work", Paths(), random.Random(0)
    files = build(root, per_folder)
    history = CheckpointHistory.of(open_database(paths.database, MIGRATIONS), paths, root)
    turns = Turns(history)
    print(f"first checkpoint: {measure(lambda: history.take('first'))[0]:.1f} s")

    def end_turn():
        assert turns.end("bench").files == 3

    jobs = {
        "git status": lambda: git(root, "status"),
        "checkpoint": end_turn,
        "refresh, nothing changed": lambda: turns.prepare("bench"),
    }
    times = {name: [] for name in jobs}
    for round_ in range(ROUNDS):
        turns.begin("bench", "edit three files", refresh=True)
        for path in chance.sample(files, 3):
            path.write_text(f"edited = {round_}\n")
        for name, job in jobs.items():
            times[name].append(measure(job))
    medians = {name: [median(each) for each in zip(*times[name], strict=True)] for name in jobs}
    status_wall, status_cpu = medians["git status"]
    for name, (wall, cpu) in medians.items():
        ratios = f"{wall / status_wall:.2f} times git status (CPU: {cpu / status_cpu:.2f} times)"
        print(f"{name}: {wall * 1000:.0f} ms, {ratios}")
    return medians["checkpoint"][0] <= AIM * status_wall


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        met = main(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 25)
    sys.exit(0 if met else 1)
