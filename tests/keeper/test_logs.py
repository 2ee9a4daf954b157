import gzip

from termdeck.keeper.log_reader import GAP, read_log
from termdeck.keeper.log_writer import LogWriter
from termdeck.keeper.protocol import OUTPUT
from termdeck.keeper.segments import segments


def written(folder, count, limit=4000):
    log = LogWriter(folder, limit)
    ends = []
    for number in range(count):
        log.append(OUTPUT, b"%095d" % number)
        ends.append(log.offset)
    log.close()
    return ends


def numbers(records):
    return [None if record.kind == GAP else int(record.payload) for record in records]


def test_any_stretch_reads_back_across_plain_and_compressed_segments(tmp_path):
    ends = written(tmp_path, 30)
    first = segments(tmp_path)[0][1]
    first.with_suffix(".log.gz").write_bytes(gzip.compress(first.read_bytes()))
    first.unlink()
    assert numbers(read_log(tmp_path)) == list(range(30))
    assert numbers(read_log(tmp_path, ends[4], ends[24])) == list(range(5, 25))


def test_rotation_keeps_the_newest_and_shows_as_a_gap(tmp_path):
    written(tmp_path, 200)
    assert numbers(read_log(tmp_path)) == [None, *range(160, 200)]


def test_a_torn_record_costs_only_itself(tmp_path):
    written(tmp_path, 3)
    path = segments(tmp_path)[-1][1]
    path.write_bytes(path.read_bytes()[:-7])
    written(tmp_path, 1)
    assert numbers(read_log(tmp_path)) == [0, 1, None, 0]


def test_a_failed_write_leaves_a_gap_and_the_log_goes_on(tmp_path, mocker):
    log = LogWriter(tmp_path, 4000)
    log.append(OUTPUT, b"1")
    full = mocker.patch("os.write", side_effect=OSError(28, "No space left on device"))
    log.append(OUTPUT, b"2")
    log.append(OUTPUT, b"3")
    mocker.stop(full)
    assert log.failure == "No space left on device"
    log.append(OUTPUT, b"4")
    assert numbers(read_log(tmp_path)) == [1, None, 4]
    assert len(segments(tmp_path)) == 2
