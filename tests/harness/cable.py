"""A `--via` command that stands for the network: `cable.py FOLDER WORDS...`.

It runs the words with the environment in FOLDER/env.json and no other. It records what passes in
FOLDER/up and FOLDER/down, and adds half of FOLDER/delay, in seconds, each way. While
FOLDER/unplugged exists it fails. To freeze it, stop the process that FOLDER/pid names.
"""

import json
import os
import queue
import subprocess
import sys
import threading
import time
from pathlib import Path


def carry(source, target, record, delay):
    waiting = queue.SimpleQueue()

    def read():
        while data := os.read(source, 1 << 16):
            waiting.put((time.monotonic() + delay, data))
        waiting.put((time.monotonic() + delay, b""))

    threading.Thread(target=read, daemon=True).start()
    with target, record.open("ab", buffering=0) as log:
        while True:
            due, data = waiting.get()
            time.sleep(max(0, due - time.monotonic()))
            if not data:
                return
            log.write(data)
            target.write(data)
            target.flush()


def main(folder, words):
    if (folder / "unplugged").exists():
        sys.exit("the network is unreachable")
    (folder / "pid").write_text(str(os.getpid()))
    env = json.loads((folder / "env.json").read_text())
    delay = float((folder / "delay").read_text()) / 2
    pipe = subprocess.PIPE
    child = subprocess.Popen(words, env=env, cwd=env["HOME"], stdin=pipe, stdout=pipe)
    up = (0, child.stdin, folder / "up", delay)
    threading.Thread(target=carry, args=up, daemon=True).start()
    carry(child.stdout.fileno(), sys.stdout.buffer, folder / "down", delay)
    os._exit(child.wait())


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
