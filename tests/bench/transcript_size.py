"""The size of transcripts.db and the CPU of the first indexing, for two kinds of log.

    python -m tests.bench.transcript_size [--megabytes 100]

The made-up logs are those of `tests.bench.transcripts`: nearly all text, in random words, which is
the hardest case. The lifelike ones have the records of a real Claude Code log. Their text is that
of Python's own library, and no line of it is used twice.
"""

import argparse
import json
import sysconfig
import time
from contextlib import closing
from itertools import islice
from pathlib import Path

from termdeck.core.paths import Paths
from termdeck.transcripts.index import Transcripts
from termdeck.transcripts.sources import Scope
from tests.bench.transcripts import Writer, throwaway_home

SAMPLE = Path(__file__).parents[1] / "data" / "transcripts" / "claude.jsonl"
LOG_BYTES = 450_000


def unique_lines():
    seen = set()
    for path in sorted(Path(sysconfig.get_path("stdlib")).rglob("*.py")):
        if "site-packages" not in path.parts:
            for line in path.read_text("utf-8", "replace").splitlines():
                if line not in seen:
                    seen.add(line)
                    yield line


class LifelikeWriter(Writer):
    def __init__(self):
        super().__init__()
        self.lines = unique_lines()
        lines = SAMPLE.read_text().splitlines()
        self.shapes = {
            kind: json.loads(next(line for line in lines if f'"type":"{block}"' in line))
            for kind, block in (("assistant", "tool_use"), ("user", "tool_result"))
        }

    def code(self, lines):
        taken = list(islice(self.lines, lines))
        if len(taken) < lines:
            raise EOFError
        return "\n".join(taken)

    def prose(self, count):
        return " ".join(self.code(count // 5).split())

    def record(self, kind, content, shared):
        """Claude Code logs a tool's result twice: for the model, and for its own screen."""
        shape = self.shapes[kind]
        message = shape["message"] | {"content": content}
        record = shape | super().record(kind, content, shared) | {"message": message}
        if kind == "assistant":
            message["id"] = self.id()
        elif isinstance(content, str):
            del record["toolUseResult"]
        else:
            record["toolUseResult"] = shape["toolUseResult"] | {"stdout": content[0]["content"]}
        return record


def measure(name, writer, megabytes):
    with throwaway_home() as root:
        try:
            for number in range((megabytes << 20) // LOG_BYTES):
                writer.log(Path(root, "projects"), LOG_BYTES, number)
        except EOFError:
            pass  # The library has no more text.
        logs = sum(path.stat().st_size for path in Path(root).rglob("*.jsonl"))
        began = time.process_time()
        with closing(Transcripts(Paths())) as transcripts:
            transcripts.scan(Scope())
        seconds = (time.process_time() - began) * 2**30 / logs
        share = Paths().transcript_database.stat().st_size / logs
        print(f"{name}, {logs >> 20} MB: {share:.2f} times their size, {seconds:.0f} s of CPU a GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--megabytes", type=int, default=100, help="of each kind, at most")
    megabytes = parser.parse_args().megabytes
    measure("Made-up logs", Writer(), megabytes)
    measure("Lifelike logs", LifelikeWriter(), megabytes)
