"""The keeper's outflow on real ptys. The test ends each rest, so no clock decides anything."""

import os
import select
import time
import tty
from types import SimpleNamespace

import pytest

from termdeck.core import wire
from termdeck.keeper import outflow, pacing, polling, protocol
from termdeck.keeper.log_reader import read_log
from termdeck.keeper.log_writer import LogWriter
from termdeck.keeper.outflow import Outflow
from termdeck.keeper.polling import Poller
from termdeck.keeper.program import Program
from tests.harness.waiting import PATIENCE


class Resting:
    """A program that started long ago and has printed a lot, in the middle of a long rest."""

    def __init__(self, folder):
        self.folder, self.sent = folder, []
        self.program = program = Program.__new__(Program)
        program.fd, self.tty = os.openpty()
        tty.setraw(self.tty)
        os.set_blocking(program.fd, False)
        program.handle, program.exit_code, program.hung_up = 1, None, False
        program.log, program.consumed = LogWriter(folder, 1 << 30), 0
        program.unwritten, program.gathered, program.pace = bytearray(), bytearray(), pacing.Pace()
        self.poller, frames = Poller(), wire.FrameReader()
        self.outflow = Outflow(self.poller, lambda data: self.sent.extend(frames.feed(data)))
        self.outflow.has_server = True
        self.outflow.watch(program)
        self.poller.rest(PATIENCE)

    def prints(self, data):
        """Returns the output that has been passed on by the time all of it is read."""
        os.write(self.tty, data)
        total = len(self.output) + len(self.program.gathered) + len(data)
        while len(self.output) + len(self.program.gathered) < total:
            assert self.poller.serve(None), "the program had to wait for the end of the rest"
        return self.output

    @property
    def output(self):
        size = protocol.POSITION.size
        return b"".join(payload[size:] for kind, payload in self.sent if kind == protocol.OUTPUT)


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=time.monotonic())
    for module in (pacing, outflow):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


@pytest.fixture(params=[polling.Epoll, polling.PortableEpoll])
def resting(tmp_path, clock, request, monkeypatch):
    monkeypatch.setattr(polling, "Epoll", request.param)
    resting = Resting(tmp_path)
    clock.now = (clock.now + 3600) // 1
    resting.program.pace.is_awaited(b"x" * 2000)
    yield resting
    resting.program.log.close()
    os.close(resting.tty)
    os.close(resting.program.fd)


def test_a_stream_is_read_at_once_and_passed_on_as_one_record(resting):
    for _ in range(20):  # Far more than a pty holds.
        assert resting.prints(b"x" * 3000) == b""
    assert resting.outflow.pass_on_due() == pacing.STREAM_SECONDS
    assert [record.payload for record in read_log(resting.folder)] == [b"x" * 60_000]
    assert resting.output == b"x" * 60_000
    assert resting.outflow.pass_on_due() is None


def test_a_flood_does_not_wait_for_the_end_of_a_rest(resting):
    for _ in range(30):
        resting.prints(b"x" * 3000)
    assert len(resting.output) >= pacing.BATCH


@pytest.mark.parametrize(
    "query",
    "[c [>0c [6n [6n\x1b8 [?996n [>q [?u [?2026$p [18t ]11;?\a ]4;1;?\x1b\\ P+q544e\x1b\\".split(),
)
def test_a_query_goes_at_once_with_all_before_it(resting, query):
    resting.prints(b"before")
    assert resting.prints(f"\x1b{query}".encode()) == f"before\x1b{query}".encode()


@pytest.mark.parametrize("ending", ["\x1b[0m", "\x1b]0;why?\a", "\x1b[u", "\x1b[2 q", "cat"])
def test_what_only_looks_like_a_query_waits(resting, ending):
    assert resting.prints(ending.encode()) == b""


def test_an_echo_goes_at_once_but_not_what_comes_long_after_it(resting, clock):
    resting.program.write()
    assert resting.prints(b"echo") == b"echo"
    clock.now += 0.5
    assert resting.prints(b"late") == b"echo"


def test_output_stays_before_a_resize_and_the_end(resting):
    resting.prints(b"narrow")
    resting.outflow.record(resting.program, protocol.RESIZE, b"size")
    resting.prints(b"wide")
    os.write(resting.tty, b", and last")
    select.select([resting.program.fd], [], [], PATIENCE)
    resting.outflow.finish(resting.program)
    logged = [record.payload for record in read_log(resting.folder)]
    assert logged == [b"narrow", b"size", b"wide, and last"]


def test_only_a_program_that_trickles_is_left_unread(clock):
    pace = pacing.Pace()

    def can_wait_after(*sizes):
        for size in sizes:
            clock.now += 1.2
            pace.is_awaited(b"x" * size)
        return pace.can_wait(clock.now)

    assert can_wait_after(50, 50, 50)
    assert not pace.can_wait(clock.now + 10)
    assert not can_wait_after(2000)
    assert can_wait_after(50)
    assert not can_wait_after(12_000, 50, 50)


def test_a_trickle_is_read_at_the_end_of_a_rest_or_at_once_after_a_silence(resting, clock):
    clock.now += 1.2
    resting.outflow.watch(resting.program)
    for rest, data in [(0.001, b"spin"), (None, b"ner")]:
        resting.poller.rest(rest)
        os.write(resting.tty, data)
        select.select([resting.program.fd], [], [], PATIENCE)
        while resting.poller.serve(PATIENCE):
            assert not resting.program.gathered
        assert resting.program.gathered == data
        assert resting.outflow.pass_on_due() == pacing.TRICKLE_SECONDS


def test_a_program_that_falls_silent_is_read_and_passed_on_at_once(resting, clock):
    clock.now += 1.2
    resting.outflow.watch(resting.program)
    clock.now += 10
    resting.outflow._gathering[resting.program] = None  # Another's output keeps the beat going.
    resting.outflow.pass_on_due()
    assert resting.prints(b"news") == b"news"


def hidden(resting):
    resting.outflow.set_pace(resting.program, 0.25)
    resting.prints(b"1")
    resting.outflow.pass_on_due()
    assert resting.output == b"1"
    return resting


def test_a_hidden_program_waits_for_its_own_beat_or_to_be_shown(resting, clock):
    hidden(resting).prints(b"2\x1b]0;title\a[x]\x1b]8;;http://a\x1b\\")
    assert resting.outflow.pass_on_due() == pacing.LONGEST_REST_SECONDS
    assert resting.output == b"1"
    clock.now += 0.25
    resting.outflow.pass_on_due()
    assert resting.prints(b"3").endswith(b"http://a\x1b\\")
    resting.outflow.set_pace(resting.program, 0)
    assert resting.output.endswith(b"3")


@pytest.mark.parametrize("report", [b"\a", b"\x1b]7501;state=blocked\x1b\\", b"\x1b]9;done\a"])
def test_a_hidden_programs_report_and_its_dialog_wait_for_no_slow_beat(resting, report):
    hidden(resting)
    for output in (report, b"dialog"):
        resting.prints(output)
        resting.outflow.pass_on_due()
        assert resting.output.endswith(output)
