"""Key echo during the first indexing, search against `rg`, and opening a long conversation.

    python -m tests.bench.transcripts [--megabytes 1000] [--conversations 2000] [--long 100]
    python -m tests.bench.transcripts --scale 1000 10000

The logs are made up, in Claude Code's format. Their words follow Zipf's law over a vocabulary of
200,000, and about three quarters of their bytes are text to index: more than in real logs.
Key echo is timed on a pty attached to the real server, first before the logs are in place, then
for as long as the indexer runs. The other figures are medians, with the files in the page cache.

`--scale` instead compares two numbers of short conversations, a fifth of them in Codex's
format, most of those forks. It counts CPU time and memory, and fails if any grows
faster than the conversations do.
"""

import argparse
import itertools
import json
import math
import os
import random
import select
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from pathlib import Path

import psutil

from termdeck.core.conversation import END
from termdeck.core.paths import Paths
from termdeck.transcripts.index import Filter, Transcripts
from termdeck.ui.text.transcript import entry_lines, header_lines
from tests.harness.product import PROGRAM, Product
from tests.harness.waiting import PATIENCE

COMMON = "the to of and in is for that it with file test error return self import value function"
SYLLABLES = [a + b + c for a in "bcdfghklmnprstvw" for b in "aeiou" for c in ("", "n", "r", "s")]
RUNS = 7
NOISE = 1.25
GLYPHS = "бвгджзийклмнптфцчшщыэюя"
ECHO = """
import os, tty
tty.setraw(0)
os.write(1, b"ready\\r\\n")
while key := os.read(0, 16):
    os.write(1, b"\\r" + key)
"""


class Writer:
    def __init__(self):
        self.random = random.Random(1)
        made = ("".join(self.random.choices(SYLLABLES, k=2 + n % 3)) for n in range(200_000))
        self.words = list(dict.fromkeys([*COMMON.split(), *made]))
        self.weights = list(itertools.accumulate(1 / n for n in range(1, len(self.words) + 1)))

    def some(self, count):
        return self.random.choices(self.words, cum_weights=self.weights, k=count)

    def prose(self, count):
        return " ".join(self.some(count)) + "."

    def code(self, lines):
        words = iter(self.some(lines * 6))
        return "\n".join(
            f"    {a}_{b} = {c}.{d}({e}, {self.random.randrange(5000)})  # {f}"
            for a, b, c, d, e, f in zip(*[words] * 6, strict=True)
        )

    def id(self):
        return str(uuid.UUID(int=self.random.getrandbits(128)))

    def turn(self):
        yield "user", self.prose(30)
        for _ in range(self.random.randint(1, 5)):
            call, path = self.id(), "src/{}/{}.py".format(*self.some(2))
            use = {"type": "tool_use", "id": call, "name": "Read", "input": {"file_path": path}}
            yield "assistant", [use]
            code = self.code(self.random.randint(5, 130))
            yield "user", [{"type": "tool_result", "tool_use_id": call, "content": code}]
        yield (
            "assistant",
            [{"type": "text", "text": f"{self.prose(90)}\n```py\n{self.code(6)}\n```"}],
        )

    def short_turn(self):
        yield "user", self.prose(30)
        yield "assistant", [{"type": "text", "text": self.prose(90)}]

    def codex_log(self, sessions, number, parent):
        when = datetime.fromtimestamp(1.7e9 + number * 3600, UTC)
        stamp = f"{int(when.timestamp() * 1000):012x}"
        id = f"{stamp[:8]}-{stamp[8:]}-7{self.id()[15:]}"
        path = sessions / f"{when:%Y/%m/%d}" / f"rollout-{when:%Y-%m-%dT%H-%M-%S}-{id}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        meta = {"id": id, "cwd": "/code/project-0", "forked_from_id": parent or None}
        records = [
            ("session_meta", meta | {"forked_from_ordinal_exclusive": 2}),
            ("event_msg", {"type": "user_message", "message": self.prose(30)}),
        ]
        with path.open("w") as file:
            for ordinal, (kind, payload) in enumerate(records):
                record = {"timestamp": when.isoformat(), "ordinal": ordinal, "type": kind}
                print(json.dumps(record | {"payload": payload}), file=file)
        return id

    def record(self, kind, content, shared):
        record = {"parentUuid": self.id(), "type": kind, "uuid": self.id(), **shared}
        return record | {"message": {"role": kind, "content": content}}

    def log(self, projects, size, number, turn=None):
        id, when = self.id(), 1.7e9 + number * 3600
        path = projects / f"project-{number % 20}" / f"{id}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        shared = {"cwd": f"/code/{path.parent.name}", "sessionId": id}
        shared["timestamp"] = datetime.fromtimestamp(when, UTC).isoformat()
        with path.open("w") as file:
            while size > 0:
                for kind, content in (turn or self.turn)():
                    size -= file.write(json.dumps(self.record(kind, content, shared)) + "\n")
        os.utime(path, (when, when))
        return id


