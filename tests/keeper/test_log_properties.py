"""Whatever happens to a log, what is read back is what was written there, and losses are marked."""

import gzip
import itertools
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck.core.wire import HEADER
from termdeck.keeper.log_reader import GAP, Record, read_log
from termdeck.keeper.log_writer import LogWriter
from termdeck.keeper.protocol import DIVIDER, OUTPUT
from termdeck.keeper.segments import segments

pytestmark = pytest.mark.fuzz

LONGEST = 60
writes = st.tuples(st.just("write"), st.sampled_from([OUTPUT, DIVIDER]), st.integers(0, LONGEST))
harmless = st.sampled_from([("reopen",), ("compress",)])
crashes = st.tuples(st.sampled_from(["cut", "zero"]), st.integers(1, 90), st.booleans())


class History:
    """A log, and the records that must still be in it unless they were rotated away."""

    def __init__(self, folder, limit):
        self.folder, self.limit = folder, limit
        self.log = LogWriter(folder, limit)
        self.records = []
        self._numbers = itertools.count(1)

    def play(self, actions):
        for name, *arguments in actions:
            getattr(self, name)(*arguments)
        self.log.close()

    def write(self, kind, size):
        payload = bytes([next(self._numbers) % 255 + 1]) * size
        self.log.append(kind, payload)
        self.records.append(Record(kind, payload, self.log.offset))

    def reopen(self, least_offset=0):
        self.log.close()
        self.log = LogWriter(self.folder, self.limit, least_offset)

    def compress(self):
        for _, path in segments(self.folder)[:-1]:
            if path.suffix == ".log":
                path.with_suffix(".log.gz").write_bytes(gzip.compress(path.read_bytes()))
                path.unlink()

    def cut(self, count, offset_is_known):
        """A power cut loses the file's end. A snapshot may still know how far the log had come."""
        for first, path in segments(self.folder)[-1:]:
            path.write_bytes(kept := path.read_bytes()[:-count])
            self._lose_from(first + len(kept), offset_is_known)

    def zero(self, count, offset_is_known):
        """The file's length reached the disk, and its last records did not."""
        for first, path in segments(self.folder)[-1:]:
            data = path.read_bytes()
            ends = (one.end - first for one in self.records if one.end - first <= len(data) - count)
            kept = max([0, *ends])
            path.write_bytes(data[:kept].ljust(len(data), b"\0"))
            self._lose_from(first + kept, offset_is_known)

    def _lose_from(self, offset, offset_is_known):
        self.records = [record for record in self.records if record.end <= offset]
        self.reopen(self.log.offset if offset_is_known else 0)


def start_of(record):
    return record.end - len(record.payload) - HEADER.size


@given(st.lists(writes | writes | harmless, max_size=40), st.data())
def test_any_stretch_of_a_whole_log_reads_back_exactly(actions, data):
    with tempfile.TemporaryDirectory() as folder:
        history = History(Path(folder), limit=100_000)
        history.play(actions)
        bounds = st.sampled_from([0, *(record.end for record in history.records)])
        start, stop = sorted([data.draw(bounds), data.draw(bounds)])
        stretch = [record for record in history.records if start < record.end <= stop]
        assert list(read_log(Path(folder), start, stop)) == stretch


@given(st.lists(writes | writes | harmless | crashes, max_size=40), st.integers(200, 2000))
def test_rotation_and_crashes_lose_only_their_own_part_and_mark_it(actions, limit):
    with tempfile.TemporaryDirectory() as folder:
        history = History(Path(folder), limit)
        history.play([*actions, ("write", OUTPUT, 1)])
        found = segments(Path(folder))
        read = list(read_log(Path(folder)))

        oldest = found[0][0]
        assert [one for one in read if one.kind != GAP] == [
            one for one in history.records if start_of(one) >= oldest
        ]
        for before, record in itertools.pairwise([Record(OUTPUT, b"", 0), *read]):
            assert before.end < record.end
            assert record.kind == GAP or start_of(record) == before.end
        assert read[-1].end == history.log.offset
        assert sum(path.stat().st_size for _, path in found) <= limit + HEADER.size + LONGEST
