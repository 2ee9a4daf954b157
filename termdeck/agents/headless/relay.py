"""Run a headless agent with its output going to files, and print its progress for people.

The one argument is a folder. Its `command.json` holds `command`, `dialect` and the `prompt`'s path.
"""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from termdeck.agents.headless.dialects import OutputReader, dialect_named
from termdeck.core.daemon import python_module
from termdeck.core.text import visible

COMMAND_FILE = "command.json"
OUTPUT_FILE = "stdout.jsonl"
ERROR_FILE = "stderr.txt"

_LOOK_SECONDS = 0.2


def relay(folder: Path) -> int:
    wanted = json.loads((folder / COMMAND_FILE).read_text())
    output, errors = folder / OUTPUT_FILE, folder / ERROR_FILE
    dialect, command = dialect_named(wanted["dialect"]), wanted["command"]
    if dialect and dialect.driver:
        command = python_module(dialect.driver, wanted["dialect"], *command)
    readings = [OutputReader(output, dialect), OutputReader(errors, None)]
    with open(wanted["prompt"], "rb") as prompt, output.open("wb") as out, errors.open("wb") as err:
        try:
            agent = subprocess.Popen(command, stdin=prompt, stdout=out, stderr=err)
        except OSError as error:
            err.write(os.fsencode(f"{command[0]}: {error.strerror}\n"))
            return 127
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The agent hears it too, and decides.
    while True:
        with suppress(subprocess.TimeoutExpired):
            agent.wait(_LOOK_SECONDS)
        status = agent.returncode
        for reading in readings:
            for text in reading.advance(ended=status is not None):
                print(visible(text), flush=True)
        if status is not None:
            return 128 - status if status < 0 else status


if __name__ == "__main__":
    sys.exit(relay(Path(sys.argv[1])))