def median_ms(work, *arguments, clock=time.perf_counter):
    times = []
    for _ in range(RUNS):
        start = clock()
        work(*arguments)
        times.append(clock() - start)
    return statistics.median(times) * 1000


class Typist:
    """Times keys from a client's terminal to their echo, read with no emulator between."""

    glyphs = itertools.cycle(GLYPHS)
    """Shared, since the glyph that the last typist left on the screen would not be painted."""

    def __init__(self, termdeck):
        self.console = termdeck.attach()
        self.console.see("ready")
        self.console.reading.clear()
        self.pauses = random.Random(1)
        self.saw_progress = False
        self.read(seconds=0.2)

    def read(self, seconds, wanted=None):
        deadline, seen = time.monotonic() + seconds, b""
        while select.select([self.console.master], [], [], max(0, deadline - time.monotonic()))[0]:
            seen += os.read(self.console.master, 1 << 16)
            self.saw_progress |= b"indexing" in seen
            if wanted and wanted in seen:
                return
        assert wanted is None, "no echo"

    def echo_ms(self):
        self.read(self.pauses.uniform(0.01, 0.04))
        glyph = next(self.glyphs).encode()
        start = time.perf_counter()
        self.console.write(glyph)
        self.read(PATIENCE, glyph)
        return (time.perf_counter() - start) * 1000


def p99(samples):
    return sorted(samples)[math.ceil(0.99 * len(samples)) - 1]


def index_while_typing(termdeck, staged, projects, quiet_keys):
    termdeck.python(ECHO)
    server = psutil.Process(termdeck.call("server status")["pid"])
    typist = Typist(termdeck)
    quiet = [typist.echo_ms() for _ in range(quiet_keys)]
    typist.console.close()

    staged.rename(projects)
    typist = Typist(termdeck)
    indexer, busy, memory, seconds = None, [], [], 0
    deadline = time.monotonic() + PATIENCE
    while indexer is None:
        assert time.monotonic() < deadline, "the indexer did not start"
        busy.append(typist.echo_ms())
        children = (one for one in server.children() if one.status() != psutil.STATUS_ZOMBIE)
        indexer = next((one for one in children if "--scope" in one.cmdline()), None)
    # The keys of the last half second met the server's own look at the logs.
    del busy[:-20]
    with suppress(psutil.NoSuchProcess):
        while indexer.status() != psutil.STATUS_ZOMBIE:
            memory.append((indexer.memory_info().rss >> 20, server.memory_info().rss >> 20))
            seconds = sum(indexer.cpu_times()[:2])
            busy.append(typist.echo_ms())

    size = termdeck.paths.transcript_database.stat().st_size >> 20
    shown = "shown" if typist.saw_progress else "NOT shown"
    print(f"Indexed in {seconds:.0f} s of CPU, into {size} MB; progress was {shown}.")
    for name, samples in zip(("Indexer", "Server"), zip(*memory, strict=True), strict=True):
        print(f"{name}: {samples[len(samples) // 10]} MB after a tenth, {max(samples)} MB at most")
    print(
        f"Key echo p99: {p99(busy):.2f} ms over {len(busy)} keys; quiet: {p99(quiet):.2f} ms; "
        f"ratio {p99(busy) / p99(quiet):.2f} (aim: at most 3)"
    )


def compare_search(writer, projects):
    words, everything = writer.words, Filter()
    queries = [
        ("common word", "error", everything),
        ("middling word", words[2000], everything),
        ("rare word", words[-1], everything),
        ("absent word", "xyzzy", everything),
        ("one letter", "s", everything),
        ("two letters", "re", everything),
        ("rare, common", f"{words[-2]} return", everything),
        ("common, rare", f"return {words[-2]}", everything),
        ("identifier", f"{words[40]}_{words[90]}", everything),
        ("path", f"src/{words[20]}/{words[30]}.py", everything),
        ("common phrase", '"the file to"', everything),
        ("absent phrase", '"the of the to the and the in the"', everything),
        ("in one project", words[2000], Filter(folders=("/code/project-7",))),
        ("only symbols", "=>>", everything),
        ("one absent sign", "§", everything),
    ]
    transcripts = Transcripts(Paths())
    print(f"{'Search':16}{'hits':>6}{'ms':>9}{'rg ms':>9}{'ratio':>8}   (aim: at most 0.1)")
    for name, typed, where in queries:
        # Counting lines is the least that rg could do to tell where the hits are.
        rg = ["rg", "--ignore-case", "--count", "--fixed-strings", typed.strip('"'), projects]
        theirs = median_ms(lambda rg=rg: subprocess.run(rg, capture_output=True))
        ours = median_ms(transcripts.search, typed, where)
        hits = len(transcripts.search(typed, where))
        print(f"{name:16}{hits:6}{ours:9.1f}{theirs:9.1f}{ours / theirs:8.3f}")


