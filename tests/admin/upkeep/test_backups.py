import os
import time
from contextlib import closing

import pytest

from termdeck.admin.upkeep.chores import do_chores
from termdeck.core.daemon import LOG_LIMIT
from termdeck.core.errors import TermdeckError
from termdeck.core.session import SessionRecord
from termdeck.core.signal import Signal, SignalKind
from termdeck.keeper.log_writer import LogWriter
from termdeck.store.backups import back_up, backups_of
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from termdeck.store.sessions import save_session
from termdeck.store.signals import load_signals, save_signal
from tests.deck.offline import run_here
from tests.harness.product import PROGRAM
from tests.harness.waiting import until

DAY = 86400


def damage(database, start):
    content = database.read_bytes()
    database.write_bytes(content[:start] + b"\xa5" * (len(content) - start))
    return database.read_bytes()


@pytest.mark.parametrize("start", [0, 8192])
def test_backups_rotate_and_a_damaged_database_pushes_none_out(paths, start):
    open_database(paths.database, MIGRATIONS).close()
    manual = back_up(paths.database, "manual")
    daily = [back_up(paths.database, "daily", 2) for _ in range(4)]
    damage(paths.database, start)
    with pytest.raises(TermdeckError, match="damaged"):
        back_up(paths.database, "daily", 2)
    assert sorted(manual.parent.iterdir()) == [manual, *daily[2:]]
    assert manual.stat().st_mode & 0o077 == 0


@pytest.mark.slow
def test_a_damaged_database_is_set_aside_and_no_program_is_lost(termdeck):
    old = termdeck.new(name="old")
    run_here(termdeck, "backup create")
    young = termdeck.new()
    termdeck.see(young, "$")
    pids = {one["id"]: one["pid"] for one in termdeck.call("ls")}
    termdeck.run("server", "stop")
    content = damage(termdeck.paths.database, 8192)

    told = termdeck.run("ls", status=1).stderr
    (backup,) = run_here(termdeck, "backup list")
    (aside,) = termdeck.paths.data.glob("*.damaged-*[0-9]")
    assert f"termdeck backup restore {backup['name']}" in told
    assert aside.read_bytes() == content

    console = termdeck.attach()
    console.see("the database was damaged")
    assert pids.items() <= {one["id"]: one["pid"] for one in termdeck.call("ls")}.items()

    for bad in (aside, "nothing"):
        with pytest.raises(TermdeckError, match="backup list"):
            run_here(termdeck, "backup restore", backup=str(bad))
    asking = termdeck.console([PROGRAM, "backup", "restore"])
    asking.see("Go back to the backup of")
    asking.type("y\r")
    assert asking.exit_status() == 0
    assert list(termdeck.paths.data.glob("*.replaced-*"))
    assert termdeck.session("old")["pid"] == pids[old]
    termdeck.call("send", session=young, text="echo $((6 * 7))", enter=True)
    termdeck.see(young, "42")


def test_the_server_backs_up_when_a_day_has_passed(termdeck):
    termdeck.paths.data.mkdir(parents=True)
    stamp = termdeck.paths.data / "last-upkeep"
    stamp.touch()
    os.utime(stamp, (0, time.time() - DAY - 1))
    termdeck.call("ls")
    until(lambda: stamp.stat().st_mtime > time.time() - DAY / 2)
    assert [one.reason for one in backups_of(termdeck.paths.database)] == ["daily"]


def test_a_wrong_config_stops_the_tidying_and_not_the_backup(paths):
    open_database(paths.database, MIGRATIONS).close()
    paths.config.mkdir(parents=True)
    paths.config_file.write_text("[upkeep]\nbackups = 30 days")
    for _ in range(8):
        do_chores(paths)
    assert len(backups_of(paths.database)) == 8


def test_the_chores_bound_every_log(paths):
    paths.config.mkdir(parents=True)
    paths.config_file.write_text("[upkeep]\nsignals = 2\noutput_megabytes = 1")
    paths.state.mkdir(parents=True)
    sessions = {"open": (400, 9), "ancient": (100, 9), "large": (9, 2 << 20), "recent": (1, 9)}
    with closing(open_database(paths.database, MIGRATIONS)) as database:
        for id, (days, size) in sessions.items():
            record = SessionRecord(id, id, "shell", "/", 0, 80, 24, closed=id != "open")
            record.ended_at = time.time() - days * DAY
            save_session(database, record)
            with closing(LogWriter(paths.session_folder(id), 1 << 30)) as log:
                log.append(1, b"x" * size)
        for number in range(5):
            signal = Signal(str(number), "open", SignalKind.QUESTION, "", number)
            signal.pending = number == 0
            save_signal(database, signal, "")
        with paths.keeper_log.open("ab", buffering=0) as keeper:
            keeper.write(b"x" * 2 * LOG_LIMIT)
            do_chores(paths)
            keeper.write(b"next")
        assert [signal.id for signal, _ in load_signals(database, 99)] == ["0", "3", "4"]
    kept = {path.parent.name for path in paths.sessions.glob("*/*") if path.stat().st_size}
    assert kept == {"open", "recent"}
    assert paths.keeper_log.read_bytes() == b"next"
    assert paths.keeper_log.with_suffix(".log.1").stat().st_size == LOG_LIMIT
