from dataclasses import replace

import pytest

from termdeck.keeper.log_reader import read_log
from termdeck.keeper.log_writer import LogWriter
from termdeck.keeper.protocol import DIVIDER, OUTPUT
from termdeck.transcripts.compression import compress_logs
from termdeck.transcripts.sources import SessionOutput
from tests.agents.logs.homes import stored

SESSION = SessionOutput("s1", "build", "shell", "/code")


@pytest.fixture
def log(paths):
    writer = LogWriter(paths.session_folder("s1"), limit=40_000)
    yield writer
    writer.close()


def lines(transcripts, session=SESSION):
    transcripts.refresh([session])
    entries = stored(transcripts, "s1")
    return "\n".join(entry.text for entry in entries).split("\n")


def count(log, numbers):
    for number in numbers:
        log.append(OUTPUT, f"\x1b[32mline {number}\x1b[m\r\n".encode())
    return [f"line {number}" for number in numbers]


def test_every_line_is_kept_once(log, transcripts):
    expected = []
    for start in range(0, 2100, 70):
        expected += count(log, range(start, start + 70))
        assert lines(transcripts) == expected
    conversation = transcripts.search("line 1234")[0].conversation
    assert (conversation.plain, conversation.agent, conversation.details.title) == (
        True,
        "shell",
        "build",
    )


def test_an_unfinished_line_shows_and_is_then_redrawn(log, transcripts):
    log.append(OUTPUT, b"halfway\x1b[")
    assert lines(transcripts) == ["halfway"]
    log.append(OUTPUT, b"0m\rdone\x1b[K\r\n")
    log.append(DIVIDER, b"restarted")
    assert lines(transcripts) == ["done", "── restarted ──"]
    assert transcripts.search("halfway") == []


def test_output_that_was_rotated_away_is_marked(log, transcripts):
    expected = count(log, range(3000))
    first, *rest = lines(transcripts)
    assert first == "── some output was not kept ──"
    assert rest == expected[-len(rest) :]


def test_the_oldest_text_makes_room(log, transcripts):
    expected = count(log, range(1000))
    kept = lines(transcripts, replace(SESSION, size_cap=3000))
    assert 200 < len(kept) < 400 and kept == expected[-len(kept) :]
    assert transcripts.search('"line 5"') == []


def test_forgotten_output_is_not_read_again(log, transcripts):
    count(log, range(10))
    transcripts.refresh([SESSION])
    transcripts.forget("s1")
    transcripts.refresh([SESSION])
    assert transcripts.conversations() == []


def test_finished_segments_are_compressed_and_read_the_same(log, paths):
    count(log, range(1000))
    folder = paths.session_folder("s1")
    before = list(read_log(folder))
    compress_logs(paths.sessions)
    assert [path.suffix for path in sorted(folder.iterdir())] == [".gz", ".gz", ".log"]
    assert {path.stat().st_mode & 0o777 for path in folder.iterdir()} == {0o600}
    assert list(read_log(folder)) == before
