"""Record a real agent as it streams a long answer, into tests/data/recordings/NAME-varied.cast.

    AGENTS_TRUST=/tmp/shop tests/rig/with-agents $PWD/.venv/bin/python -m tests.rig.record NAME

termdeck's emulator answers the agent's queries, as it does in a pane.
"""

import codecs
import json
import os
import select
import subprocess
import sys
import time
from pathlib import Path

from ptyprocess import PtyProcess

from termdeck.terminal.effects import QueryReply
from termdeck.terminal.emulator import Terminal
from tests.rig.mock_model import CHARACTERS_A_SECOND
from tests.rig.varied_answer import answer

RECORDINGS = Path(__file__).parents[1] / "data" / "recordings"
PROJECT = Path("/tmp/shop")
# The command, the size, and an answer's length that keeps the recording near 400 KB.
TAKES = {
    "claude": ("claude", 160, 45, 6_000),
    "claude-inline": ("env CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN=1 claude", 80, 24, 10_000),
    "codex": ("codex", 120, 40, 3_200),
    "opencode": ("opencode", 80, 24, 3_500),
    "gemini": ("gemini", 100, 30, 1_500),
    "copilot": ("copilot", 120, 40, 7_000),
    "qwen": ("qwen", 80, 24, 1_100),
    "pi": ("pi", 160, 45, 2_500),
    "aider": ("aider --no-suggest-shell-commands", 80, 40, 3_400),
}


class Recorder:
    def __init__(self, command, columns, lines):
        env = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self.program = PtyProcess.spawn(command, PROJECT, env, dimensions=(lines, columns))
        self.terminal = Terminal(columns, lines)
        self.events = [{"version": 2, "width": columns, "height": lines}]
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._began = time.monotonic()

    def note(self, kind, text):
        self.events.append([round(time.monotonic() - self._began, 3), kind, text])

    def until_still(self, seconds, at_least=0):
        """Record until the text on the screen has stayed the same for so long."""
        shown, earliest = None, time.monotonic() + at_least
        until = earliest + seconds
        while (left := max(until, earliest) - time.monotonic()) > 0:
            if select.select([self.program.fd], [], [], left)[0]:
                data = os.read(self.program.fd, 1 << 16)
                self.note("o", self._decoder.decode(data))
                for effect in self.terminal.feed(data):
                    if isinstance(effect, QueryReply):
                        self.program.write(effect.data)
                if shown != (shown := self.terminal.text_rows()):
                    until = time.monotonic() + seconds

    def type(self, keys):
        self.note("i", keys)
        self.program.write(keys.encode())


def main(name):
    command, columns, lines, length = TAKES[name]
    subprocess.run(["git", "init", "-q", PROJECT], check=True)
    text = answer(list(TAKES).index(name), len(TAKES), length)
    script = PROJECT.with_name(f"{name}-answer.md")
    script.write_text(text, "utf-8")
    recorder = Recorder(command.split(), columns, lines)
    recorder.until_still(4, at_least=15)
    recorder.note("m", "ready")
    recorder.type(f"RECITE: {script}")
    recorder.until_still(1)
    recorder.type("\r")
    recorder.until_still(3, at_least=len(text) / CHARACTERS_A_SECOND)
    recorder.note("m", "idle-after-turn")
    recorder.program.close(force=True)
    script.unlink()
    cast = "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in recorder.events)
    (RECORDINGS / f"{name}-varied.cast").write_text(cast, "utf-8")
    print(*recorder.terminal.text_rows(), f"{len(cast.encode())} bytes", sep="\n")


if __name__ == "__main__":
    main(sys.argv[1])