def open_conversation(id):
    """From a closed database to the lines of the last 40 entries."""
    transcripts = Transcripts(Paths())
    conversation = transcripts.resolve(id)
    lines = header_lines(conversation, 100)
    for node in islice(transcripts.tree(id).backward(END, lambda _: False), 40):
        lines += entry_lines(node.entry, 100)
    transcripts.close()
    return lines


@contextmanager
def throwaway_home():
    with tempfile.TemporaryDirectory() as root:
        for name in ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
            os.environ[name] = root
        for kind in ("CONFIG", "DATA", "STATE"):
            os.environ[f"XDG_{kind}_HOME"] = f"{root}/{kind.lower()}"
        os.environ["TERM"] = "xterm-256color"
        os.environ.pop("TERMDECK_SESSION", None)
        yield root


def command_cost(*words):
    """Its milliseconds of CPU, and its peak megabytes."""
    before, peak = os.times(), 0
    with psutil.Popen([PROGRAM, *words], stdout=subprocess.DEVNULL) as process:
        # Sampled, since the peak that the kernel keeps starts at this benchmark's own size.
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    assert process.returncode == 0
    return (sum(os.times()[2:4]) - sum(before[2:4])) * 1000, peak / 2**20


def server_costs(termdeck):
    def spent(seconds):
        time.sleep(seconds)
        return sum(server.cpu_times()[:2]) * 1000

    server = psutil.Process(termdeck.call("server status")["pid"])
    started = spent(0.5)
    console = termdeck.attach()
    console.see("TRANSCRIPTS")
    attached = spent(4)
    idle = spent(3)
    console.press("/")
    console.see("50+ transcripts")
    return {
        "Server start, ms": started,
        "Attach, with the panel, ms": attached - started,
        "Three idle seconds, ms": idle - attached,
        "Opening the search, ms": spent(3) - idle,
        "Server, MB": server.memory_info().rss / 2**20,
    }


def costs_at(conversations, writer):
    with throwaway_home() as root:
        parent = None
        for number in range(conversations):
            if number % 5:
                writer.log(Path(root, "projects"), 1, number, writer.short_turn)
            else:
                parent = writer.codex_log(Path(root, "sessions"), number, number % 20 and parent)
        costs = {}
        for name, words in {
            "First indexing": ("list", "--limit", "1"),
            "Nothing new": ("list", "--limit", "1"),
            "Listing all": ("list",),
        }.items():
            costs[f"{name}, ms"], costs[f"{name}, MB"] = command_cost("transcript", *words)
        with closing(Transcripts(Paths())) as index:
            assert len(index.conversations()) == conversations
            for name, typed in (("common", "error"), ("absent", "xyzzy")):
                work = partial(index.search, typed)
                costs[f"Search, {name} word, ms"] = median_ms(work, clock=time.process_time)
        termdeck = Product(Paths(), Path(root))
        try:
            return costs | server_costs(termdeck)
        finally:
            termdeck.clean_up()


def compare_scale(few, many):
    writer, too_fast = Writer(), []
    small, large = costs_at(few, writer), costs_at(many, writer)
    print(f"{'Conversations':28}{few:9}{many:9}{many / few:8.1f}")
    for name, cost in small.items():
        # The server's CPU time moves in ticks of 10 ms, so an idle one may show none.
        ratio = large[name] / (cost or 10)
        print(f"{name:28}{cost:9.1f}{large[name]:9.1f}{ratio:8.1f}")
        too_fast += [name] * (ratio > NOISE * many / few)
    return f"Grows faster than the work: {'; '.join(too_fast)}" if too_fast else None


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--megabytes", type=int, default=1000, help="of all logs together")
    parser.add_argument("--conversations", type=int, default=2000)
    parser.add_argument("--long", type=int, default=100, help="megabytes of the long conversation")
    parser.add_argument("--quiet-keys", type=int, default=1000, help="for the quiet figure")
    parser.add_argument("--scale", type=int, nargs=2, metavar=("FEW", "MANY"))
    options = parser.parse_args()
    if options.scale:
        sys.exit(compare_scale(*options.scale))
    with throwaway_home() as root:
        staged, projects, writer = Path(root, "staged"), Path(root, "projects"), Writer()
        others = options.conversations - 2
        each = ((options.megabytes - options.long - 1) << 20) // others
        for number in range(others):
            writer.log(staged, each, number)
        long = writer.log(staged, options.long << 20, others // 2)
        short = writer.log(staged, 1 << 20, others // 2)
        termdeck = Product(Paths(), Path(root))
        try:
            index_while_typing(termdeck, staged, projects, options.quiet_keys)
        finally:
            termdeck.clean_up()
        compare_search(writer, projects)
        long_ms, short_ms = (median_ms(open_conversation, id) for id in (long, short))
        print(
            f"Opening {options.long} MB: {long_ms:.1f} ms; 1 MB: {short_ms:.1f} ms; "
            f"ratio {long_ms / short_ms:.2f} (aim: at most 2)"
        )


if __name__ == "__main__":
    main()
